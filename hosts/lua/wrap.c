#include "wrap.h"

bool lp_has_wrapper(const vm_thread *thread, const vm_frame *frame) {
  for (; frame != &thread->base; frame = frame->previous) {
    if (!vm_is_lua(frame) && vm_frame_native(frame) == lp_call_wrapped &&
        frame->context == 0) {
      return true;
    }
  }
  return false;
}

/* The sample engine looks at each sample's stack instead. */
static bool follows_wrappers(const lp_recording *recording) {
  return recording != NULL && recording->wrapped_only &&
         recording->engine != &lp_sample_engine;
}

static bool runs_wrapper(const vm_thread *thread) {
  return thread != NULL && vm_is_active(thread) &&
         lp_has_wrapper(thread, thread->frame);
}

void lp_review_wrappers(lp_recording *recording, vm_thread *thread) {
  if (!follows_wrappers(recording) || runs_wrapper(recording->wrapper_thread)) {
    return;
  }
  vm_thread *found = runs_wrapper(thread) ? thread : NULL;
  if (found != NULL || recording->wrapper_thread != NULL) {
    recording->wrapper_thread = found;
    lineprof_session_set_wrapped(recording->session, found != NULL);
  }
}

/* A frame's context is 0 while the wrapped call runs, and 1 once it is over. */
static void mark_frame(lua_State *state, lua_KContext over) {
  vm_thread *thread = vm_thread_of(state);
  if (lua_checkstack(state, 1)) {
    lp_recording *recording = lp_recording_of(state);
    thread->frame->context = over;
    lp_review_wrappers(recording, thread);
  }
}

static int finish_wrapped(lua_State *state, int status, lua_KContext context) {
  (void)status;
  (void)context;
  mark_frame(state, 1);
  return lua_gettop(state);
}

int lp_call_wrapped(lua_State *state) {
  lua_pushvalue(state, lua_upvalueindex(1));
  lua_insert(state, 1);
  mark_frame(state, 0);
  lua_callk(state, lua_gettop(state) - 1, LUA_MULTRET, 0, finish_wrapped);
  return finish_wrapped(state, LUA_OK, 0);
}
