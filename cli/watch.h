/* A recording by the remote engine: when it samples, and what it saves. */
#ifndef LINEPROF_CLI_WATCH_H
#define LINEPROF_CLI_WATCH_H

#include "hosts/lua-remote/remote.h"
#include "session/destination.h"
#include "timing/pace.h"

typedef struct lp_watch {
  lp_remote *remote;
  lineprof_options *options;
  lp_destination destination; /* the caller's to start; or nothing is saved */
  const char *command;        /* the target's */
  bool is_over;               /* all of its processes have ended */
  bool has_lua;               /* one of them has a Lua to sample */
  bool is_held;               /* by the `signal` option */
  int64_t due;                /* when lp_watch_step next has work */

  /* A thread may be stopped until then, so the caller must not block. */
  bool is_urgent;

  lp_pace pace;
  int64_t started;
  int64_t last_round;
  int64_t next_round;
  int64_t skipped_ns;
  int64_t held_ns; /* these two are what a round has cost lately */
  int64_t own_ns;
  int64_t delay_until;
  int64_t next_save;
  bool has_runner; /* `command` is that of a process that ran Lua */
  bool save_failed;
} lp_watch;

/* It sets the plan's folder and options. The options must outlive the watch. */
bool lp_watch_start(lp_watch *watch, lp_remote_plan plan,
                    lineprof_options *options, lineprof_error *error);
void lp_watch_stop(lp_watch *watch);

/* Saves under the `out` option, or else under `name` with an ending. */
bool lp_watch_set_outputs(lp_watch *watch, const char *name,
                          lineprof_error *error);

/* Takes a round of samples if one is due. */
bool lp_watch_step(lp_watch *watch, lineprof_error *error);

/* Whether the `every` option asks for lp_watch_save by now. */
bool lp_watch_is_save_due(const lp_watch *watch);

/* Saves a snapshot if any Lua has run, and warns of the first failure. */
void lp_watch_save(lp_watch *watch);

lineprof_profile *lp_watch_snapshot(lp_watch *watch, lineprof_error *error);

/* Writes the outputs and the summary, or warns and returns false. */
bool lp_watch_finish(lp_watch *watch);

#endif
