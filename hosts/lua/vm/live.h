/*
 * Quick questions about frames, straight on the VM's memory. They are only for
 * the OS thread that is running the VM. Lua's API is too slow for a hook, and
 * cannot be used where an allocation or an error would be unsafe.
 */
#ifndef LINEPROF_LUA_VM_LIVE_H
#define LINEPROF_LUA_VM_LIVE_H

#include "vm/frames.h"
#include "vm/stack.h"
#include "vm/values.h"

/* Inlined, these two cost only the loads that their callers use. */
static inline vm_thread_view raw_live_thread(const lua_State *state) {
  return raw_view_thread(RAW_THREAD(state), state);
}

static inline vm_frame_view raw_live_frame(const lua_State *state,
                                           const vm_frame *frame) {
  vm_thread_view thread = raw_live_thread(state);
  return raw_view_frame(&thread, frame, raw_frame_at(&thread, frame));
}

static inline vm_global *vm_global_of(const lua_State *state) {
  return (vm_global *)RAW_THREAD(state)->global;
}

static inline const vm_frame *vm_top_frame(const lua_State *state) {
  return raw_live_thread(state).top;
}

static inline const vm_frame *vm_base_frame(const lua_State *state) {
  return raw_live_thread(state).base;
}

static inline const vm_frame *vm_frame_below(const vm_frame *frame) {
  return raw_frame_below(frame);
}

/* Whether the thread runs, or waits for one that it resumed. */
static inline bool vm_is_active(const lua_State *state) {
  return raw_live_thread(state).is_active;
}

/* An address on the C stack that runs it; 0 outside any protected call. */
static inline uintptr_t vm_protection_of(const lua_State *state) {
  return (uintptr_t)RAW_THREAD(state)->error_jump;
}

/* NULL unless the frame runs a Lua function. */
static inline const vm_proto *vm_frame_proto(const lua_State *state,
                                             const vm_frame *frame) {
  return (const vm_proto *)raw_proto_in(raw_live_frame(state, frame).slot);
}

/* NULL unless the frame runs a C function. */
static inline lua_CFunction vm_frame_native(const lua_State *state,
                                            const vm_frame *frame) {
  const raw_value *value = raw_live_frame(state, frame).slot;
  if (value->tag == RAW_LIGHT_FUNCTION) {
    return value->as.function;
  }
  bool is_native =
      value->tag == RAW_C_CLOSURE ||
      (value->tag == RAW_LUA_CLOSURE && !raw_has_proto(value->as.closure));
  return is_native ? value->as.closure->function : NULL;
}

/* How many of a Lua frame's instructions come before its saved counter. */
static inline size_t vm_frame_progress(const lua_State *state,
                                       const vm_frame *frame) {
  const raw_proto *proto = (raw_proto *)vm_frame_proto(state, frame);
  const uint32_t *counter = raw_live_frame(state, frame).saved_counter;
  return (size_t)(counter - proto->instructions);
}

/* Before 5.3, Lua does not tell. */
static inline bool vm_runs_finalizer(const lua_State *state,
                                     const vm_frame *frame) {
  return raw_live_frame(state, frame).runs_finalizer;
}

/* Sets `is_marked` in views of the running C function's frame, from 5.2 on. */
void vm_mark_native(lua_State *state, bool marked);

/* The function at `index`, which must be a Lua function. */
const vm_proto *vm_proto_at(lua_State *state, int index);

/*
 * As a loader returns: the Lua function among the top two values, or NULL; and
 * in `argument` its first argument if that is a string.
 */
const vm_proto *vm_loaded_proto(lua_State *state, const vm_string **argument);

#endif
