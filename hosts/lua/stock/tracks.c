/* What the tracer does after an error, a switch, a pause or a missed event. */
#include "frames.h"
#include "stock/neighbours.h"
#include "stock/tracer.h"
#include "wrap.h"

/*
 * The main thread's track is always at the bottom, on the recorder's first
 * stack. Above it is the chain of coroutines that were resumed.
 */
static lp_track *track_of(lp_tracer *tracer, vm_thread *thread) {
  lp_recording *recording = tracer->recording;
  lp_entry *place =
      lp_map_find(&recording->threads.places, (uintptr_t)thread, 0);
  if (place == NULL || place->pointers[0] != NULL) {
    return place != NULL ? place->pointers[0] : NULL;
  }
  bool main = thread == recording->main;
  lp_track *track = lineprof_resize(tracer->recorder, NULL, sizeof *track);
  if (track == NULL) {
    return NULL;
  }
  *track = (lp_track){.thread = thread, .live = main};
  if (!lp_make_room(tracer->recorder, &track->frames, 0, &track->capacity,
                    sizeof(vm_frame *)) ||
      (!main && !(track->stack = lineprof_stack_new(tracer->recorder)))) {
    track->live = false;
    lp_tracks_free(tracer, track);
    return NULL;
  }
  return place->pointers[0] = track;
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

/* Enters the thread's frames up to `top`, whose calls were not seen. */
static bool rebuild(lp_tracer *tracer, vm_frame *top) {
  lp_track *track = tracer->track;
  vm_thread *thread = track->thread;
  vm_frame *frame =
      top == &thread->base ? top : lp_floor_of(tracer->recording, thread);
  unwind(tracer, 0);
  track->epoch = tracer->epoch;
  track->frames[0] = frame;
  while (frame != top) {
    if (!lp_make_room(tracer->recorder, &track->frames, track->depth + 1,
                      &track->capacity, sizeof(vm_frame *))) {
      return false;
    }
    frame = track->frames[++track->depth] = frame->next;
    lineprof_frame entered = lp_describe(tracer->recording, thread, frame);
    lineprof_enter(tracer->recorder, entered.function, entered.line);
  }
  return true;
}

static bool align(lp_tracer *tracer, vm_frame *top) {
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
static bool may_linger(const lp_tracer *tracer, const vm_thread *thread,
                       const vm_frame *frame) {
  return frame == &thread->base ||
         (!vm_is_lua(frame) &&
          !lp_is_standard(&tracer->recording->natives, vm_frame_native(frame)));
}

static lp_track *innermost_active(const lp_tracer *tracer) {
  lp_track *track = tracer->track;
  while (track->beneath != NULL && !vm_is_active(track->thread)) {
    track = track->beneath;
  }
  return track;
}

/* Goes back to `frame` of a live track, past whatever has ended above it. */
static void fall_back(lp_tracer *tracer, lp_track *track, vm_frame *frame,
                      bool lingered) {
  size_t depth = find_frame(tracer, track, frame);
  lineprof_defer(tracer->recorder, lingered);
  switch_back(tracer, track);
  if (depth != SIZE_MAX || frame == &track->thread->base) {
    unwind(tracer, depth != SIZE_MAX ? depth : 0);
  }
  lineprof_defer(tracer->recorder, false);
}

static void notice_eviction(lp_tracer *tracer) {
  const lp_track *track = tracer->track;
  if (track->depth > 0 && track->thread->hook != tracer->hook) {
    lineprof_divert(tracer->recorder, LINEPROF_ROW_UNSEEN);
    lp_tracks_abandon(tracer);
    lp_neighbours_note_loss(tracer->recording);
  }
}

static bool follow_thread(lp_tracer *tracer, vm_thread *thread,
                          vm_frame *frame);

/*
 * Recording began while the VM was out of reach. With the hook set and able to
 * fire, that means blocked in C, and so its stack stands still.
 */
static void find_blocked_call(lp_tracer *tracer) {
  lp_threads *threads = &tracer->recording->threads;
  vm_thread *active[LP_MAX_ACTIVE];
  lp_tracks_abandon(tracer);
  lp_threads_lock(threads);
  size_t count = lp_threads_active(tracer->recording, active);
  lp_threads_unlock(threads);
  vm_thread *thread = count > 0 ? active[count - 1] : NULL;
  if (thread != NULL && thread->hook == tracer->hook && thread->allows_hook) {
    follow_thread(tracer, thread, thread->frame);
  }
}

void lp_tracks_catch_up(lp_tracer *tracer) {
  if (!tracer->on) {
    if (lp_has_foreign_hook(tracer->recording, tracer->recording->main)) {
      lineprof_divert(tracer->recorder, LINEPROF_ROW_UNSEEN);
    } else if (lineprof_on_timer_thread()) {
      find_blocked_call(tracer);
    }
  } else if (tracer->track != NULL) {
    notice_eviction(tracer);
    lp_track *track = innermost_active(tracer);
    fall_back(tracer, track, track->thread->frame, true);
    tracer->thread = NULL;
  }
}

void lp_tracks_note_absence(lp_tracer *tracer) {
  lp_track *track = tracer->track;
  lp_track *beneath = track->beneath;
  if (beneath != NULL) {
    fall_back(tracer, beneath, beneath->thread->frame, true);
    switch_up(tracer, track);
  }
}

/* After a gap, the threads that wait for this one have to be searched for. */
static void rebuild_chain(lp_tracer *tracer, const vm_thread *thread) {
  vm_thread *active[LP_MAX_ACTIVE];
  size_t count = lp_threads_active(tracer->recording, active);
  for (size_t index = 0; index < count && active[index] != thread; index++) {
    lp_track *track = track_of(tracer, active[index]);
    if (track != NULL && !track->live) {
      switch_up(tracer, track);
    }
    if (track != NULL && track == tracer->track) {
      rebuild(tracer, active[index]->frame);
    }
  }
  if (tracer->track->beneath == NULL && tracer->track->epoch != tracer->epoch) {
    rebuild(tracer, &tracer->track->thread->base);
  }
}

static bool follow_thread(lp_tracer *tracer, vm_thread *thread,
                          vm_frame *frame) {
  lp_track *main = track_of(tracer, tracer->recording->main);
  lp_track *track = track_of(tracer, thread);
  if (main == NULL || track == NULL) {
    return false;
  }
  tracer->track = tracer->track != NULL ? tracer->track : main;
  notice_eviction(tracer);
  if (main->epoch != tracer->epoch && track != main) {
    rebuild_chain(tracer, thread);
  }
  if (track->live) {
    fall_back(tracer, track, frame, may_linger(tracer, thread, frame));
  } else {
    lp_track *resumer = innermost_active(tracer);
    vm_frame *waiting = resumer->thread->frame;
    fall_back(tracer, resumer, waiting,
              may_linger(tracer, resumer->thread, waiting));
    switch_up(tracer, track);
  }
  return align(tracer, frame);
}

bool lp_tracks_synchronise(lp_tracer *tracer, vm_thread *thread,
                           vm_frame *frame) {
  lp_recording *recording = tracer->recording;
  lp_heap_check(recording);
  if (atomic_load_explicit(&tracer->due, memory_order_relaxed)) {
    tracer->due = false;
    lp_recording_poll(recording);
  }
  if (recording->wrapped_only) {
    lp_review_wrappers(recording, thread);
  }
  if (!tracer->on) {
    /* A suspended wrapped call needs the hook to notice that it is resumed. */
    if (!recording->wrapped_only || !lp_has_wrapper(thread, thread->frame)) {
      lp_threads_unhook(recording, thread);
    }
    return false;
  }
  const vm_thread *last = tracer->track ? tracer->track->thread : NULL;
  bool followed = follow_thread(tracer, thread, frame);
  if (last != thread) {
    tracer->fresh_native = NULL;
  }
  tracer->thread = followed ? thread : NULL;
  tracer->frame = frame;
  return followed;
}
