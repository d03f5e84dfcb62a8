/*
 * The sample engine: time per line on stock Lua, with no standing hook.
 *
 * A tick sets a hook that fires once, at the VM's next safe point, where the
 * stack can be read. That point can be many lines on, so the tick also keeps
 * the processor's registers: one of them is the VM's program counter.
 */
#include "frames.h"
#include "stock/counter.h"
#include "stock/neighbours.h"
#include "wrap.h"

enum { ONE_SHOT = LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT };

/* Where the first tick since the last sample found the VM. */
typedef struct sighting {
  vm_thread *thread; /* NULL if there was none */
  const vm_frame *frame;
  const uint32_t *saved; /* NULL in a C function */
  lineprof_registers registers;
} sighting;

typedef struct sample_state {
  atomic_bool due;
  bool loading;
  atomic_bool unnamed; /* the timer thread has met native functions first */
  sighting seen;
  const vm_frame *entering; /* a call that the sample came before */
} sample_state;

static void sight(sighting *seen, vm_thread *thread,
                  const lineprof_registers *registers) {
  const vm_frame *frame = thread->frame;
  *seen =
      (sighting){thread, frame,
                 vm_is_lua(frame) ? frame->next_instruction : NULL, *registers};
}

static lineprof_activity interrupt(void *context,
                                   const lineprof_registers *registers) {
  lp_recording *recording = context;
  sample_state *own = recording->own;
  vm_thread *innermost = NULL;
  own->due = true;
  if (registers == NULL) {
    recording->watched = true;
    return lp_threads_arm(recording, ONE_SHOT, 1, NULL);
  }
  lineprof_activity activity =
      lp_threads_arm(recording, ONE_SHOT, 1, &innermost);
  if (activity == LINEPROF_ACTIVITY_RUNNING && innermost != NULL &&
      own->seen.thread == NULL) {
    sight(&own->seen, innermost, registers);
  }
  return activity;
}

static bool holds(const vm_proto *proto, const uint32_t *instruction) {
  return (uintptr_t)instruction - (uintptr_t)proto->instructions <=
         (size_t)proto->instruction_count * sizeof *instruction;
}

/* The function that was seen may have returned, or made a tail call, since. */
static const vm_proto *find_proto(const lp_recording *recording,
                                  const uint32_t *instruction) {
  const lp_map *protos = &recording->chunks.protos;
  for (size_t index = 0; index <= protos->mask; index++) {
    const lp_entry *entry = &protos->entries[index];
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const vm_proto *proto = (const vm_proto *)entry->key;
    if (proto != NULL && holds(proto, instruction)) {
      return proto;
    }
  }
  return NULL;
}

/* Puts the trace's last frame where the tick saw it. */
static void place_leaf(lp_recording *recording, const sighting *seen,
                       const vm_frame *top, bool has_top) {
  bool same_frame = has_top && top == seen->frame;
  if (seen->saved == NULL || !(same_frame || top->next == seen->frame)) {
    return;
  }
  const vm_proto *proto =
      same_frame && vm_is_lua(top) && holds(vm_frame_proto(top), seen->saved)
          ? vm_frame_proto(top)
          : find_proto(recording, seen->saved);
  if (proto != NULL) {
    const lp_code *code = lp_code_of(recording, proto);
    int instruction = lp_find_instruction(proto, &seen->registers, seen->saved);
    recording->trace_depth -= same_frame;
    lp_trace_append(
        recording,
        (lineprof_frame){code->function, lp_code_line(code, instruction), 0});
  }
}

/* A coroutine that has yielded or died since the tick still has its frames. */
static size_t list_threads(const lp_recording *recording, vm_thread *seen,
                           vm_thread *threads[static LP_MAX_ACTIVE]) {
  const vm_thread *main = recording->main;
  if (seen == main && vm_is_active(main) && vm_is_lua(main->frame)) {
    threads[0] = seen;
    return 1;
  }
  size_t count = lp_threads_active(recording, threads);
  for (size_t index = 0; index < count; index++) {
    if (threads[index] == seen) {
      return index + 1;
    }
  }
  if (seen != NULL && count < LP_MAX_ACTIVE &&
      lp_map_find(&recording->threads.places, (uintptr_t)seen, 0) != NULL) {
    threads[count++] = seen;
  }
  return count;
}

static void sample(void *context, const lineprof_sample *samples,
                   size_t count) {
  lp_recording *recording = context;
  sample_state *own = recording->own;
  vm_thread *threads[LP_MAX_ACTIVE];
  size_t thread_count = recording->heap.trusted == recording->global->allocate
                            ? list_threads(recording, own->seen.thread, threads)
                            : 0;
  bool wanted = !recording->wrapped_only;
  recording->trace_depth = 0;
  for (size_t index = 0; index < thread_count; index++) {
    vm_thread *thread = threads[index];
    const vm_frame *top = thread->frame;
    top = top == own->entering && top != own->seen.frame ? top->previous : top;
    bool has_top = lp_trace_thread(recording, thread, top);
    wanted = wanted || (has_top && lp_has_wrapper(thread, top));
    if (thread == own->seen.thread) {
      place_leaf(recording, &own->seen, top, has_top);
    }
  }
  own->seen.thread = NULL;
  if (lineprof_on_timer_thread()) {
    own->unnamed = true;
  }
  for (size_t index = 0; wanted && index < count; index++) {
    lineprof_add_stack(recording->recorder, recording->trace,
                       recording->trace_depth, samples[index].time_ns,
                       samples[index].count);
  }
}

static void on_return(lp_recording *recording, vm_thread *thread,
                      const vm_frame *frame) {
  sample_state *own = recording->own;
  if (vm_frame_native(frame) == recording->natives.get_hook) {
    lp_neighbours_mend_result(recording, thread, frame);
  }
  if (own->loading && (frame->status & VM_FRAME_HAS_RESULTS)) {
    lp_notice_chunk(recording, frame->function + frame->first_result, thread,
                    frame);
  }
}

/* Describing frames on the VM's own thread gives natives their real names. */
static void name_natives(lp_recording *recording, vm_thread *thread) {
  lineprof_session_lock(recording->session);
  recording->trace_depth = 0;
  lp_trace_thread(recording, thread, thread->frame);
  lineprof_session_unlock(recording->session);
}

static void hook(lua_State *state, lua_Debug *event) {
  lp_recording *recording = lp_recording_of(state);
  const vm_frame *frame = (const vm_frame *)event->i_ci;
  if (recording == NULL || recording->hook != hook) {
    lua_sethook(state, NULL, 0, 0);
    return;
  }
  sample_state *own = recording->own;
  if (event->event == LUA_HOOKRET && !vm_is_lua(frame)) {
    on_return(recording, vm_thread_of(state), frame);
  } else if (own->loading && vm_is_lua(frame)) {
    /* A host, or `dofile`, calls what it has loaded without returning it. */
    lp_code_of(recording, vm_frame_proto(frame));
  }
  lua_sethook(state, NULL, 0, 0);
  own->loading = false;
  lp_heap_check(recording);
  if (atomic_exchange(&own->due, false)) {
    own->entering = event->event == LUA_HOOKCALL ? frame : NULL;
    lp_recording_poll(recording);
    own->entering = NULL;
  }
  /* A tick during a pause leaves a sighting that no sample takes. */
  if (!own->due) {
    own->seen.thread = NULL;
  }
  if (own->unnamed) {
    own->unnamed = false;
    name_natives(recording, vm_thread_of(state));
  }
}

/*
 * Has the loader's return fire the hook. Finding a running coroutine takes a
 * search, which is not worth making for every function of a chunk.
 */
static void loading(lp_recording *recording) {
  sample_state *own = recording->own;
  if (!own->loading) {
    own->loading = true;
    lp_threads_arm(recording, ONE_SHOT, 1, NULL);
  }
}

static bool start(lp_recording *recording, lineprof_error *error) {
  (void)error;
  recording->hook = hook;
  lineprof_session_set_wrapped(recording->session, true);
#ifndef __x86_64__
  lineprof_add_note(recording->recorder,
                    "On this processor the sample engine's lines are "
                    "approximate: time goes to the nearest earlier call.");
#endif
  return true;
}

static void stop(lp_recording *recording) { (void)recording; }

static void hook_changed(lp_recording *recording, vm_thread *thread,
                         bool was_foreign) {
  (void)thread;
  (void)was_foreign;
  ((sample_state *)recording->own)->loading = false;
}

const lp_engine lp_sample_engine = {
    .host = {.engine = {.name = "sample",
                        .measures = LINEPROF_MEASURES_SAMPLES},
             .timing = LINEPROF_TIMING_SIGNAL,
             .interrupt = interrupt,
             .sample = sample,
             .flush = lp_heap_flush,
             .reset = lp_heap_reset},
    .size = sizeof(sample_state),
    .uses_debug_hook = true,
    .start = start,
    .stop = stop,
    .loading = loading,
    .hook_changed = hook_changed};
