#include "stock/tracer.h"

#include "frames.h"
#include "slots.h"
#include "stock/neighbours.h"

/* Stands in a C frame's continuation until the function yields; never run. */
static int never_yielded(lua_State *state, int status, lua_KContext context) {
  (void)state;
  (void)context;
  return status;
}

static inline lineprof_function *function_of(lp_tracer *tracer,
                                             vm_frame *frame) {
  lineprof_function *function = NULL;
  if (vm_is_lua(frame)) {
    const lp_entry *entry =
        lp_map_find(tracer->protos, (uintptr_t)vm_frame_proto(frame), 0);
    function = entry != NULL ? entry->pointers[1] : NULL;
    tracer->fresh_native = NULL;
  } else {
    function =
        lp_map_get(tracer->natives, (uintptr_t)vm_frame_native(frame), 0);
    frame->continuation = never_yielded;
    tracer->fresh_native = frame;
  }
  if (VM_UNLIKELY(function == NULL)) {
    function = lp_describe(tracer->recording, tracer->thread, frame).function;
  }
  return function;
}

static inline void on_call(lp_tracer *tracer, vm_frame *frame) {
  lp_track *track = tracer->track;
  if (VM_UNLIKELY(track->depth + 1 >= track->capacity) &&
      !lp_make_room(tracer->recorder, &track->frames, track->depth + 1,
                    &track->capacity, sizeof(vm_frame *))) {
    return;
  }
  lineprof_call(tracer->recorder, function_of(tracer, frame));
  tracer->frame = track->frames[++track->depth] = frame;
}

__attribute__((noinline)) static void on_unusual_return(lp_tracer *tracer,
                                                        const vm_frame *frame) {
  vm_thread *thread = tracer->thread;
  if (tracer->fresh_native == frame && frame->continuation != never_yielded) {
    lp_tracks_note_absence(tracer);
  }
  if (vm_frame_native(frame) == tracer->get_hook) {
    lp_neighbours_mend_result(tracer->recording, thread, frame);
  }
  if (tracer->loading && (frame->status & VM_FRAME_HAS_RESULTS)) {
    tracer->loading = false;
    lp_notice_chunk(tracer->recording, frame->function + frame->first_result,
                    thread, frame);
  }
}

static inline void on_return(lp_tracer *tracer, const vm_frame *frame) {
  lp_track *track = tracer->track;
  if (tracer->fresh_native == frame &&
      VM_UNLIKELY(frame->continuation != never_yielded || tracer->loading ||
                  vm_frame_native(frame) == tracer->get_hook)) {
    on_unusual_return(tracer, frame);
  }
  tracer->fresh_native = NULL;
  if (VM_UNLIKELY(track->depth == 0)) {
    tracer->thread = NULL;
    return;
  }
  lineprof_return(tracer->recorder);
  tracer->frame = track->frames[--track->depth];
}

__attribute__((noinline, flatten, nonnull)) static void
on_frame_event(lp_tracer *tracer, int kind, vm_frame *frame) {
  if (kind == LUA_HOOKCALL) {
    on_call(tracer, frame);
  } else if (kind == LUA_HOOKRET) {
    on_return(tracer, frame);
  } else if (kind == LUA_HOOKTAILCALL) {
    lineprof_tail_call(tracer->recorder, function_of(tracer, frame));
  }
}

/*
 * To find a line, Lua walks to the instruction from an anchor, which is at most
 * 128 back. Before that, it walks a short jump forward to see whether the line
 * has changed, or finds the lines at both ends of a long one.
 */
static inline unsigned line_search_length(const vm_thread *thread,
                                          const vm_frame *frame) {
  enum { ANCHOR_SPACING = 128, LONG_JUMP = 64 };
  unsigned from = (unsigned)thread->hooked_instruction;
  unsigned to = (unsigned)vm_frame_instruction(frame);
  unsigned strides = to % ANCHOR_SPACING;
  if (to > from) {
    bool walked = to - from < LONG_JUMP && to - from <= strides;
    strides += walked ? to - from : strides + from % ANCHOR_SPACING;
  }
  return strides;
}

static inline void handle(lp_tracer *tracer, vm_thread *thread,
                          const lua_Debug *event) {
  lineprof_steps(tracer->recorder,
                 (unsigned)(LP_TRACER_PERIOD - thread->hook_countdown));
  thread->hook_countdown = LP_TRACER_PERIOD;
  if (event->event == LUA_HOOKLINE) {
    lineprof_detour(tracer->recorder,
                    line_search_length(thread, tracer->frame));
    lineprof_line(tracer->recorder, event->currentline);
  } else {
    on_frame_event(tracer, event->event, (vm_frame *)event->i_ci);
  }
}

static inline vm_frame *frame_before(const lua_Debug *event) {
  vm_frame *frame = (vm_frame *)event->i_ci;
  return event->event == LUA_HOOKCALL ? frame->previous : frame;
}

static bool waits_at(const lp_tracer *tracer, const lp_track *track,
                     const vm_frame *frame) {
  return track != NULL && track->epoch == tracer->epoch &&
         track->frames[track->depth] == frame;
}

/*
 * A plain resume, or a yield to one, is too common for the slow way. Returns
 * the track that it leads to, or NULL for anything else.
 */
static lp_track *find_plain_switch(const lp_tracer *tracer, vm_thread *thread,
                                   const vm_frame *frame) {
  const lp_recording *recording = tracer->recording;
  /* While it is due, the timer thread may be changing the tracks. */
  const vm_thread *last = tracer->due ? NULL : tracer->thread;
  if (last == NULL || last == thread || recording->wrapped_only ||
      recording->heap.trusted != thread->global->allocate ||
      last->hook != tracer->hook) {
    return NULL;
  }
  lp_track *next = tracer->track->beneath;
  if (next != NULL && next->thread == thread) {
    return waits_at(tracer, next, frame) && !vm_is_lua(frame) &&
                   lp_is_standard(&recording->natives, vm_frame_native(frame))
               ? next
               : NULL;
  }
  next = lp_map_get(&recording->threads.places, (uintptr_t)thread, 0);
  return waits_at(tracer, next, frame) && !next->live && vm_is_active(last) &&
                 last->frame == tracer->frame
             ? next
             : NULL;
}

static bool switch_plainly(lp_tracer *tracer, vm_thread *thread,
                           vm_frame *frame) {
  lp_track *next = find_plain_switch(tracer, thread, frame);
  if (next == NULL) {
    return false;
  }
  if (next->live) {
    tracer->track->live = false;
  } else {
    next->live = true;
    next->beneath = tracer->track;
  }
  tracer->track = next;
  tracer->thread = thread;
  tracer->frame = frame;
  tracer->fresh_native = NULL;
  lineprof_switch(tracer->recorder, next->stack);
  return true;
}

__attribute__((noinline)) static void
handle_surprise(lp_tracer *tracer, vm_thread *thread, const lua_Debug *event) {
  /* A host may put a saved hook back after its recording has ended. */
  if (tracer == NULL || tracer->recording == NULL ||
      tracer->recording->global != thread->global) {
    lua_sethook(vm_state_of(thread), NULL, 0, 0);
    return;
  }
  if (thread->hook_period != LP_TRACER_PERIOD) {
    thread->hook_period = thread->hook_countdown = LP_TRACER_PERIOD;
  }
  if (switch_plainly(tracer, thread, frame_before(event)) ||
      lp_tracks_synchronise(tracer, thread, frame_before(event))) {
    handle(tracer, thread, event);
  }
}

__attribute__((noinline, flatten)) void
lp_tracer_event(lua_State *state, lua_Debug *event, lp_tracer *tracer) {
  vm_thread *thread = vm_thread_of(state);
  if (VM_UNLIKELY(tracer == NULL ||
                  atomic_load_explicit(&tracer->due, memory_order_relaxed) ||
                  thread != tracer->thread ||
                  frame_before(event) != tracer->frame)) {
    handle_surprise(tracer, thread, event);
  } else {
    handle(tracer, thread, event);
  }
}

static lp_tracer *tracers[LP_SLOT_COUNT];
static atomic_bool taken[LP_SLOT_COUNT];

#define DEFINE_HOOK(slot)                                                      \
  static void hook_##slot(lua_State *state, lua_Debug *event) {                \
    lp_tracer_event(state, event, tracers[slot]);                              \
  }
LP_EACH_SLOT(DEFINE_HOOK)

#define NAME_HOOK(slot) hook_##slot,
static const lua_Hook hooks[] = {LP_EACH_SLOT(NAME_HOOK)};

bool lp_tracer_claim(lp_tracer *tracer) {
  tracer->slot = lp_claim_slot(taken);
  if (tracer->slot >= 0) {
    tracers[tracer->slot] = tracer;
    tracer->hook = hooks[tracer->slot];
  }
  return tracer->hook != NULL;
}

void lp_tracer_release(lp_tracer *tracer) {
  if (tracer->hook != NULL) {
    tracers[tracer->slot] = NULL;
    taken[tracer->slot] = false;
  }
}
