/*
 * The stretches between the toggle signal's on and off. Each is announced, and
 * with the `windows` option saved by itself, as the snapshot at its end less
 * the one at its start. So no counter is ever reset under a running VM.
 */
#ifndef LINEPROF_SESSION_WINDOWS_H
#define LINEPROF_SESSION_WINDOWS_H

#include "session/destination.h"

/* The first three fields must be set, and the rest zeroed. */
typedef struct lp_windows {
  const lp_destination *destination;
  lineprof_profile *(*snapshot)(void *context, lineprof_error *error);
  void *context;

  bool is_open;
  int count;
  lineprof_profile *start; /* NULL if the open one began with the recording */
  bool lost_start;
} lp_windows;

/* Refuses the `windows` option where it cannot work beside `path`. */
bool lp_windows_check(const lineprof_options *options, const char *path,
                      lineprof_error *error);

/* Opens a window that begins with the recording, and says nothing. */
void lp_windows_join(lp_windows *windows);

void lp_windows_open(lp_windows *windows);

/* After the profile has been saved, or an attempt has failed. */
void lp_windows_close(lp_windows *windows, bool was_saved);

/* Saves any open window, as the recording ends. */
void lp_windows_end(lp_windows *windows);

/* Frees its memory. An open window then begins with the recording. */
void lp_windows_forget(lp_windows *windows);

#endif
