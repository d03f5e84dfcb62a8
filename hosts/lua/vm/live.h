/*
 * Quick questions and changes, straight on the VM's memory. They are only for
 * the OS thread that is running the VM. Lua's API is too slow for a hook, and
 * cannot be used where an allocation or an error would be unsafe.
 */
#ifndef LINEPROF_LUA_VM_LIVE_H
#define LINEPROF_LUA_VM_LIVE_H

#include "vm/mirror.h"
#include "vm/values.h"

#define RAW_THREAD(state) ((raw_thread *)(state))
#define RAW_FRAME(frame) ((raw_frame *)(frame))
#define RAW_GLOBAL(global) ((raw_global *)(global))

/* ---- Threads and frames ------------------------------------------------ */

static inline vm_global *vm_global_of(const lua_State *state) {
  return (vm_global *)RAW_THREAD(state)->global;
}

static inline const vm_frame *vm_top_frame(const lua_State *state) {
  return (const vm_frame *)RAW_THREAD(state)->frame;
}

static inline const vm_frame *vm_base_frame(const lua_State *state) {
  return (const vm_frame *)&RAW_THREAD(state)->base;
}

static inline const vm_frame *vm_frame_below(const vm_frame *frame) {
  return (const vm_frame *)RAW_FRAME(frame)->previous;
}

/* Whether the thread runs, or waits for one that it resumed. */
static inline bool vm_is_active(const lua_State *state) {
  const raw_thread *thread = RAW_THREAD(state);
  return thread->status == LUA_OK && thread->frame != NULL &&
         thread->frame != &thread->base;
}

/* An address on the C stack that runs it; 0 outside any protected call. */
static inline uintptr_t vm_protection_of(const lua_State *state) {
  return (uintptr_t)RAW_THREAD(state)->error_jump;
}

/* NULL unless the frame runs a Lua function. */
static inline const vm_proto *vm_frame_proto(const lua_State *state,
                                             const vm_frame *frame) {
  const raw_frame *raw = RAW_FRAME(frame);
  (void)state;
  return raw_is_lua(raw) ? (vm_proto *)raw->function->as.closure->proto : NULL;
}

/* NULL unless the frame runs a C function. */
static inline lua_CFunction vm_frame_native(const lua_State *state,
                                            const vm_frame *frame) {
  const raw_value *value = RAW_FRAME(frame)->function;
  (void)state;
  if (value->tag == RAW_LIGHT_FUNCTION) {
    return value->as.function;
  }
  return value->tag == RAW_C_CLOSURE ? value->as.closure->function : NULL;
}

/* How many of a Lua frame's instructions come before its saved counter. */
static inline size_t vm_frame_progress(const lua_State *state,
                                       const vm_frame *frame) {
  const raw_proto *proto = (raw_proto *)vm_frame_proto(state, frame);
  return (size_t)(RAW_FRAME(frame)->next_instruction - proto->instructions);
}

static inline bool vm_runs_finalizer(const lua_State *state,
                                     const vm_frame *frame) {
  (void)state;
  return RAW_FRAME(frame)->status & RAW_FRAME_RUNS_FINALIZER;
}

/* Sets `is_marked` in views of the running C function's frame. */
static inline void vm_mark_native(lua_State *state, bool marked) {
  RAW_THREAD(state)->frame->context = marked;
}

/* The function at `index`, which must be a Lua function. */
const vm_proto *vm_proto_at(lua_State *state, int index);

/*
 * In a hook, as a C function returns: its first result if that is a Lua
 * function, and in `argument` its first argument if that is a string.
 */
const vm_proto *vm_returned_proto(lua_State *state, const vm_string **argument);

/* The same for what lua_load has just pushed. */
const vm_proto *vm_loaded_proto(lua_State *state, const vm_string **argument);

/* ---- Hooks ------------------------------------------------------------- */

static inline lua_Hook vm_hook_of(const lua_State *state) {
  return RAW_THREAD(state)->hook;
}

static inline int vm_hook_period(const lua_State *state) {
  return RAW_THREAD(state)->hook_period;
}

static inline int vm_hook_mask(const lua_State *state) {
  return RAW_THREAD(state)->hook_mask;
}

/* Unlike lua_sethook, these leave the count's progress and the frames alone. */
static inline void vm_swap_hook(lua_State *state, lua_Hook hook, int mask) {
  RAW_THREAD(state)->hook = hook;
  RAW_THREAD(state)->hook_mask = mask;
}

static inline void vm_set_hook_period(lua_State *state, int period) {
  RAW_THREAD(state)->hook_period = RAW_THREAD(state)->hook_countdown = period;
}

/* Returns how many instructions ran since the count began, and restarts it. */
static inline unsigned vm_take_steps(lua_State *state) {
  raw_thread *thread = RAW_THREAD(state);
  int steps = thread->hook_period - thread->hook_countdown;
  thread->hook_countdown = thread->hook_period;
  return (unsigned)steps;
}

/* Has the top `levels` frames look at the hook before their next instruction. */
void vm_set_traps(lua_State *state, size_t levels);

/*
 * In a line hook: how far Lua searched to find the line. It walks to the
 * instruction from an anchor, which is at most 128 back. Before that, it walks
 * a short jump forward to see whether the line has changed, or finds the lines
 * at both ends of a long one.
 */
static inline unsigned vm_line_search_length(const lua_State *state) {
  enum { ANCHOR_SPACING = 128, LONG_JUMP = 64 };
  const raw_frame *frame = RAW_THREAD(state)->frame;
  const uint32_t *code = frame->function->as.closure->proto->instructions;
  unsigned from = (unsigned)RAW_THREAD(state)->hooked_instruction;
  unsigned to = (unsigned)(frame->next_instruction - code) - 1;
  unsigned strides = to % ANCHOR_SPACING;
  if (to > from) {
    bool walked = to - from < LONG_JUMP && to - from <= strides;
    strides += walked ? to - from : strides + from % ANCHOR_SPACING;
  }
  return strides;
}

/* Stands in a C frame's continuation until the function yields; never run. */
int raw_never_yielded(lua_State *state, int status, lua_KContext context);

/* In a C function's call hook, so that its return hook can ask the next. */
static inline void vm_watch_for_yield(lua_State *state) {
  RAW_THREAD(state)->frame->continuation = raw_never_yielded;
}

static inline bool vm_has_yielded(const lua_State *state) {
  return RAW_THREAD(state)->frame->continuation != raw_never_yielded;
}

/*
 * In a C function's call hook: pops a value, and makes it the first argument,
 * in front of the others. Its return hook must then call the second of these,
 * and nothing may look at the frame in between.
 */
void vm_prepend_argument(lua_State *state);
void vm_withdraw_argument(lua_State *state, lua_CFunction function);

/* In a C function's call hook: has a caller that takes all results get one. */
void vm_keep_one_result(lua_State *state);

/* Whether no hook is running on the thread, nor a finalizer. */
static inline bool vm_allows_hook(const lua_State *state) {
  return RAW_THREAD(state)->allows_hook;
}

/* ---- The heap ---------------------------------------------------------- */

static inline lua_Alloc vm_allocator_of(const vm_global *global) {
  return RAW_GLOBAL(global)->allocate;
}

static inline void *vm_allocator_data(const vm_global *global) {
  return RAW_GLOBAL(global)->allocator_data;
}

/* Its data stays. */
static inline void vm_set_allocator(vm_global *global, lua_Alloc allocate) {
  RAW_GLOBAL(global)->allocate = allocate;
}

static inline int64_t vm_heap_bytes(const vm_global *global) {
  return raw_heap_bytes(RAW_GLOBAL(global));
}

static inline bool vm_is_closing(const vm_global *global) {
  return RAW_GLOBAL(global)->collector_stop & RAW_COLLECTOR_CLOSING;
}

/* For a new block, Lua passes the object's type in place of the old size. */
static inline bool vm_allocates_thread(size_t old_size) {
  return old_size == RAW_THREAD_TYPE;
}

static inline bool vm_allocates_proto(size_t old_size) {
  return old_size == RAW_PROTO_TYPE;
}

/* Whether a block of the right size, about to be freed, may be such a thing. */
static inline bool vm_may_be_proto(const void *block) {
  return ((const raw_object *)block)->type == RAW_PROTO_TYPE;
}

static inline bool vm_may_be_thread(const void *address) {
  return ((const raw_object *)address)->type == RAW_THREAD_TYPE;
}

/* Calls `visit` for each thread but the main one, in a walk over the heap. */
void vm_each_thread(const vm_global *global,
                    void (*visit)(void *context, lua_State *thread),
                    void *context);

/* The object that was last given a finalizer, or NULL. It is only a key. */
static inline const void *vm_newest_finalizable(const vm_global *global) {
  return RAW_GLOBAL(global)->objects_with_finalizers;
}

/* Calls `visit` with the metatables of the newest `count` such objects. */
void vm_each_finalizable(const vm_global *global, size_t count,
                         void (*visit)(void *context, const vm_table *table),
                         void *context);

#endif
