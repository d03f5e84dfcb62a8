#include "dispatch/dispatch.h"

#include "frames.h"
#include "wrap.h"

#include <string.h>

const lineprof_counter lineprof_nowhere;

lineprof_counter *lineprof_wired_attach(lineprof_wiring *wiring,
                                        void *address) {
  lp_recording *recording = wiring->recording;
  vm_proto *proto = address;
  lp_code *code = lp_code_of(recording, proto);
  if (code->tally == NULL && code->size > 0) {
    lineprof_session_lock(recording->session);
    code->tally = lp_tally_new(recording->recorder, code, proto);
    lineprof_session_unlock(recording->session);
  }
  /* Stopping finds the Protos to clear in that map. */
  if (code->tally != NULL &&
      lp_map_find(&recording->chunks.protos, (uintptr_t)proto, 0) != NULL) {
    proto->counters = code->tally->counters;
  } else {
    LINEPROF_STORE(wiring, &lineprof_nowhere);
  }
  return proto->counters;
}

void lineprof_wired_load(lineprof_wiring *wiring, lua_State *state) {
  const vm_thread *thread = vm_thread_of(state);
  lp_notice_chunk(wiring->recording, thread->top - 1, thread, thread->frame);
}

void lineprof_wired_free(lineprof_wiring *wiring, const void *proto) {
  lp_chunks_forget(&wiring->recording->chunks, proto);
}

static void set_due(lineprof_wiring *wiring, int due) {
  __atomic_store_n(&wiring->due, due, __ATOMIC_SEQ_CST);
}

void lp_dispatch_poll(lineprof_wiring *wiring, const vm_frame *entering,
                      const vm_proto *returned) {
  lp_recording *recording = wiring->recording;
  lp_dispatch *own = lp_dispatch_of(recording);
  lineprof_session_hold(recording->session);
  set_due(wiring, false);
  own->entering = entering;
  own->returned = returned;
  lineprof_session_release(recording->session);
  lp_recording_poll(recording);
  own->entering = NULL;
  own->returned = NULL;
  lp_heap_check(recording);
  lp_review_wrappers(recording, vm_thread_of(wiring->running));
}

void lineprof_wired_poll(lineprof_wiring *wiring, const void *returned) {
  lp_dispatch_poll(wiring, NULL, returned);
}

/*
 * Lua has yet to drop the frames after an error, or to mark a resumed coroutine
 * as running, so the next check looks again.
 */
void lineprof_wired_switch(lineprof_wiring *wiring) {
  vm_thread *thread = vm_thread_of(wiring->running);
  lp_review_wrappers(wiring->recording, thread);
  if (wiring->recording->wrapper_thread != NULL ||
      (thread != NULL && lp_has_wrapper(thread, thread->frame))) {
    set_due(wiring, true);
  }
}

static lineprof_activity interrupt(void *context,
                                   const lineprof_registers *registers) {
  lp_recording *recording = context;
  (void)registers;
  recording->watched = true;
  set_due(lp_dispatch_of(recording)->wiring, true);
  return LINEPROF_ACTIVITY_RUNNING;
}

/* The two words share a cache line, so the VM cannot get in between. */
static const void *position(void *context) {
  lineprof_wiring *wiring = lp_dispatch_of(context)->wiring;
  set_due(wiring, true);
  return __atomic_load_n(&wiring->position, __ATOMIC_RELAXED);
}

/* A thread that is in the chain twice is traced at its inner place. */
static size_t list_chain(const lineprof_wiring *wiring,
                         vm_thread *threads[static LP_MAX_ACTIVE]) {
  size_t count = 0;
  for (const lineprof_link *link = wiring->chain;
       link != NULL && count < LP_MAX_ACTIVE; link = link->outer) {
    size_t index = 0;
    threads[count] = vm_thread_of(link->thread);
    while (threads[index] != threads[count]) {
      index++;
    }
    count += index == count;
  }
  return count;
}

/* Traces the stack, and returns its top frame if the trace ends with it. */
static const vm_frame *trace_stack(lp_recording *recording) {
  const lp_dispatch *own = lp_dispatch_of(recording);
  vm_thread *threads[LP_MAX_ACTIVE];
  const vm_frame *leaf = NULL;
  for (size_t count = list_chain(own->wiring, threads); count > 0; count--) {
    vm_thread *thread = threads[count - 1];
    const vm_frame *top = thread->frame;
    top = top == own->entering ? top->previous : top;
    size_t depth = recording->trace_depth;
    if (lp_trace_thread(recording, thread, top)) {
      leaf = top;
    } else if (recording->trace_depth != depth) {
      leaf = NULL;
    }
  }
  return leaf;
}

/* Points `frame` at `position` if that is in `proto`. */
static bool locate(lp_recording *recording, const vm_proto *proto,
                   const void *position, lineprof_frame *frame) {
  const lp_code *code = proto ? lp_code_of(recording, proto) : NULL;
  int at = code && code->tally ? lp_tally_find(code->tally, position) : -1;
  if (at >= 0) {
    *frame = (lineprof_frame){code->function, code->lines[at], at + 1};
  }
  return at >= 0;
}

static const vm_proto *proto_in(const vm_frame *frame) {
  return frame != NULL && vm_is_lua(frame) ? vm_frame_proto(frame) : NULL;
}

/*
 * The position is usually in the top frame. Around a call or a return it can be
 * in the caller, or in the function that has just returned.
 */
static void end_trace_at(lp_recording *recording, const vm_frame *leaf,
                         const void *position) {
  const lp_dispatch *own = lp_dispatch_of(recording);
  const vm_proto *proto = proto_in(leaf);
  size_t depth = recording->trace_depth;
  lineprof_frame frame;
  if (locate(recording, own->returned, position, &frame)) {
    lp_trace_append(recording, frame);
  } else if (locate(recording, proto, position, &frame)) {
    recording->trace[depth - 1] = frame;
  } else if (proto != NULL && depth > 1 &&
             !(leaf->previous->status & VM_FRAME_RUNS_FINALIZER) &&
             locate(recording, proto_in(leaf->previous), position, &frame)) {
    recording->trace[--recording->trace_depth - 1] = frame;
  }
}

static void sample(void *context, const lineprof_sample *samples,
                   size_t count) {
  lp_recording *recording = context;
  const void *collecting = lp_dispatch_of(recording)->wiring->collecting;
  lineprof_frame collector = {
      lineprof_row_function(recording->recorder, LINEPROF_ROW_COLLECTOR), 0, 0};
  /* A collection that has not polled is still moving and freeing things. */
  bool unsafe = collecting != NULL && lineprof_on_timer_thread();
  recording->trace_depth = 0;
  const vm_frame *leaf = unsafe ? NULL : trace_stack(recording);
  size_t depth = recording->trace_depth;
  lineprof_frame last = depth > 0 ? recording->trace[depth - 1] : collector;
  for (size_t index = 0; index < count; index++) {
    if (!unsafe) {
      end_trace_at(recording, leaf, samples[index].position);
    }
    if (collecting != NULL && (leaf == NULL || leaf == collecting)) {
      lp_trace_append(recording, collector);
    }
    lineprof_add_stack(recording->recorder, recording->trace,
                       recording->trace_depth, samples[index].time_ns,
                       samples[index].count);
    recording->trace_depth = depth;
    if (depth > 0) {
      recording->trace[depth - 1] = last;
    }
  }
}

/* A position is only a key here: it may date from an earlier recording. */
static void allocated(lp_recording *recording, size_t bytes) {
  lp_dispatch *own = lp_dispatch_of(recording);
  if (bytes == 0 || !own->wiring->counting) {
    return;
  }
  uintptr_t key = (uintptr_t)own->wiring->position + 1;
  lp_entry *entry = lp_map_find(&own->allocations, key, 0);
  if (entry != NULL || (entry = lp_map_add(&own->allocations, key, 0))) {
    entry->numbers[0] += (int64_t)bytes;
    entry->numbers[1]++;
  }
}

/* Takes what it reports off `rest`. */
static void report_allocations(const lp_recording *recording,
                               const lp_tally *tally, int64_t rest[2]) {
  const lp_map *allocations = &lp_dispatch_of(recording)->allocations;
  for (int index = 0; allocations->count && index <= tally->code->size;
       index++) {
    const lineprof_counter *counter = &tally->counters[index];
    const lp_entry *entry = lp_map_find(allocations, (uintptr_t)counter + 1, 0);
    if (entry != NULL) {
      lineprof_add_allocations(
          recording->recorder, tally->code->function,
          tally->code->lines[lp_tally_find(tally, counter)], entry->numbers[0],
          entry->numbers[1]);
      rest[0] -= entry->numbers[0];
      rest[1] -= entry->numbers[1];
    }
  }
}

static void flush(void *context) {
  lp_recording *recording = context;
  lineprof_recorder *recorder = recording->recorder;
  const lp_dispatch *own = lp_dispatch_of(recording);
  int64_t rest[2] = {0};
  lineprof_clear_counts(recorder);
  for (size_t index = 0; index <= own->allocations.mask; index++) {
    rest[0] += own->allocations.entries[index].numbers[0];
    rest[1] += own->allocations.entries[index].numbers[1];
  }
  for (const lp_code *code = recording->chunks.newest; code;
       code = code->older) {
    if (code->tally != NULL) {
      lp_tally_report(code->tally, recorder);
      report_allocations(recording, code->tally, rest);
    }
  }
  lineprof_add_allocations(
      recorder, lineprof_row_function(recorder, LINEPROF_ROW_OUTSIDE), 0,
      rest[0], rest[1]);
  lp_dispatch_report_calls(recording);
  lineprof_set_figure(recorder, LINEPROF_FIGURE_COLLECTIONS,
                      own->wiring->collections);
  lp_heap_flush(recording);
}

static void reset(void *context) {
  lp_recording *recording = context;
  lp_dispatch *own = lp_dispatch_of(recording);
  for (const lp_code *code = recording->chunks.newest; code;
       code = code->older) {
    if (code->tally != NULL) {
      memset(code->tally->counters, 0,
             ((size_t)code->size + 1) * sizeof(lineprof_counter));
    }
  }
  lp_map_clear(&own->wiring->calls);
  lp_map_clear(&own->allocations);
  own->site_count = 0;
  own->wiring->collections = 0;
  lp_heap_reset(recording);
}

/* Suspended coroutines need no trap: they look when they are resumed. */
static void follow(void *context, bool on) {
  lineprof_wiring *wiring = lp_dispatch_of(context)->wiring;
  wiring->counting = on;
  for (const lineprof_link *link = wiring->chain; link; link = link->outer) {
    vm_frame *frame = vm_thread_of(link->thread)->frame;
    for (; frame != NULL; frame = frame->previous) {
      if (vm_is_lua(frame)) {
        frame->trap = 1;
      }
    }
  }
}

static bool start(lp_recording *recording, lineprof_error *error) {
  lp_dispatch *own = lp_dispatch_of(recording);
  (void)error;
  lp_map_start(&own->allocations, recording->recorder);
  own->wiring = lineprof_wiring_of(vm_state_of(recording->main));
  lp_map_start(&own->wiring->calls, recording->recorder);
  own->wiring->position = &lineprof_nowhere;
  own->wiring->recording = recording;
  own->wiring->collections = 0;
  own->wiring->reviews_switches = recording->wrapped_only;
  return true;
}

static void stop(lp_recording *recording) {
  lp_dispatch *own = lp_dispatch_of(recording);
  const lp_map *protos = &recording->chunks.protos;
  if (own->wiring == NULL) {
    return;
  }
  own->wiring->recording = NULL;
  own->wiring->reviews_switches = false;
  set_due(own->wiring, false);
  for (size_t index = 0; index <= protos->mask; index++) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    vm_proto *proto = (vm_proto *)protos->entries[index].key;
    if (proto != NULL) {
      proto->counters = NULL;
    }
  }
  for (const lp_code *code = recording->chunks.newest; code;
       code = code->older) {
    lineprof_resize(recording->recorder, code->tally, 0);
  }
  lp_map_clear(&own->wiring->calls);
  lp_map_clear(&own->allocations);
  lineprof_resize(recording->recorder, own->sites, 0);
}

static const lp_engine engine = {
    .host = {.engine = {.name = "dispatch",
                        .measures = LINEPROF_MEASURES_COUNTS |
                                    LINEPROF_MEASURES_INSTRUCTIONS |
                                    LINEPROF_MEASURES_COLLECTOR},
             .timing = LINEPROF_TIMING_THREAD,
             .interrupt = interrupt,
             .position = position,
             .sample = sample,
             .flush = flush,
             .follow = follow,
             .reset = reset},
    .size = sizeof(lp_dispatch),
    .start = start,
    .stop = stop,
    .allocated = allocated};

const lp_engine *const lp_dispatch_engine = &engine;
