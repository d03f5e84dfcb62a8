/* The hook engine: exact counts, and times read at events, on stock Lua. */
#include "slots.h"
#include "stock/neighbours.h"
#include "stock/probes.h"

typedef struct hook_state {
  lp_tracer tracer;
  lp_probes probes;
} hook_state;

static lp_tracer *tracer_of(const lp_recording *recording) {
  return &((hook_state *)recording->own)->tracer;
}

static bool start(lp_recording *recording, lineprof_error *error) {
  hook_state *own = recording->own;
  lp_tracer *tracer = &own->tracer;
  tracer->recording = recording;
  tracer->recorder = recording->recorder;
  tracer->protos = &recording->chunks.protos;
  tracer->natives = &recording->natives.rows;
  tracer->get_hook = recording->natives.get_hook;
  tracer->epoch = 1;
  if (!lp_tracer_claim(tracer)) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE, LP_NO_SLOT_MESSAGE);
  }
  recording->hook = tracer->hook;
  return lp_probes_start(&own->probes, recording, error);
}

static void stop(lp_recording *recording) {
  hook_state *own = recording->own;
  const lp_map *places = &recording->threads.places;
  for (size_t index = 0; places->count > 0 && index <= places->mask; index++) {
    lp_entry *place = &places->entries[index];
    if (place->key != 0 && place->pointers[0] != NULL) {
      lp_tracks_free(&own->tracer, place->pointers[0]);
    }
  }
  lp_probes_free(&own->probes);
  lp_tracer_release(&own->tracer);
}

/*
 * A pause leaves the hooks where they are, and each thread drops its own at its
 * next event. So pausing and resuming cost nothing per idle coroutine.
 */
static void follow(void *context, bool on) {
  lp_recording *recording = context;
  lp_tracer *tracer = tracer_of(recording);
  tracer->on = on;
  lp_tracks_abandon(tracer);
  if (on) {
    lp_heap_check(recording);
    lp_threads_hook_all(recording, LP_TRACER_MASK, LP_TRACER_PERIOD);
  }
}

static lineprof_activity interrupt(void *context,
                                   const lineprof_registers *registers) {
  lp_recording *recording = context;
  lp_tracer *tracer = tracer_of(recording);
  vm_thread *innermost = NULL;
  recording->watched = tracer->due = true;
  if (!tracer->on) {
    lp_threads_arm(recording, LP_TRACER_MASK, LP_TRACER_PERIOD,
                   registers != NULL ? &innermost : NULL);
  }
  return LINEPROF_ACTIVITY_RUNNING;
}

static void catch_up(void *context) {
  lp_recording *recording = context;
  if (recording->heap.trusted == recording->global->allocate) {
    lp_tracks_catch_up(tracer_of(recording));
  }
}

static void allocated(lp_recording *recording, size_t bytes) {
  lineprof_allocation(recording->recorder, bytes);
}

static void loading(lp_recording *recording) {
  tracer_of(recording)->loading = true;
}

static void thread_freed(lp_recording *recording, void *track) {
  lp_tracks_free(tracer_of(recording), track);
}

static void hook_changed(lp_recording *recording, vm_thread *thread,
                         bool was_foreign) {
  lp_tracer *tracer = tracer_of(recording);
  if (lp_has_foreign_hook(recording, thread)) {
    return;
  }
  lineprof_session_hold(recording->session);
  if (was_foreign && tracer->on) {
    lp_tracks_catch_up(tracer);
    lp_tracks_abandon(tracer);
  } else if (was_foreign) {
    lineprof_divert(tracer->recorder, LINEPROF_ROW_UNSEEN);
  }
  lineprof_session_release(recording->session);
  /* While paused too: the thread then drops it, and is known to lack it. */
  lua_sethook(vm_state_of(thread), tracer->hook, LP_TRACER_MASK,
              LP_TRACER_PERIOD);
}

static void relay(lp_recording *recording, vm_thread *thread,
                  lua_Debug *event) {
  lp_tracer_event(vm_state_of(thread), event, tracer_of(recording));
}

const lp_engine lp_hook_engine = {
    .host = {.engine = {.name = "hook",
                        .measures = LINEPROF_MEASURES_COUNTS |
                                    LINEPROF_MEASURES_RECURSION},
             .timing = LINEPROF_TIMING_EVENTS,
             .interrupt = interrupt,
             .flush = lp_heap_flush,
             .follow = follow,
             .reset = lp_heap_reset,
             .catch_up = catch_up},
    .size = sizeof(hook_state),
    .uses_debug_hook = true,
    .start = start,
    .stop = stop,
    .allocated = allocated,
    .loading = loading,
    .thread_freed = thread_freed,
    .hook_changed = hook_changed,
    .relay = relay};
