/* The remote engine under `exec`, for a Lua that no wired library replaces. */
#ifndef LINEPROF_CLI_FALLBACK_H
#define LINEPROF_CLI_FALLBACK_H

#include "cli/watch.h"
#include "session/windows.h"

/* The caller sets the first, and zeroes the rest. */
typedef struct lp_fallback {
  lineprof_options *options; /* whose `out` is set */
  lp_watch watch;
  lp_windows windows;
  bool has_started;
  bool has_found; /* a process with such a Lua */
  bool has_saved;
  lineprof_error failure; /* why it gave up, if it has a status */
} lp_fallback;

/* Whether the options name the remote engine. */
bool lp_wants_remote(const lineprof_options *options);

/* Whether they ask for nothing that rules it out. */
bool lp_allows_remote(const lineprof_options *options);

/*
 * Samples the child and its descendants if that is due, and returns when it
 * next is. Where `is_alone` is false, here and below, states in the application
 * save profiles too, and this one's name gets a number.
 */
int64_t lp_fallback_step(lp_fallback *fallback, long child, bool is_alone);

/* For a signal that is passed on to the child. */
void lp_fallback_hear(lp_fallback *fallback, int number, bool is_alone);

/* If it has found a Lua but has no profile, `failure` then says why. */
bool lp_fallback_has_profile(lp_fallback *fallback);

void lp_fallback_finish(lp_fallback *fallback, bool is_alone);

#endif
