/*
 * The spans that are open, and the lines that each has had so far.
 *
 * Spans learn of time through samples. A sampled host's are its own, and one
 * that reports events is sampled every few microseconds of booked time. A
 * sample goes to the coroutines that are on its stack. For every other
 * coroutine it is suspended time, which is settled only when that coroutine is
 * next looked at.
 */
#ifndef LINEPROF_RECORD_SPANS_H
#define LINEPROF_RECORD_SPANS_H

#include "record/series.h"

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

static inline const void *lp_coroutine_of(const lineprof_recorder *recorder,
                                          const lineprof_stack *stack) {
  return stack != recorder->first_stack ? stack : NULL;
}

void lp_spans_sample_events(lineprof_recorder *recorder);
void lp_spans_sample_idle(lineprof_recorder *recorder, int64_t time_ns);

/* The running function has just been called. */
void lp_spans_called(lineprof_recorder *recorder);

/* Frames have been popped from a stack that has a `span_depth`. */
void lp_spans_popped(lineprof_recorder *recorder, bool has_failed);

void lp_spans_before_switch(lineprof_recorder *recorder);

/* ---- A host that is sampled --------------------------------------------- */

/* The sample's frames are on the recorder's stack. */
void lp_spans_sample(lineprof_recorder *recorder, int64_t time_ns);

/* How many coroutines to look at, for the time since the last call. */
size_t lp_spans_looks_due(lineprof_recorder *recorder);

/* The next in turn, or NULL if the last sample saw that one run. */
const void *lp_spans_next_absent(lineprof_recorder *recorder);

/* The coroutine waits where the recorder's finished trace says. */
void lp_spans_found(lineprof_recorder *recorder, const void *coroutine);

#endif
