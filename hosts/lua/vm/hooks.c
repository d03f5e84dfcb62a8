#include "vm/hooks.h"

#if VM_IS_CLASSIC
#include "vm/classic/format.h"
#else
#include "vm/modern/format.h"
#endif

static bool is_making_tail_call(const lua_State *state, const vm_frame *frame) {
  vm_frame_view view = raw_live_frame(state, frame);
  const uint32_t *counter = view.saved_counter;
  return raw_proto_in(view.slot) != NULL &&
         raw_opcode_of(counter[-1]) == RAW_TAILCALL;
}

#if VM_IS_CLASSIC

/* The handler of an error in that instruction is asked for one result. */
bool vm_is_tail_called(const lua_State *state) {
  const raw_frame *frame = RAW_THREAD(state)->frame;
  return frame->wanted == LUA_MULTRET &&
         raw_proto_in(frame->function) != NULL &&
         is_making_tail_call(state, vm_frame_below(vm_top_frame(state)));
}

void vm_set_traps(lua_State *state, size_t levels) {
  (void)state;
  (void)levels;
}

void vm_expect_no_hook(lua_State *state) { (void)state; }

void vm_push_no_hook(lua_State *state) {
  lua_pushnil(state);
  lua_pushstring(state, "");
  lua_pushinteger(state, 0);
}

#else

void vm_set_traps(lua_State *state, size_t levels) {
  raw_frame *frame = RAW_THREAD(state)->frame;
  for (; levels > 0 && frame != NULL; levels--, frame = frame->previous) {
    if (raw_is_lua(frame)) {
      frame->trap = 1;
    }
  }
}

/* A tail call passes on the number of results that the function gave. */
void vm_expect_no_hook(lua_State *state) {
  if (!is_making_tail_call(state, vm_frame_below(vm_top_frame(state)))) {
    raw_want_one_of_all(RAW_THREAD(state)->frame);
  }
}

void vm_push_no_hook(lua_State *state) {
  lua_settop(state, lua_gettop(state) + 3);
}

#endif

void vm_arm_hook(lua_State *state, lua_Hook hook, int mask, int period) {
#if LUA_VERSION_NUM == 502 || LUA_VERSION_NUM == 503
  /* A stale one would be looked up among another function's lines. */
  RAW_THREAD(state)->hooked_counter = UINTPTR_MAX;
#endif
  vm_set_hook_period(state, period);
  vm_swap_hook(state, hook, mask);
}

#if LUA_VERSION_NUM > 501

void raw_never_yielded(void) {}

/*
 * Lua puts the stack's top back after a hook, so the frame grows downward: the
 * argument takes the function's slot, and the slot under it, which is only
 * read if the function raises an error, passes for the function.
 */
bool vm_lend_argument(lua_State *state) {
  raw_thread *thread = RAW_THREAD(state);
  const raw_value *value = --thread->top;
  raw_value *slot = thread->frame->function--;
  slot->as = value->as;
  slot->tag = value->tag;
  return true;
}

#else

static int do_nothing(lua_State *state) {
  (void)state;
  return 0;
}

bool vm_lend_argument(lua_State *state) {
  lua_pushcfunction(state, do_nothing);
  *RAW_THREAD(state)->frame->function = RAW_THREAD(state)->top[-1];
  lua_pop(state, 2);
  return false;
}

#endif

void vm_withdraw_argument(lua_State *state, lua_CFunction function) {
  raw_value *slot = ++RAW_THREAD(state)->frame->function;
  slot->as.function = function;
  slot->tag = RAW_LIGHT_FUNCTION;
}
