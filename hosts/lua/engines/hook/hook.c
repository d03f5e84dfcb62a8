/* The hook engine: exact counts, and times read at events, on stock Lua. */
#include "engines/engines.h"
#include "engines/hook/debug_library.h"
#include "engines/hook/finalizers.h"
#include "engines/hook/probes.h"
#include "engines/stock/reach.h"

/* With more threads, a pause lets each drop the hook at its next event. */
enum { MOST_UNHOOKED_AT_ONCE = 64 };

/* ---- What the session asks --------------------------------------------- */

static void hook_all(const lp_tracer *tracer) {
  lp_threads *threads = &tracer->stock->threads;
  lp_threads_lock(threads);
  for (; threads->marked_count < threads->count; threads->marked_count++) {
    lua_State *thread = threads->all[threads->marked_count];
    if (!lp_is_foreign(tracer->stock, vm_hook_of(thread))) {
      lua_sethook(thread, lp_tracer_hook, LP_TRACER_MASK, tracer->period);
    }
  }
  lp_threads_unlock(threads);
}

/* Those that run keep it for one more event, which may be a call to finish. */
static void unhook_idle(lp_tracer *tracer) {
  const lp_threads *threads = &tracer->stock->threads;
  for (size_t index = 0;
       threads->count <= MOST_UNHOOKED_AT_ONCE && index < threads->count;) {
    lua_State *thread = threads->all[index];
    if (!vm_is_active(thread)) {
      lp_tracks_unhook(tracer, thread);
    }
    index += threads->all[index] == thread;
  }
}

static void follow(void *context, bool on) {
  lp_tracer *tracer = lp_tracer_of(context);
  tracer->on = on;
  lp_tracks_abandon(tracer);
  if (on) {
    hook_all(tracer);
  } else {
    unhook_idle(tracer);
  }
}

/* Any OS thread can call the allocator, so only a signal arms an idle state. */
static lineprof_activity reach(lp_tracer *tracer,
                               const lineprof_registers *registers) {
  lp_arming arming = {LP_TRACER_MASK, tracer->period, registers != NULL};
  return lp_reach(tracer->stock, arming, registers);
}

static lineprof_activity interrupt(void *context,
                                   const lineprof_registers *registers) {
  lp_recording *recording = context;
  lp_tracer *tracer = lp_tracer_of(recording);
  tracer->due = true;
  if (!tracer->on && registers != NULL) {
    reach(tracer, registers);
  } else if (!tracer->on) {
    lp_heap_summon(&recording->heap);
  }
  return LINEPROF_ACTIVITY_RUNNING;
}

static void catch_up(void *context) {
  vm_reader reader = lp_reader_of(context);
  lp_tracks_catch_up(lp_tracer_of(context), &reader);
}

static void flush(void *context) {
  lp_recording *recording = context;
  lp_look_for_foreign_hooks(recording);
  if (lineprof_vm_is_calling(recording->session)) {
    lp_mark_finalizers(recording, SIZE_MAX);
  }
}

/* ---- The allocator ----------------------------------------------------- */

static void allocated(void *recording, size_t bytes) {
  lp_tracer *tracer = lp_tracer_of(recording);
  lineprof_allocation(tracer->recorder, bytes);
  lp_heap_look(&tracer->recording->heap);
  if (VM_UNLIKELY(tracer->given_up != NULL)) {
    lp_debug_library_review(tracer);
  }
}

static lp_holder holder(void *recording) {
  lineprof_frame running =
      lineprof_running_line(lp_tracer_of(recording)->recorder);
  return (lp_holder){running.function, running.line};
}

static void thread_made(void *recording, lua_State *thread) {
  lp_threads_add(&lp_stock_of(recording)->threads, thread, false);
}

static void thread_freed(void *context, lua_State *thread) {
  lp_recording *recording = context;
  lp_tracer *tracer = lp_tracer_of(recording);
  lp_track *track = lp_threads_remove(&tracer->stock->threads, thread);
  if (vm_global_of(thread) != recording->global) {
    return;
  }
  lp_forget_wrappers(recording, thread);
  tracer->given_up = tracer->given_up == thread ? NULL : tracer->given_up;
  if (track != NULL) {
    lineprof_begin_event(tracer->recorder);
    lp_tracks_free(tracer, track);
    lineprof_end_event(tracer->recorder);
  }
}

static void proto_made(void *recording) {
  atomic_store_explicit(&lp_tracer_of(recording)->loading, true,
                        memory_order_relaxed);
}

/* A host allocates between its calls too, so the summons stands until one. */
static void summoned(void *recording) {
  lp_tracer *tracer = lp_tracer_of(recording);
  if (!tracer->on && reach(tracer, NULL) == LINEPROF_ACTIVITY_IDLE &&
      tracer->due) {
    lp_heap_summon(&tracer->recording->heap);
  }
}

static void free_tracks(lp_tracer *tracer, const lp_map *places) {
  for (size_t index = 0; places->count > 0 && index <= places->mask; index++) {
    lp_entry *place = &places->entries[index];
    if (place->key != 0 && place->pointers[0] != NULL) {
      lp_tracks_free(tracer, place->pointers[0]);
    }
  }
}

static void bypassed(void *context) {
  lp_recording *recording = context;
  lp_tracer *tracer = lp_tracer_of(recording);
  lp_tracks_abandon(tracer);
  free_tracks(tracer, &tracer->stock->threads.places);
  lp_forget_wrappers(recording, recording->wrapper_thread);
  tracer->given_up = NULL;
  lp_map_clear(&recording->chunks.protos);
  lp_threads_fill(&tracer->stock->threads, recording->main);
}

/* ---- Starting and stopping --------------------------------------------- */

static bool start(lp_recording *recording, lua_State *state,
                  lineprof_error *error) {
  const lp_heap_watcher watcher = {.allocated = allocated,
                                   .sees_frees = true,
                                   .holder = holder,
                                   .thread_made = thread_made,
                                   .thread_freed = thread_freed,
                                   .proto_made = proto_made,
                                   .summoned = summoned,
                                   .bypassed = bypassed};
  lp_hook_state *own = recording->own;
  lp_tracer *tracer = &own->tracer;
  (void)state;
  *tracer =
      (lp_tracer){.recording = recording,
                  .stock = &own->stock,
                  .recorder = recording->recorder,
                  .protos = &recording->chunks.protos,
                  .natives = &recording->natives.rows,
                  .live = recording->heap.tracks ? &recording->heap.live : NULL,
                  .epoch = 1};
  if (!lp_stock_start(recording, lp_tracer_hook, watcher, error)) {
    return false;
  }
  tracer->get_hook = own->stock.get_hook;
  tracer->set_hook = own->stock.set_hook;
  tracer->yield = own->stock.yield;
  lp_debug_library_start(&own->stock);
  lp_mark_finalizers(recording, SIZE_MAX);
  own->probes = lp_tracer_register(tracer, recording->global)
                    ? lp_probes_start(recording)
                    : NULL;
  return own->probes != NULL ||
         lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
}

static void stop(lp_recording *recording) {
  lp_hook_state *own = recording->own;
  free_tracks(&own->tracer, &own->stock.threads.places);
  lp_probes_free(own->probes);
  lp_tracer_unregister(&own->tracer);
  lp_debug_library_stop(&own->stock);
  lp_stock_stop(&own->stock);
}

const lp_engine lp_hook_engine = {
    .host = {.engine = {.name = "hook",
                        .measures = LINEPROF_MEASURES_COUNTS |
                                    LINEPROF_MEASURES_RECURSION},
             .timing = LINEPROF_TIMING_EVENTS,
             .interrupt = interrupt,
             .flush = flush,
             .follow = follow,
             .catch_up = catch_up},
    .size = sizeof(lp_hook_state),
    .memory = LP_ALL_OF_MEMORY,
    .start = start,
    .stop = stop,
    .begin_span = lp_tracks_begin_span,
    .wrappers_changed = lp_review_wrappers};
