#include "engines/dispatch/path.h"

#include "engines/dispatch/spans.h"
#include "recording/wrap.h"

#include <stdlib.h>
#include <string.h>

/* Counts from 1, and is 0 for a thread that is not on the path. */
static size_t find(const lineprof_wiring *wiring, const lua_State *thread) {
  size_t place = wiring->depth;
  while (place > 0 && wiring->path[place - 1] != thread) {
    place--;
  }
  return place;
}

size_t lp_path_under(const lineprof_wiring *wiring, const lua_State *thread) {
  size_t place = find(wiring, thread);
  return place > 0 ? place - 1 : wiring->depth;
}

static void cut(lineprof_wiring *wiring, size_t depth) {
  wiring->depth = depth;
  wiring->running = depth > 0 ? wiring->path[depth - 1] : NULL;
}

/* Only fibers that never leave can fill it, and they are not callers anyway. */
static void push(lineprof_wiring *wiring, lua_State *thread) {
  size_t depth = wiring->depth < LINEPROF_LONGEST_PATH ? wiring->depth : 1;
  wiring->path[depth] = thread;
  cut(wiring, depth + 1);
}

/* A thread that was off the path has missed any starting and stopping. */
static void mend(lineprof_wiring *wiring, lua_State *state) {
  size_t place = find(wiring, state);
  cut(wiring, place);
  if (place > 0) {
    return;
  }
  lua_State *main = wiring->recording ? wiring->recording->main : state;
  if (main != state && vm_is_active(main)) {
    lineprof_set_traps(main);
    push(wiring, main);
  }
  lineprof_set_traps(state);
  push(wiring, state);
}

/*
 * Lua has yet to drop the frames after an error, or to mark a resumed coroutine
 * as running, so the next check looks at the wrappers again.
 */
static void review_wrappers(lineprof_wiring *wiring) {
  lp_recording *recording = wiring->recording;
  lp_review_wrappers(recording, wiring->running);
  if (recording->wrapper_thread != NULL ||
      (wiring->running != NULL && lp_has_wrapper(recording, wiring->running))) {
    lineprof_set_due(wiring, true);
  }
}

static inline void before_switch(lineprof_wiring *wiring) {
  if (VM_UNLIKELY(LINEPROF_DUE(wiring))) {
    lineprof_wired_poll(wiring, NULL);
  }
}

static inline void after_switch(lineprof_wiring *wiring) {
  lp_recording *recording = wiring->recording;
  if (recording != NULL && VM_UNLIKELY(recording->heap.measures)) {
    lp_heap_claim(&recording->heap);
  }
  if (recording != NULL && VM_UNLIKELY(recording->has_spans)) {
    lp_dispatch_watch(wiring);
  }
  if (recording != NULL && VM_UNLIKELY(recording->wrapped_only)) {
    review_wrappers(wiring);
  }
}

void lineprof_wired_enter(lineprof_wiring *wiring, lua_State *state) {
  before_switch(wiring);
  push(wiring, state);
  after_switch(wiring);
}

/* An error or a yield may have skipped the leaving of inner threads. */
void lineprof_wired_leave(lineprof_wiring *wiring, lua_State *state,
                          int entered, int status) {
  if (VM_UNLIKELY(wiring->running != state)) {
    mend(wiring, state);
  }
  before_switch(wiring);
  wiring->has_failed = status > LUA_YIELD && wiring->watched != NULL;
  cut(wiring, wiring->depth - (entered != 0));
  after_switch(wiring);
}

/* Pending samples most likely belong to the C function that now returns. */
void lineprof_wired_settle(lineprof_wiring *wiring, lua_State *state) {
  if (wiring->running != state) {
    mend(wiring, state);
    after_switch(wiring);
  }
  before_switch(wiring);
}

void lineprof_wired_free_thread(lineprof_wiring *wiring, lua_State *thread) {
  for (size_t place; (place = find(wiring, thread)) > 0;) {
    memmove(&wiring->path[place - 1], &wiring->path[place],
            (wiring->depth - place) * sizeof(lua_State *));
    cut(wiring, wiring->depth - 1);
  }
  if (wiring->recording != NULL) {
    lp_forget_wrappers(wiring->recording, thread);
    lp_forget_spans(wiring->recording, thread);
  }
}

void lp_path_set_traps(const lineprof_wiring *wiring) {
  for (size_t place = 0; place < wiring->depth; place++) {
    lineprof_set_traps(wiring->path[place]);
  }
}

static void push_if_active(void *wiring, lua_State *thread) {
  if (vm_is_active(thread)) {
    push(wiring, thread);
  }
}

/* Each resume is a protected call further down the C stack. */
static int compare_depths(const void *left, const void *right) {
  uintptr_t one = vm_protection_of(*(lua_State *const *)left);
  uintptr_t other = vm_protection_of(*(lua_State *const *)right);
  return (one < other) - (one > other);
}

void lp_path_start(lineprof_wiring *wiring, lua_State *main, lua_State *state) {
  push_if_active(wiring, main);
  size_t first = wiring->depth;
  if (state != main) {
    vm_each_thread(main, push_if_active, wiring);
    qsort(wiring->path + first, wiring->depth - first, sizeof(lua_State *),
          compare_depths);
    cut(wiring, wiring->depth);
  }
}
