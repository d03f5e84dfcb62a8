/*
 * Takes one sample of one OS thread, with as little disturbance as will do.
 *
 * A thread that sleeps is read as it lies. One that runs is held for a moment,
 * because Lua keeps its position in registers. Where that could do harm, or is
 * refused, it is read as it runs, and its line is the last that Lua saved.
 */
#ifndef LINEPROF_REMOTE_SAMPLER_H
#define LINEPROF_REMOTE_SAMPLER_H

#include "process.h"
#include "system/hold.h"
#include "trace.h"

/* Time that has passed, and belongs to the next sample of its kind. */
typedef struct remote_debt {
  int64_t time_ns;
  int64_t looks;
} remote_debt;

typedef enum remote_activity { REMOTE_WORK, REMOTE_WAIT } remote_activity;

/* It starts zeroed, but for `id` and the first fields of `hold`. */
typedef struct remote_thread {
  long id;
  remote_hold hold;
  bool is_late;  /* it was asked to stop, and has yet to be let go */
  bool runs_lua; /* and until it is seen to, its time does not count */
  uintptr_t stack;
  int64_t looks;
  int64_t next_search; /* the look at which to stop it, Lua or not */
  bool was_watched;    /* for signs that a stop would do harm */
  int64_t watch_until;
  int refusals;
  int64_t delicate_until;

  int64_t looked_at;
  int64_t blind_ns; /* the sampler's, at that time */
  remote_schedule schedule;
  int64_t crowding_ns;  /* above 0 if it has often had no processor lately */
  remote_debt debts[2]; /* by remote_activity */
  remote_debt early[2]; /* outside scripts, before it ran any */

  /* Where it went to sleep, for as long as `schedule` stays the same. */
  bool is_parked;
  lineprof_frame *parked_frames;
  size_t parked_depth;
} remote_thread;

typedef struct remote_tally {
  int64_t whole; /* samples with Lua on the stack */
  int64_t torn;
  int64_t strangers; /* samples with a state that no version knows */
  int64_t unheld;    /* of a running thread that was not stopped */
  int64_t refused;   /* and of those, because it could not be */
  int64_t unreached; /* of a running thread whose stack was not found */
  int64_t denied;    /* looks at a thread that could not be read at all */
  int64_t holds;
  int64_t held_ns;
} remote_tally;

typedef struct remote_sampler {
  remote_commons commons;
  remote_versions versions;
  bool counts_cpu;
  bool never_stops;
  remote_tally tally;
  int64_t blind_ns; /* time that is left out, since nothing could be seen */

  /* Of the last sample. */
  remote_window window;
  remote_suspects suspects;
  remote_chain chain;
  remote_trace trace;
} remote_sampler;

/* Returns false once the thread has ended. */
bool remote_sample(remote_sampler *sampler, remote_process *process,
                   remote_thread *thread);

/* Lets a late thread go if it has stopped by now, after a sample if wanted. */
void remote_settle(remote_sampler *sampler, remote_process *process,
                   remote_thread *thread, bool wants_sample);

void remote_thread_free(remote_thread *thread);

#endif
