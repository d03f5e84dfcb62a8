#include "engines/dispatch/poll.h"

void lp_dispatch_poll(lineprof_wiring *wiring, const vm_frame *entering,
                      const vm_proto *returned) {
  lp_recording *recording = wiring->recording;
  lp_dispatch *own = recording->own;
  lineprof_set_due(wiring, false);
  own->entering = entering;
  own->returned = returned;
  lineprof_session_poll(recording->session);
  lp_byte_sampler_hand_over(&own->bytes);
  own->entering = NULL;
  own->returned = NULL;
  lp_heap_claim(&recording->heap);
  lp_review_wrappers(recording, wiring->running);
}

void lineprof_wired_allocated(lineprof_wiring *wiring, size_t bytes) {
  lp_dispatch *own = wiring->recording->own;
  lp_byte_sampler_take(&own->bytes, bytes);
}

void lineprof_wired_poll(lineprof_wiring *wiring, const void *returned) {
  lp_dispatch_poll(wiring, NULL, returned);
}

/* A thread that is on the path twice is traced at its inner place. */
static bool comes_again(const lineprof_wiring *wiring, size_t place) {
  for (size_t later = place + 1; later < wiring->depth; later++) {
    if (wiring->path[later] == wiring->path[place]) {
      return true;
    }
  }
  return false;
}

/* What runs above the innermost frame: the collector, or a call that is over.
 */
static void trace_innermost(lp_walk *walk, const lineprof_wiring *wiring) {
  lp_recording *recording = walk->recording;
  const lp_dispatch *own = recording->own;
  const lp_code *returned = NULL;
  if (!walk->reader->copies) {
    returned =
        own->returned ? lp_code_of(recording, own->returned, NULL) : NULL;
    if (walk->frame.id == own->entering) {
      lp_walk_down(walk);
    }
  }
  lineprof_function *above = NULL;
  if (wiring->collecting != NULL &&
      (wiring->collecting == walk->frame.id || !lp_walk_has_frame(walk))) {
    above = lineprof_row_function(recording->recorder, LINEPROF_ROW_COLLECTOR);
    if (!wiring->was_asked) {
      lineprof_blame_allocations(recording->recorder);
    }
  } else if (returned != NULL && returned->counters != NULL) {
    above = returned->function;
  }
  if (above != NULL) {
    lineprof_add_frame(recording->recorder, (lineprof_frame){above, 0, 0});
  }
}

/* A coroutine that has just yielded or died still has its frames. */
static bool trace_path(lp_recording *recording, vm_reader *reader,
                       const lineprof_wiring *wiring) {
  for (size_t place = wiring->depth; place-- > 0;) {
    lp_walk walk = lp_walk_start(recording, reader, wiring->path[place]);
    walk.collecting = wiring->collecting;
    bool is_innermost = place + 1 == wiring->depth;
    if (is_innermost) {
      trace_innermost(&walk, wiring);
    }
    if ((is_innermost || walk.thread.is_active) &&
        !comes_again(wiring, place) && !lp_walk_trace(&walk)) {
      return false;
    }
  }
  return true;
}

lineprof_tracing lp_dispatch_trace(void *context) {
  lp_recording *recording = context;
  const lp_dispatch *own = recording->own;
  vm_reader reader = lp_reader_of(recording);
  lineprof_wiring copy;
  const lineprof_wiring *wiring =
      vm_peek(&reader, own->wiring, &copy, sizeof copy);
  return wiring != NULL && wiring->depth <= LINEPROF_LONGEST_PATH &&
                 trace_path(recording, &reader, wiring)
             ? LINEPROF_TRACED
             : LINEPROF_TRACE_LATER;
}
