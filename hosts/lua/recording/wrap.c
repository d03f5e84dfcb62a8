#include "recording/wrap.h"

bool lp_walk_finds_wrapper(lp_walk walk) {
  for (; lp_walk_has_frame(&walk); lp_walk_down(&walk)) {
    if (walk.frame.native == lp_call_wrapped && !walk.frame.is_marked) {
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

/* A wrapper's frame is marked once its call is over. */
static void mark_frame(lua_State *state, bool over) {
  vm_mark_native(state, over);
  lp_recording *recording =
      lua_checkstack(state, 1) ? lp_recording_of(state) : NULL;
  if (recording != NULL && recording->engine->wrappers_changed != NULL) {
    recording->engine->wrappers_changed(recording, state);
  }
}

static int finish_wrapped(lua_State *state, int status, lua_KContext context) {
  (void)status;
  (void)context;
  mark_frame(state, true);
  return lua_gettop(state);
}

int lp_call_wrapped(lua_State *state) {
  lua_pushvalue(state, lua_upvalueindex(1));
  lua_insert(state, 1);
  mark_frame(state, false);
  lua_callk(state, lua_gettop(state) - 1, LUA_MULTRET, 0, finish_wrapped);
  return finish_wrapped(state, LUA_OK, 0);
}
