#include "engines/hook/tracer.h"

#include "engines/hook/debug_library.h"
#include "engines/hook/finalizers.h"

/* Two for each recording: its own, and its probes'. */
enum { MOST_TRACERS = 1024, FIRST_PERIOD = 1 << 30 };

/* A C function seldom gives more objects than this a finalizer of a new kind.
 */
enum { NEW_FINALIZABLES = 4 };

static struct {
  const vm_global *_Atomic global;
  lp_tracer *tracer;
} tracers[MOST_TRACERS];

bool lp_tracer_register(lp_tracer *tracer, const vm_global *global) {
  for (int index = 0; index < MOST_TRACERS; index++) {
    const vm_global *none = NULL;
    if (atomic_compare_exchange_strong(&tracers[index].global, &none, global)) {
      tracers[index].tracer = tracer;
      tracer->period = FIRST_PERIOD + index;
      return true;
    }
  }
  return false;
}

void lp_tracer_unregister(const lp_tracer *tracer) {
  if (tracer->period != 0) {
    tracers[tracer->period - FIRST_PERIOD].global = NULL;
  }
}

static inline lp_tracer *tracer_at(unsigned period, const lua_State *state) {
  unsigned index = period % MOST_TRACERS;
  return atomic_load_explicit(&tracers[index].global, memory_order_relaxed) ==
                 vm_global_of(state)
             ? tracers[index].tracer
             : NULL;
}

/* ---- Expected events --------------------------------------------------- */

static inline bool is_hook_function(const lp_tracer *tracer,
                                    lua_CFunction native) {
  return native == tracer->get_hook || native == tracer->set_hook;
}

/* These return whether the debug library has to hear of the event. */
static inline bool report_call(lp_tracer *tracer, lua_State *state,
                               const vm_frame *frame, bool is_tail) {
  const vm_proto *proto = vm_frame_proto(state, frame);
  lua_CFunction native = proto ? NULL : vm_frame_native(state, frame);
  lineprof_function *function = NULL;
  if (proto != NULL) {
    const lp_entry *entry = lp_map_find(tracer->protos, (uintptr_t)proto, 0);
    function = entry != NULL ? entry->pointers[1] : NULL;
    tracer->fresh_native = NULL;
  } else {
    function = lp_map_get(tracer->natives, (uintptr_t)native, 0);
    vm_watch_for_yield(state);
    tracer->fresh_native = frame;
  }
  if (VM_UNLIKELY(function == NULL)) {
    function = lp_describe(tracer->recording, state, frame).function;
  }
  if (is_tail) {
    lineprof_tail_call(tracer->recorder, function);
  } else {
    lineprof_call(tracer->recorder, function);
  }
  return proto == NULL && is_hook_function(tracer, native);
}

static inline bool on_call(lp_tracer *tracer, lua_State *state,
                           const vm_frame *frame) {
  lp_track *track = tracer->track;
  if (VM_UNLIKELY(track->depth + 1 >= track->capacity) &&
      !lp_make_room(tracer->recorder, &track->frames, track->depth + 1,
                    &track->capacity, sizeof(vm_frame *))) {
    return false;
  }
  /* The host may enter from another OS thread each time. */
  if (VM_UNLIKELY(track->depth == 0) && tracer->recording != NULL) {
    lp_heap_claim(&tracer->recording->heap);
    if (tracer->track != track) {
      return false;
    }
  }
  bool is_special = report_call(tracer, state, frame, false);
  tracer->frame = track->frames[++track->depth] = frame;
  return is_special;
}

__attribute__((noinline)) static void on_unusual_return(lp_tracer *tracer,
                                                        lua_State *state) {
  const vm_string *text = NULL;
  const vm_proto *loaded = NULL;
  const void *finalizable = vm_newest_finalizable(vm_global_of(state));
  if (tracer->recording == NULL) {
    tracer->newest_finalizable = finalizable;
    return;
  }
  if (vm_has_yielded(state, tracer->yield)) {
    lp_tracks_note_absence(tracer);
  }
  if (atomic_exchange(&tracer->loading, false) &&
      (loaded = vm_loaded_proto(state, &text)) != NULL) {
    lp_code_of(tracer->recording, loaded, text);
  }
  if (tracer->newest_finalizable != finalizable) {
    tracer->newest_finalizable = finalizable;
    lp_mark_finalizers(tracer->recording, NEW_FINALIZABLES);
  }
}

static inline bool on_return(lp_tracer *tracer, lua_State *state,
                             const vm_frame *frame) {
  lp_track *track = tracer->track;
  if (tracer->fresh_native == frame &&
      VM_UNLIKELY(
          vm_has_yielded(state, tracer->yield) ||
          atomic_load_explicit(&tracer->loading, memory_order_relaxed) ||
          vm_newest_finalizable(vm_global_of(state)) !=
              tracer->newest_finalizable)) {
    on_unusual_return(tracer, state);
  }
  /* A collection that frees nothing never comes by the allocator. */
  if (VM_UNLIKELY(tracer->live != NULL)) {
    lp_live_look(tracer->live);
  }
  tracer->fresh_native = NULL;
  if (VM_UNLIKELY(track->depth == 0)) {
    tracer->thread = NULL;
    return false;
  }
  lineprof_return(tracer->recorder);
  tracer->frame = track->frames[--track->depth];
  return vm_frame_native(state, frame) == tracer->get_hook && tracer->get_hook;
}

__attribute__((nonnull)) static inline bool
on_frame_event(lp_tracer *tracer, lua_State *state, int kind) {
  const vm_frame *frame = vm_top_frame(state);
  if (kind == LUA_HOOKCALL) {
    return on_call(tracer, state, frame);
  }
  if (kind == LUA_HOOKRET) {
    return on_return(tracer, state, frame);
  }
  return kind == VM_TAIL_CALL && report_call(tracer, state, frame, true);
}

static inline bool handle(lp_tracer *tracer, lua_State *state,
                          const lua_Debug *event, int kind) {
  lineprof_steps(tracer->recorder, vm_take_steps(state));
  if (kind != LUA_HOOKLINE) {
    return on_frame_event(tracer, state, kind);
  }
  if (lineprof_wants_detour(tracer->recorder)) {
    lineprof_detour(tracer->recorder, vm_line_search_length(state));
  }
  lineprof_line(tracer->recorder, event->currentline);
  return false;
}

/* ---- Surprises --------------------------------------------------------- */

static inline const vm_frame *frame_before(const lua_State *state, int kind) {
  const vm_frame *frame = vm_top_frame(state);
  return vm_has_pushed(kind) ? vm_frame_below(frame) : frame;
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
static lp_track *find_plain_switch(const lp_tracer *tracer, lua_State *thread,
                                   const vm_frame *frame) {
  const lp_recording *recording = tracer->recording;
  const lua_State *last = tracer->thread;
  if (last == NULL || last == thread || recording->wrapped_only ||
      vm_hook_of(last) != lp_tracer_hook) {
    return NULL;
  }
  lp_track *next = tracer->track->beneath;
  if (next != NULL && next->thread == thread) {
    lua_CFunction native = vm_frame_native(thread, frame);
    return waits_at(tracer, next, frame) && native != NULL &&
                   !lp_has_died(tracer->track) &&
                   lp_is_standard(&recording->natives, native)
               ? next
               : NULL;
  }
  next = lp_map_get(&tracer->stock->threads.places, (uintptr_t)thread, 0);
  return waits_at(tracer, next, frame) && !next->live && vm_is_active(last) &&
                 vm_top_frame(last) == tracer->frame
             ? next
             : NULL;
}

static bool switch_plainly(lp_tracer *tracer, lua_State *thread,
                           const vm_frame *frame) {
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

__attribute__((noinline, flatten)) static bool
handle_surprise(lp_tracer *tracer, lua_State *state, const lua_Debug *event,
                int kind) {
  const vm_frame *frame = frame_before(state, kind);
  if (tracer->recording == NULL) {
    return false;
  }
  lp_heap_claim(&tracer->recording->heap);
  if (switch_plainly(tracer, state, frame) ||
      lp_tracks_synchronise(tracer, state, frame)) {
    return handle(tracer, state, event, kind);
  }
  /* While paused, a thread that keeps the hook must still not show it. */
  return vm_hook_of(state) == lp_tracer_hook;
}

/* A host that saved the hook may put it back with another period, or too late.
 */
static lp_tracer *find_tracer(lua_State *state) {
  lp_tracer *tracer = tracer_at((unsigned)vm_hook_period(state), state);
  for (unsigned index = 0; tracer == NULL && index < MOST_TRACERS; index++) {
    tracer = tracer_at(index, state);
  }
  if (tracer == NULL) {
    lua_sethook(state, NULL, 0, 0);
  } else if (vm_hook_period(state) != tracer->period) {
    vm_set_hook_period(state, tracer->period);
  }
  return tracer;
}

__attribute__((noinline)) static lp_tracer *prepare(lua_State *state) {
  lp_tracer *tracer = find_tracer(state);
  if (tracer != NULL && tracer->lent_argument) {
    tracer->lent_argument = false;
    vm_withdraw_argument(state, tracer->set_hook);
  }
  if (tracer != NULL && tracer->due && atomic_exchange(&tracer->due, false)) {
    lp_stock_poll(tracer->stock);
  }
  return tracer;
}

static inline void trace_event(lp_tracer *tracer, lua_State *state,
                               const lua_Debug *event, int kind) {
  lineprof_recorder *recorder = tracer->recorder;
  lineprof_begin_event(recorder);
  bool is_special = VM_UNLIKELY(state != tracer->thread ||
                                frame_before(state, kind) != tracer->frame)
                        ? handle_surprise(tracer, state, event, kind)
                        : handle(tracer, state, event, kind);
  lineprof_end_event(recorder);
  if (VM_UNLIKELY(is_special)) {
    lp_debug_library_event(state, kind);
  }
}

/* Each kind has code of its own, whose branches are then easy to predict. */
#define TRACE_KIND(name, kind)                                                 \
  __attribute__((noinline, flatten)) static void name(                         \
      lua_State *state, const lua_Debug *event, lp_tracer *tracer) {           \
    trace_event(tracer, state, event, kind);                                   \
  }
TRACE_KIND(trace_line, LUA_HOOKLINE)
TRACE_KIND(trace_call, LUA_HOOKCALL)
TRACE_KIND(trace_return, LUA_HOOKRET)

__attribute__((noinline)) static void trace_rarely(lua_State *state,
                                                   const lua_Debug *event) {
  int kind = vm_kind_of(state, event);
  lp_tracer *tracer = kind != VM_TAIL_RETURN ? prepare(state) : NULL;
  if (tracer != NULL) {
    trace_event(tracer, state, event, kind);
  }
}

void lp_tracer_hook(lua_State *state, lua_Debug *event) {
  unsigned period = (unsigned)vm_hook_period(state);
  /* Most processes have one, whose address need not wait for the period. */
  lp_tracer *tracer = VM_UNLIKELY(period != FIRST_PERIOD)
                          ? tracer_at(period, state)
                          : tracer_at(0, state);
  int kind =
      VM_UNLIKELY(tracer == NULL ||
                  atomic_load_explicit(&tracer->due, memory_order_relaxed))
          ? LUA_HOOKCOUNT
          : vm_kind_of(state, event);
  if (kind == LUA_HOOKLINE) {
    trace_line(state, event, tracer);
  } else if (kind == LUA_HOOKCALL) {
    trace_call(state, event, tracer);
  } else if (kind == LUA_HOOKRET) {
    trace_return(state, event, tracer);
  } else {
    trace_rarely(state, event);
  }
}
