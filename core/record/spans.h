/* Begins and ends spans. */
#ifndef LINEPROF_RECORD_SPANS_H
#define LINEPROF_RECORD_SPANS_H

#include "record/coroutines.h"

void lp_spans_reset(lineprof_recorder *recorder);
void lp_spans_free(lineprof_recorder *recorder);

/* ---- Beginning and ending. The recorder's time is up to date. ----------- */

lineprof_span lp_spans_open(lineprof_recorder *recorder,
                            lp_series_record *series,
                            const lineprof_span_info *info);
void lp_spans_finish(lineprof_recorder *recorder, lineprof_span number);
void lp_spans_abandon(lineprof_recorder *recorder, lineprof_span number);
void lp_spans_forget(lineprof_recorder *recorder, const void *coroutine);
void lp_spans_forget_all(lineprof_recorder *recorder);

const void *lp_spans_frame(const lineprof_recorder *recorder,
                           const void *coroutine);
void lp_spans_leave_frame(lineprof_recorder *recorder, const void *coroutine,
                          const void *caller, bool has_failed);

/* ---- A host that reports events ----------------------------------------- */

/* The running function has just been called. */
void lp_spans_called(lineprof_recorder *recorder);

/* Frames have been popped from a stack that has a `span_depth`. */
void lp_spans_popped(lineprof_recorder *recorder, bool has_failed);

#endif
