/* What is kept of the spans that have ended, in memory that does not grow. */
#ifndef LINEPROF_RECORD_SERIES_H
#define LINEPROF_RECORD_SERIES_H

#include "record/ledger.h"

/* Becomes an lp_series. */
typedef struct lp_series_record {
  const char *name;
  const lineprof_function *function; /* whose calls they are, or NULL */
  const lineprof_source *origin;
  bool has_sought_origin;
  int64_t unfinished;
  struct lp_band_record *bands[LP_BANDS];
  int period_bits;
  lp_period periods[LP_PERIODS];
  lp_span kept[LP_MOST_KEPT + 1]; /* with room for a newcomer */
  lp_ledger *ledgers[LP_MOST_KEPT + 1];
  size_t kept_count;
  size_t earlier_count; /* of those: the first ones, which are of past eras */
  uint64_t era;
  UT_hash_handle hh;
} lp_series_record;

/* Each adds the series if it is new, and returns NULL when out of memory. */
lp_series_record *lp_series_named(lineprof_recorder *recorder,
                                  const char *name);
lp_series_record *lp_series_of(lineprof_recorder *recorder,
                               lineprof_function *function);

/* Takes the ledger over, which is empty if the span had no sample. */
void lp_series_add(lineprof_recorder *recorder, lp_series_record *series,
                   lp_span span, lp_ledger *ledger);

/* Spans from now on are kept apart, so that an interval has its own slowest. */
static inline void lp_series_next_era(lineprof_recorder *recorder) {
  recorder->spans.era++;
}

/* Zeroes every series. Their names stay. */
void lp_series_reset(lineprof_recorder *recorder);

/* For a snapshot, before and after its nodes are numbered. */
void lp_series_mark(const lineprof_recorder *recorder);
bool lp_series_copy(const lineprof_recorder *recorder,
                    lineprof_profile *profile);

#endif
