/* What the code that is shared with hosts/lua asks of a running state. */
#ifndef LINEPROF_LUAJIT_VM_LIVE_H
#define LINEPROF_LUAJIT_VM_LIVE_H

#include "vm/mirror.h"
#include "vm/stack.h"
#include "vm/values.h"

static inline vm_global *vm_global_of(const lua_State *state) {
  return (vm_global *)RAW_THREAD(state)->global;
}

/* Here a frame's handle is its base. */
static inline const vm_frame *vm_top_frame(const lua_State *state) {
  return (const vm_frame *)RAW_THREAD(state)->base;
}

static inline const vm_frame *vm_base_frame(const lua_State *state) {
  return (const vm_frame *)(RAW_THREAD(state)->stack + RAW_FRAME_SLOTS);
}

static inline const vm_frame *vm_frame_below(const vm_frame *frame) {
  const raw_value *base = (const raw_value *)frame;
  return (const vm_frame *)(raw_is_counter(base[-1])
                                ? base - RAW_FRAME_SLOTS -
                                      raw_a(((const uint32_t *)base[-1])[-1])
                                : base - base[-1] / sizeof *base);
}

/* Whether the thread runs, or waits for one that it resumed. */
static inline bool vm_is_active(const lua_State *state) {
  return RAW_THREAD(state)->entry != 0 &&
         vm_top_frame(state) != vm_base_frame(state);
}

/* NULL unless the frame runs a C function or a built-in one. */
lua_CFunction vm_frame_native(const lua_State *state, const vm_frame *frame);

/* For a Lua function at `index`, or the prototype that an event passes. */
const vm_proto *vm_proto_at(lua_State *state, int index);

#endif
