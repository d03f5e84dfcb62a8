/*
 * Turns debug hook events into the recorder's.
 *
 * Lua reports neither errors nor coroutine switches. So the tracer mirrors each
 * thread's stack as a list of frame addresses. An event whose thread or frame
 * is not the expected one shows that something happened, and the list shows
 * what.
 */
#ifndef LINEPROF_LUA_STOCK_TRACER_H
#define LINEPROF_LUA_STOCK_TRACER_H

#include "recording.h"

enum {
  LP_TRACER_MASK = LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE | LUA_MASKCOUNT,

  /* The count hook never fires. Its countdown counts instructions for free. */
  LP_TRACER_PERIOD = 1 << 30
};

typedef struct lp_track {
  vm_thread *thread;
  lineprof_stack *stack; /* NULL for the main thread's */
  vm_frame **frames;     /* the floor, and then those that the recorder has */
  size_t depth;
  size_t capacity;
  uint64_t epoch; /* it is stale unless this is the tracer's */
  bool live;
  struct lp_track *beneath;
} lp_track;

typedef struct lp_tracer {
  vm_thread *thread; /* where the next event is expected; NULL if unknown */
  vm_frame *frame;
  atomic_bool due; /* the next event must take the slow way */
  bool loading;
  lineprof_recorder *recorder;
  lp_track *track;
  const vm_frame *fresh_native; /* if its call was the last event */
  const lp_map *protos;
  const lp_map *natives;
  lua_CFunction get_hook;

  lp_recording *recording; /* NULL when it traces the probes */
  atomic_bool on;
  uint64_t epoch;
  lua_Hook hook;
  int slot;
} lp_tracer;

/* Gives the tracer a hook function of its own, or returns false. */
bool lp_tracer_claim(lp_tracer *tracer);
void lp_tracer_release(lp_tracer *tracer);

void lp_tracer_event(lua_State *state, lua_Debug *event, lp_tracer *tracer);

/*
 * The slow way, in tracks.c: brings the recorder's stack in line with `thread`
 * up to `frame`. Returns false if the event is to be ignored.
 */
bool lp_tracks_synchronise(lp_tracer *tracer, vm_thread *thread,
                           vm_frame *frame);

/* Accounts for the time that the running coroutine spent suspended unseen. */
void lp_tracks_note_absence(lp_tracer *tracer);

/* Reports what has ended since the last event, when no event has come. */
void lp_tracks_catch_up(lp_tracer *tracer);

/* Drops every frame, for a stretch in which events will be missed. */
void lp_tracks_abandon(lp_tracer *tracer);

void lp_tracks_free(lp_tracer *tracer, lp_track *track);

#endif
