/*
 * The remote engine: a host that samples the Lua of other processes. It writes
 * nothing to their memory, and runs no code in them.
 */
#ifndef LINEPROF_REMOTE_REMOTE_H
#define LINEPROF_REMOTE_REMOTE_H

#include "verdict.h"

typedef struct lp_remote_plan {
  long process;
  bool has_children; /* its descendants are sampled too */
  bool never_stops;

  /* The caller has just started the process, and will wait for it. */
  bool is_own_child;
  bool spares_equipped; /* a process with lineprof inside records itself */

  const char *folder; /* of the plug-ins */
  const lineprof_options *options;
} lp_remote_plan;

/* Fails on a processor where a plan must have `never_stops`. */
bool lp_remote_check_processor(lineprof_error *error);

/* Unless it is the caller's child, fails if there is no Lua to be read. */
lp_remote *lp_remote_open(const lp_remote_plan *plan, lineprof_error *error);
void lp_remote_close(lp_remote *remote);

typedef struct lp_remote_round {
  bool is_over;    /* every process has ended */
  bool is_idle;    /* none has a Lua to sample, as yet */
  int64_t held_ns; /* how long a thread was held, on average; or 0 */
} lp_remote_round;

/*
 * Samples every thread once, for the time since the last round less `skipped`.
 * SIGCHLD must not be ignored. It fails once it is clear that the Lua cannot be
 * read.
 */
bool lp_remote_sample(lp_remote *remote, int64_t skipped_ns,
                      lp_remote_round *round, lineprof_error *error);

/* Only follows the processes. It stands for a round while recording is off. */
void lp_remote_follow(lp_remote *remote, lp_remote_round *round);

/*
 * A thread may stop only after its round. This must follow each round, and be
 * repeated often until it returns true: all have been let go.
 */
bool lp_remote_settle(lp_remote *remote, bool wants_samples);

/* The first process that was seen to run Lua, or 0. */
long lp_remote_first_runner(const lp_remote *remote);

/* Whether the only process that was seen to run Lua now records itself. */
bool lp_remote_was_relieved(const lp_remote *remote);

lineprof_recorder *lp_remote_recorder(const lp_remote *remote);

#endif
