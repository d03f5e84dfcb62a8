#include "recording/wrap.h"

#include "vm/portable.h"

/* Where a coroutine could not yield from under the wrapper in C. */
static const char wrapper_in_lua[] = "local call, review = ...\n"
                                     "return function(...)\n"
                                     "  review()\n"
                                     "  return review(call(...))\n"
                                     "end";

/* Its instruction that runs `call`. */
enum { WRAPPED_CALL = 5 };

static bool is_wrapper(const lp_recording *recording,
                       const vm_frame_view *frame) {
  if (VM_YIELDS_UNDER_C) {
    return frame->native == lp_call_wrapped && !frame->is_marked;
  }
  return frame->proto != NULL && frame->proto == recording->wrapper &&
         frame->instruction <= WRAPPED_CALL;
}

bool lp_walk_finds_wrapper(lp_walk walk) {
  for (; lp_walk_has_frame(&walk); lp_walk_down(&walk)) {
    if (is_wrapper(walk.recording, &walk.frame)) {
      return true;
    }
  }
  return false;
}

bool lp_has_wrapper(lp_recording *recording, lua_State *thread) {
  vm_reader reader = {0};
  return lp_walk_finds_wrapper(lp_walk_start(recording, &reader, thread));
}

static bool runs_wrapper(lp_recording *recording, lua_State *thread) {
  return thread != NULL && vm_is_active(thread) &&
         lp_has_wrapper(recording, thread);
}

void lp_review_wrappers(lp_recording *recording, lua_State *thread) {
  if (!recording->wrapped_only ||
      runs_wrapper(recording, recording->wrapper_thread)) {
    return;
  }
  lua_State *found = runs_wrapper(recording, thread) ? thread : NULL;
  if (found != NULL || recording->wrapper_thread != NULL) {
    recording->wrapper_thread = found;
    lineprof_session_set_wrapped(recording->session, found != NULL);
  }
}

/* Not NULL, so that the next review still ends the recording. */
void lp_forget_wrappers(lp_recording *recording, const lua_State *thread) {
  if (recording->wrapper_thread == thread) {
    recording->wrapper_thread = recording->main;
  }
}

/* Returns the number of values on the stack, which it leaves alone. */
static int review(lua_State *state) {
  lp_recording *recording =
      lua_checkstack(state, 1) ? lp_recording_of(state) : NULL;
  if (recording != NULL && !VM_YIELDS_UNDER_C) {
    recording->wrapper =
        vm_frame_proto(state, vm_frame_below(vm_top_frame(state)));
  }
  if (recording != NULL && recording->engine->wrappers_changed != NULL) {
    recording->engine->wrappers_changed(recording, state);
  }
  return lua_gettop(state);
}

/* A wrapper's frame is marked once its call is over. */
static int finish_wrapped(lua_State *state) {
  vm_mark_native(state, true);
  return review(state);
}

VM_CONTINUATION(continue_wrapped, finish_wrapped)

int lp_call_wrapped(lua_State *state) {
  if (!VM_YIELDS_UNDER_C) {
    return review(state);
  }
  lua_pushvalue(state, lua_upvalueindex(1));
  lua_insert(state, 1);
  vm_mark_native(state, false);
  lua_callk(state, review(state) - 1, LUA_MULTRET, 0, continue_wrapped);
  return finish_wrapped(state);
}

/* The registry keeps the one chunk, so that every wrapper has the same Proto.
 */
static void push_wrapper_maker(lua_State *state) {
  vm_push_registered(state, wrapper_in_lua);
  if (!lua_isnil(state, -1)) {
    return;
  }
  lua_pop(state, 1);
  if (luaL_loadbuffer(state, wrapper_in_lua, sizeof wrapper_in_lua - 1,
                      "=lineprof.wrap") != LUA_OK) {
    lua_error(state);
  }
  lua_pushvalue(state, -1);
  vm_register(state, wrapper_in_lua);
}

void lp_wrap(lua_State *state) {
  if (VM_YIELDS_UNDER_C) {
    lua_pushcclosure(state, lp_call_wrapped, 1);
    return;
  }
  push_wrapper_maker(state);
  lua_insert(state, -2);
  lua_pushcfunction(state, lp_call_wrapped);
  lua_call(state, 2, 1);
}
