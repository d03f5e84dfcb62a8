/* A thread's debug hook, and what each version's events mean. */
#ifndef LINEPROF_LUA_VM_HOOKS_H
#define LINEPROF_LUA_VM_HOOKS_H

#include "vm/live.h"

/* Lua 5.1 reports a tail call as a call, and makes up for it as that returns.
 */
#if LUA_VERSION_NUM == 501
enum { VM_TAIL_RETURN = LUA_HOOKTAILRET, VM_TAIL_CALL };
#else
enum { VM_TAIL_RETURN = -1, VM_TAIL_CALL = LUA_HOOKTAILCALL };
#endif

/* In a classic Lua: whether the top frame is new, and will replace the next. */
bool vm_is_tail_called(const lua_State *state);

/* One of LUA_HOOKCALL and its like, with the two above for the rest. */
static inline int vm_kind_of(const lua_State *state, const lua_Debug *event) {
  int suspect = LUA_VERSION_NUM == 501 ? LUA_HOOKCALL : VM_TAIL_CALL;
  if (VM_IS_CLASSIC && event->event == suspect) {
    return vm_is_tail_called(state) ? VM_TAIL_CALL : LUA_HOOKCALL;
  }
  return event->event;
}

/* Whether the top frame is one that was not there before the event. */
static inline bool vm_has_pushed(int kind) {
  return kind == LUA_HOOKCALL || (VM_IS_CLASSIC && kind == VM_TAIL_CALL);
}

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
  RAW_THREAD(state)->hook_mask = (unsigned char)mask;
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

/* Sets a hook wherever the thread may be. It is safe in a signal handler. */
void vm_arm_hook(lua_State *state, lua_Hook hook, int mask, int period);

/*
 * Has the top `levels` frames look at the hook before their next instruction,
 * as those of a classic Lua always do.
 */
void vm_set_traps(lua_State *state, size_t levels);

/*
 * In a line hook: how far Lua searched to find the line. A modern one walks to
 * the instruction from an anchor, which is at most 128 back. Before that, it
 * walks a short jump forward to see whether the line has changed, or finds the
 * lines at both ends of a long one.
 */
static inline unsigned vm_line_search_length(const lua_State *state) {
#if VM_IS_CLASSIC
  (void)state;
  return 0;
#else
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
#endif
}

#if LUA_VERSION_NUM > 501

/* Stands in a C frame's continuation until the function yields; never run. */
void raw_never_yielded(void);

/* In a C function's call hook, so that its return hook can ask the next. */
static inline void vm_watch_for_yield(lua_State *state) {
  RAW_THREAD(state)->frame->continuation = raw_never_yielded;
}

/* `yield` is the function coroutine.yield. */
static inline bool vm_has_yielded(const lua_State *state, lua_CFunction yield) {
  (void)yield;
  return RAW_THREAD(state)->frame->continuation != raw_never_yielded;
}

#else

static inline void vm_watch_for_yield(lua_State *state) { (void)state; }

/* A yield leaves a trace only if it keeps some of the function's values back.
 */
static inline bool vm_has_yielded(const lua_State *state, lua_CFunction yield) {
  const raw_thread *thread = RAW_THREAD(state);
  return thread->registers != thread->frame->registers ||
         thread->frame->function->as.closure->function == yield;
}

#endif

/*
 * In the call hook of a C function with no arguments: pops a value, and makes
 * it the argument. Its return hook must then call the second of these, and
 * nothing may look at the frame in between. Where Lua has yet to read which
 * function to call, it instead cancels the call, and returns false.
 */
bool vm_lend_argument(lua_State *state);
void vm_withdraw_argument(lua_State *state, lua_CFunction function);

/* In debug.gethook's call hook: has it give as many results as for no hook. */
void vm_expect_no_hook(lua_State *state);

/* Pushes what debug.gethook gives for no hook, as three values. */
void vm_push_no_hook(lua_State *state);

/* Whether no hook is running on the thread, nor a finalizer. */
static inline bool vm_allows_hook(const lua_State *state) {
  return RAW_THREAD(state)->allows_hook;
}

#endif
