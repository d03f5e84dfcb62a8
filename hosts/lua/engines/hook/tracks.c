#include "engines/hook/tracks.h"

static lp_track *new_track(lp_tracer *tracer, lua_State *thread) {
  bool main = thread == tracer->recording->main;
  lp_track *track = lineprof_resize(tracer->recorder, NULL, sizeof *track);
  if (track == NULL) {
    return NULL;
  }
  *track = (lp_track){.thread = thread};
  if (!lp_make_room(tracer->recorder, &track->frames, 0, &track->capacity,
                    sizeof(vm_frame *)) ||
      (!main && !(track->stack = lineprof_stack_new(tracer->recorder)))) {
    lp_tracks_free(tracer, track);
    return NULL;
  }
  track->live = main;
  return track;
}

/*
 * The main thread's track is always at the bottom, on the recorder's first
 * stack. Above it is the chain of coroutines that were resumed.
 */
static lp_track *track_of(lp_tracer *tracer, lua_State *thread) {
  lp_threads *threads = &tracer->stock->threads;
  if (lp_place_of(threads, thread) == NULL) {
    lp_threads_add(threads, thread, false);
  }
  lp_entry *place = lp_place_of(threads, thread);
  if (place != NULL && place->pointers[0] == NULL) {
    place->pointers[0] = new_track(tracer, thread);
  }
  return place != NULL ? place->pointers[0] : NULL;
}

static void switch_back(lp_tracer *tracer, lp_track *track) {
  if (tracer->track != track) {
    for (; tracer->track != track; tracer->track = tracer->track->beneath) {
      tracer->track->live = false;
    }
    lineprof_switch(tracer->recorder, track != NULL ? track->stack : NULL);
  }
}

static void switch_up(lp_tracer *tracer, lp_track *track) {
  track->live = true;
  track->beneath = tracer->track;
  tracer->track = track;
  lineprof_switch(tracer->recorder, track->stack);
}

static void unwind(lp_tracer *tracer, size_t depth) {
  if (tracer->track->depth != depth) {
    tracer->track->depth = depth;
    lineprof_unwind(tracer->recorder, depth);
  }
}

void lp_tracks_free(lp_tracer *tracer, lp_track *track) {
  if (track->live) {
    lineprof_defer(tracer->recorder, true);
    switch_back(tracer, track->beneath);
    lineprof_defer(tracer->recorder, false);
    tracer->thread = NULL;
  }
  lineprof_stack_free(tracer->recorder, track->stack);
  lineprof_resize(tracer->recorder, track->frames, 0);
  lineprof_resize(tracer->recorder, track, 0);
}

void lp_tracks_abandon(lp_tracer *tracer) {
  while (tracer->track != NULL && tracer->track->beneath != NULL) {
    switch_back(tracer, tracer->track->beneath);
  }
  lineprof_unwind(tracer->recorder, 0);
  if (tracer->track != NULL) {
    tracer->track->depth = 0;
  }
  tracer->epoch++;
  tracer->thread = NULL;
  tracer->fresh_native = NULL;
}

/* Returns the depth at which the track has `frame`, or SIZE_MAX. */
static size_t find_frame(const lp_tracer *tracer, const lp_track *track,
                         const vm_frame *frame) {
  size_t depth = track->epoch == tracer->epoch ? track->depth : SIZE_MAX;
  while (depth != SIZE_MAX && track->frames[depth] != frame) {
    depth--;
  }
  return depth;
}

/* Lists the frames from the floor up to `top`, and returns how many count. */
static size_t list_frames(lp_tracer *tracer, const vm_frame *top) {
  lp_track *track = tracer->track;
  size_t count = 0;
  for (const vm_frame *frame = top;
       !lp_is_floor(tracer->recording, track->thread, frame);
       frame = vm_frame_below(frame)) {
    if (!lp_make_room(tracer->recorder, &track->frames, ++count,
                      &track->capacity, sizeof(vm_frame *))) {
      return SIZE_MAX;
    }
  }
  for (size_t depth = count; depth > 0; depth--, top = vm_frame_below(top)) {
    track->frames[depth] = top;
  }
  track->frames[0] = top;
  return count;
}

/* Enters the thread's frames up to `top`, whose calls were not seen. */
static bool rebuild(lp_tracer *tracer, const vm_frame *top) {
  lp_track *track = tracer->track;
  unwind(tracer, 0);
  size_t count = list_frames(tracer, top);
  track->epoch = count != SIZE_MAX ? tracer->epoch : 0;
  while (count != SIZE_MAX && track->depth < count) {
    lineprof_frame entered = lp_describe(tracer->recording, track->thread,
                                         track->frames[++track->depth]);
    lineprof_enter(tracer->recorder, entered.function, entered.line);
  }
  return count != SIZE_MAX;
}

static bool align(lp_tracer *tracer, const vm_frame *top) {
  size_t depth = find_frame(tracer, tracer->track, top);
  if (depth == SIZE_MAX) {
    return rebuild(tracer, top);
  }
  unwind(tracer, depth);
  return true;
}

/*
 * pcall and coroutine.resume return as soon as they have control, so the time
 * since the last event was spent before the error or the yield. Any other C
 * function may have worked or waited since then, as a scheduler does.
 */
static bool may_linger(const lp_tracer *tracer, const lua_State *thread,
                       const vm_frame *frame) {
  lua_CFunction native = vm_frame_native(thread, frame);
  return frame == vm_base_frame(thread) ||
         (native && !lp_is_standard(&tracer->recording->natives, native));
}

/* A thread that cannot be read is gone, and so neither runs nor has a hook. */
static vm_thread_view view_of(const lp_tracer *tracer, const vm_reader *reader,
                              lua_State *thread) {
  vm_thread_view view = {0};
  vm_read_thread(reader, tracer->recording->global, thread, &view);
  return view;
}

static lp_track *innermost_active(const lp_tracer *tracer,
                                  const vm_reader *reader) {
  lp_track *track = tracer->track;
  while (track->beneath && !view_of(tracer, reader, track->thread).is_active) {
    track = track->beneath;
  }
  return track;
}

/*
 * Goes back to `frame` of a live track, past whatever has ended above it. It
 * reads nothing of the VM's.
 */
static void fall_back_to(lp_tracer *tracer, lp_track *track,
                         const vm_frame *frame, bool is_base, bool lingered) {
  size_t depth = find_frame(tracer, track, frame);
  lineprof_defer(tracer->recorder, lingered);
  switch_back(tracer, track);
  if (depth != SIZE_MAX || is_base) {
    unwind(tracer, depth != SIZE_MAX ? depth : 0);
  }
  lineprof_defer(tracer->recorder, false);
}

/* A coroutine that an error has ended keeps its frames, but not its spans. */
static void bury_above(lp_tracer *tracer, const lp_track *track,
                       bool lingered) {
  lineprof_defer(tracer->recorder, lingered);
  while (tracer->track != track && lp_has_died(tracer->track)) {
    unwind(tracer, 0);
    switch_back(tracer, tracer->track->beneath);
  }
  lineprof_defer(tracer->recorder, false);
}

static void fall_back(lp_tracer *tracer, lp_track *track, const vm_frame *frame,
                      bool lingered) {
  bury_above(tracer, track, lingered);
  fall_back_to(tracer, track, frame, frame == vm_base_frame(track->thread),
               lingered);
}

static void notice_eviction(lp_tracer *tracer, const vm_reader *reader) {
  const lp_track *track = tracer->track;
  if (track->depth == 0) {
    return;
  }
  vm_thread_view thread = view_of(tracer, reader, track->thread);
  if (thread.address != NULL && thread.hook != tracer->stock->hook) {
    lineprof_divert(tracer->recorder, LINEPROF_ROW_UNSEEN);
    lp_tracks_abandon(tracer);
    lp_note_foreign_hook(tracer->recording);
  }
}

typedef struct frame_list {
  lineprof_frame *frames; /* innermost first */
  size_t count;
  size_t capacity;
} frame_list;

/* Fails unless the copies are whole, and show the VM inside a C function. */
static bool list_blocked_call(lp_tracer *tracer, vm_reader *reader,
                              frame_list *list) {
  const lp_chain *chain = lp_stock_find_chain(tracer->stock, reader);
  bool whole = true;
  for (size_t place = chain->count; whole && place-- > 0;) {
    lp_walk walk =
        lp_walk_start(tracer->recording, reader, chain->links[place].thread);
    for (; whole && lp_walk_has_frame(&walk); lp_walk_down(&walk)) {
      whole = (list->count > 0 || walk.frame.native != NULL) &&
              lp_make_room(tracer->recorder, &list->frames, list->count,
                           &list->capacity, sizeof *list->frames);
      if (whole) {
        list->frames[list->count++] = lp_walk_describe(&walk);
      }
    }
    whole = whole && !walk.torn;
  }
  return whole;
}

/* Recording began while the VM waited. Its first event drops these frames. */
static void enter_blocked_call(lp_tracer *tracer, vm_reader *reader) {
  frame_list list = {0};
  lp_tracks_abandon(tracer);
  if (list_blocked_call(tracer, reader, &list)) {
    while (list.count-- > 0) {
      lineprof_enter(tracer->recorder, list.frames[list.count].function,
                     list.frames[list.count].line);
    }
  }
  lineprof_resize(tracer->recorder, list.frames, 0);
}

void lp_tracks_catch_up(lp_tracer *tracer, vm_reader *reader) {
  if (!tracer->on) {
    lua_Hook hook = view_of(tracer, reader, tracer->recording->main).hook;
    if (lp_is_foreign(tracer->stock, hook)) {
      lineprof_divert(tracer->recorder, LINEPROF_ROW_UNSEEN);
    } else if (reader->copies) {
      enter_blocked_call(tracer, reader);
    }
  } else if (tracer->track != NULL) {
    notice_eviction(tracer, reader);
    lp_track *track = innermost_active(tracer, reader);
    vm_thread_view thread = view_of(tracer, reader, track->thread);
    fall_back_to(tracer, track, thread.top, thread.top == thread.base, true);
    tracer->thread = NULL;
  }
}

void lp_tracks_note_absence(lp_tracer *tracer) {
  lp_track *track = tracer->track;
  lp_track *beneath = track->beneath;
  if (beneath != NULL) {
    fall_back(tracer, beneath, vm_top_frame(beneath->thread), true);
    switch_up(tracer, track);
  }
}

static const vm_reader in_place = {.copies = false};

/* After a gap, the threads that wait for this one have to be searched for. */
static void rebuild_chain(lp_tracer *tracer, const lua_State *thread) {
  const lp_chain *chain = lp_stock_find_chain(tracer->stock, &in_place);
  for (size_t place = 0;
       place < chain->count && chain->links[place].thread != thread; place++) {
    lp_track *track = track_of(tracer, chain->links[place].thread);
    if (track != NULL && !track->live) {
      switch_up(tracer, track);
    }
    if (track != NULL && track == tracer->track) {
      rebuild(tracer, vm_top_frame(track->thread));
    }
  }
  if (tracer->track->beneath == NULL && tracer->track->epoch != tracer->epoch) {
    rebuild(tracer, vm_base_frame(tracer->track->thread));
  }
}

static bool follow_thread(lp_tracer *tracer, lua_State *thread,
                          const vm_frame *frame) {
  lp_track *main = track_of(tracer, tracer->recording->main);
  lp_track *track = track_of(tracer, thread);
  if (main == NULL || track == NULL) {
    return false;
  }
  tracer->track = tracer->track != NULL ? tracer->track : main;
  notice_eviction(tracer, &in_place);
  if (main->epoch != tracer->epoch && track != main) {
    rebuild_chain(tracer, thread);
  }
  if (track->live) {
    fall_back(tracer, track, frame, may_linger(tracer, thread, frame));
  } else {
    lp_track *resumer = innermost_active(tracer, &in_place);
    const vm_frame *waiting = vm_top_frame(resumer->thread);
    fall_back(tracer, resumer, waiting,
              may_linger(tracer, resumer->thread, waiting));
    switch_up(tracer, track);
  }
  return align(tracer, frame);
}

lineprof_span lp_tracks_begin_span(lp_recording *recording, lua_State *thread,
                                   const char *name) {
  lineprof_session_hold(recording->session);
  const lp_track *track = track_of(lp_tracer_of(recording), thread);
  lineprof_span_info info = {.name = name,
                             .coroutine = track ? track->stack : NULL};
  lineprof_span span =
      track != NULL ? lineprof_span_open(recording->recorder, &info) : 0;
  lineprof_session_release(recording->session);
  return span;
}

void lp_tracks_unhook(lp_tracer *tracer, lua_State *thread) {
  lp_threads *threads = &tracer->stock->threads;
  if (tracer->recording->wrapped_only &&
      lp_has_wrapper(tracer->recording, thread)) {
    return;
  }
  lp_threads_lock(threads);
  if (vm_hook_of(thread) == tracer->stock->hook) {
    lua_sethook(thread, NULL, 0, 0);
  }
  lp_threads_mark(threads, thread, false);
  lp_threads_unlock(threads);
}

bool lp_tracks_synchronise(lp_tracer *tracer, lua_State *thread,
                           const vm_frame *frame) {
  lp_review_wrappers(tracer->recording, thread);
  if (!tracer->on) {
    lp_tracks_unhook(tracer, thread);
    return false;
  }
  const lua_State *last = tracer->track ? tracer->track->thread : NULL;
  bool followed = follow_thread(tracer, thread, frame);
  if (last != thread) {
    tracer->fresh_native = NULL;
  }
  tracer->thread = followed ? thread : NULL;
  tracer->frame = frame;
  return followed;
}
