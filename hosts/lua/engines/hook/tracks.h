/*
 * The hook engine's picture of the VM's stacks.
 *
 * Lua reports neither errors nor coroutine switches. So each thread has a
 * track, which mirrors its stack as a list of frames. An event whose thread or
 * frame is not the expected one shows that something happened, and the tracks
 * show what.
 *
 * The timer thread changes tracks too, so the VM's thread does so only within
 * an event, or with the session held.
 */
#ifndef LINEPROF_LUA_ENGINES_HOOK_TRACKS_H
#define LINEPROF_LUA_ENGINES_HOOK_TRACKS_H

#include "engines/stock/stock.h"

enum {
  LP_TRACER_MASK = LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE | LUA_MASKCOUNT
};

typedef struct lp_track {
  lua_State *thread;
  lineprof_stack *stack;   /* NULL for the main thread's */
  const vm_frame **frames; /* the floor, and then those that the recorder has */
  size_t depth;
  size_t capacity;
  uint64_t epoch; /* it is stale unless this is the tracer's */
  bool live;
  struct lp_track *beneath;
} lp_track;

typedef struct lp_tracer {
  lua_State *thread; /* where the next event is expected; NULL if unknown */
  const vm_frame *frame;
  atomic_bool due; /* the next event must poll */
  atomic_bool loading;
  lineprof_recorder *recorder;
  lp_track *track;
  const vm_frame *fresh_native; /* if its call was the last event */
  const lp_map *protos;
  const lp_map *natives;
  lua_CFunction get_hook;
  lua_CFunction set_hook;
  lua_CFunction yield;
  const void *newest_finalizable;
  lp_live *live; /* NULL unless live blocks are tracked */

  lp_recording *recording; /* NULL when it traces the probes */
  lp_stock *stock;
  atomic_bool on;
  uint64_t epoch;
  int period;          /* of its hook, which finds the tracer by it */
  bool lent_argument;  /* to the debug.sethook that is running */
  lua_State *given_up; /* a thread whose hook the program has taken */
} lp_tracer;

/* The hook engine's own block. */
typedef struct lp_hook_state {
  lp_stock stock;
  lp_tracer tracer;
  struct lp_probes *probes;
} lp_hook_state;

/* Whether an error has ended it. coroutine.wrap may have reset it since. */
static inline bool lp_has_died(const lp_track *track) {
  return track->depth > 0 && lua_status(track->thread) != LUA_YIELD &&
         !vm_is_active(track->thread);
}

static inline lp_tracer *lp_tracer_of(const lp_recording *recording) {
  return &((lp_hook_state *)recording->own)->tracer;
}

/*
 * Brings the recorder's stack in line with `thread` up to `frame`. Returns
 * false if the event is to be ignored.
 */
bool lp_tracks_synchronise(lp_tracer *tracer, lua_State *thread,
                           const vm_frame *frame);

/* The engine's `begin_span`. */
lineprof_span lp_tracks_begin_span(lp_recording *recording, lua_State *thread,
                                   const char *name);

/* Accounts for the time that the running coroutine spent suspended unseen. */
void lp_tracks_note_absence(lp_tracer *tracer);

/* Reports what has ended since the last event, when no event has come. */
void lp_tracks_catch_up(lp_tracer *tracer, vm_reader *reader);

/* Drops every frame, for a stretch in which events will be missed. */
void lp_tracks_abandon(lp_tracer *tracer);

void lp_tracks_free(lp_tracer *tracer, lp_track *track);

/* Takes the hook off a thread, unless that has a wrapped call to go on with. */
void lp_tracks_unhook(lp_tracer *tracer, lua_State *thread);

#endif
