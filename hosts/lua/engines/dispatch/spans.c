#include "engines/dispatch/spans.h"

static const vm_frame *frame_of_span(const lp_recording *recording,
                                     const lua_State *thread) {
  return lineprof_span_frame(recording->recorder,
                             lp_coroutine_of(recording, thread));
}

/* A coroutine that is being closed has lost its frames with no return or error.
 */
void lp_dispatch_watch(lineprof_wiring *wiring) {
  const lp_recording *recording = wiring->recording;
  lua_State *thread = wiring->running;
  wiring->watched = thread != NULL ? frame_of_span(recording, thread) : NULL;
  if (wiring->watched != NULL && !wiring->has_failed &&
      vm_top_frame(thread) == vm_base_frame(thread)) {
    lineprof_wired_unwound(wiring, thread);
  }
}

static const vm_frame *unless_base(const lua_State *thread,
                                   const vm_frame *frame) {
  return frame != vm_base_frame(thread) ? frame : NULL;
}

lineprof_span lp_dispatch_open_span(lineprof_wiring *wiring, lua_State *thread,
                                    const vm_frame *frame,
                                    lineprof_span_info info) {
  lp_recording *recording = wiring->recording;
  info.coroutine = lp_coroutine_of(recording, thread);
  info.frame = unless_base(thread, frame);
  lineprof_span span = lineprof_span_open(recording->recorder, &info);
  recording->has_spans = true;
  if (span != 0 && info.frame != NULL && thread == wiring->running) {
    wiring->watched = info.frame;
  }
  return span;
}

lineprof_span lp_dispatch_begin_span(lp_recording *recording, lua_State *thread,
                                     const char *name) {
  return lp_dispatch_open_span(((lp_dispatch *)recording->own)->wiring, thread,
                               vm_top_frame(thread),
                               (lineprof_span_info){.name = name});
}

/* The span that had the frame watched may have been finished since. */
void lineprof_wired_return(lineprof_wiring *wiring, lua_State *state) {
  const lp_recording *recording = wiring->recording;
  const vm_frame *frame = wiring->watched;
  if (frame_of_span(recording, state) == frame) {
    lineprof_span_return(recording->recorder, lp_coroutine_of(recording, state),
                         unless_base(state, vm_frame_below(frame)));
  }
  wiring->watched = frame_of_span(recording, state);
}

/* A coroutine that has died keeps its frames, for a traceback. */
static bool has_frame(lua_State *thread, const vm_frame *wanted) {
  const vm_frame *frame = vm_top_frame(thread);
  while (frame != wanted && frame != vm_base_frame(thread)) {
    frame = vm_frame_below(frame);
  }
  return frame == wanted && lua_status(thread) <= LUA_YIELD;
}

void lineprof_wired_unwound(lineprof_wiring *wiring, lua_State *state) {
  const lp_recording *recording = wiring->recording;
  const vm_frame *frame = NULL;
  wiring->has_failed = false;
  while ((frame = frame_of_span(recording, state)) &&
         !has_frame(state, frame)) {
    lineprof_span_unwind(recording->recorder,
                         lp_coroutine_of(recording, state));
  }
  if (state == wiring->running) {
    wiring->watched = frame;
  }
}
