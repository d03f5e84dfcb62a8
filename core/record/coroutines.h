/*
 * The coroutines that have open spans, and the time that each span is given.
 *
 * Spans learn of time through samples. A sampled host's are its own, and one
 * that reports events is sampled every few microseconds of booked time. A
 * sample goes to the coroutines that are on its stack. For any other it is
 * suspended time, which is settled only when that coroutine is next looked at.
 */
#ifndef LINEPROF_RECORD_COROUTINES_H
#define LINEPROF_RECORD_COROUTINES_H

#include "record/series.h"

typedef struct lp_open_span {
  lineprof_span number;
  lp_series_record *series;
  lineprof_span_info info; /* without its name */
  struct lp_coroutine *coroutine;
  struct lp_open_span *older;
  int64_t start;
  int64_t overhead_ns; /* what lp_own_overhead gave then */
  lp_ledger *ledger;   /* without what the newer open ones have */
  UT_hash_handle hh;
} lp_open_span;

/* One that has open spans. */
typedef struct lp_coroutine {
  const void *key;
  lp_open_span *newest;
  int count;
  int64_t settled_ns; /* on the spans' clock: it has had its time up to here */
  int64_t settled_overhead_ns; /* the same for the profiler's time */
  int64_t absent_overhead_ns;  /* the part of that in which it was suspended */
  lp_place waits_at;
  UT_hash_handle hh;
} lp_coroutine;

/* Each can return NULL. The key is the host's, and NULL for the main one. */
lp_coroutine *lp_find_coroutine(const lineprof_recorder *recorder,
                                const void *key);
lp_coroutine *lp_add_coroutine(lineprof_recorder *recorder, const void *key);
void lp_drop_if_unused(lineprof_recorder *recorder, lp_coroutine *coroutine);

/* Gives its spans the samples that it was not in, as suspended time. */
void lp_settle_absence(lineprof_recorder *recorder, lp_coroutine *coroutine);

/* The profiler's time that delayed it. Only differences mean anything. */
int64_t lp_own_overhead(const lineprof_recorder *recorder,
                        const lp_open_span *span, int64_t now);

/* ---- A host that reports events ----------------------------------------- */

static inline const void *lp_key_of_stack(const lineprof_recorder *recorder,
                                          const lineprof_stack *stack) {
  return stack != recorder->first_stack ? stack : NULL;
}

void lp_spans_sample_events(lineprof_recorder *recorder);
void lp_spans_sample_idle(lineprof_recorder *recorder, int64_t time_ns);
void lp_spans_before_switch(lineprof_recorder *recorder);

/*
 * The running stacks' thread has gone on for `own_ns`, at the top frame, while
 * others had the VM for `others_ns`. Only on the CPU clock do the two differ.
 */
void lp_spans_after_absence(lineprof_recorder *recorder, int64_t own_ns,
                            int64_t others_ns);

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
