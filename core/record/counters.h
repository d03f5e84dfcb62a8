/* The counters that a fast host adds to, and the totals that follow. */
#ifndef LINEPROF_RECORD_COUNTERS_H
#define LINEPROF_RECORD_COUNTERS_H

#include "record/recorder.h"

/* Brings the hits and calls in the tables up to date with the counters. */
void lp_counters_add_up(lineprof_recorder *recorder);

/* The tables have been zeroed, so the next sum must add everything again. */
void lp_counters_forget_totals(lineprof_recorder *recorder);

/* Zeroes the counters themselves. */
void lp_counters_reset(lineprof_recorder *recorder);

/* Moves `frame` to `position`, if that is in the frame's function. */
bool lp_counters_locate(lineprof_frame *frame, const void *position);

#endif
