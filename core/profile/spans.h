/* What a profile holds of spans, and the arithmetic on their durations. */
#ifndef LINEPROF_PROFILE_SPANS_H
#define LINEPROF_PROFILE_SPANS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Durations are counted in buckets. Each doubling is a band of 64 buckets, so a
 * bucket's middle is within 0.8% of all that it holds.
 */
enum { LP_BAND_BUCKETS = 64, LP_BANDS = 58 };

enum {
  LP_MAX_SPAN_NAMES = 256,
  LP_PERIODS = 256,
  LP_SLOWEST = 10,
  LP_BUSIEST = 3,
  LP_KEPT_SPANS = LP_SLOWEST + LP_BUSIEST,
  LP_MOST_KEPT = 2 * LP_KEPT_SPANS /* of the run, and since its last snapshot */
};

#define LP_OTHER_SPANS "(overflow: other spans)"

/* Time that spans spent on one stack. */
typedef struct lp_span_part {
  int node; /* in the call tree, or -1 if no sample told where */
  bool suspended;
  int64_t time_ns;
} lp_span_part;

/* One span. What its parts and overhead leave of it was not sampled. */
typedef struct lp_span {
  int64_t start_ns; /* since its recording began */
  int64_t duration_ns;
  int64_t overhead_ns;
  int64_t suspended_ns; /* the sum of those parts */
  lp_span_part *parts;
  size_t part_count;
} lp_span;

/* The sum of the spans of one band that had samples. */
typedef struct lp_band {
  int band;
  int64_t duration_ns;
  lp_span_part *parts;
  size_t part_count;
} lp_band;

typedef struct lp_bucket {
  int bucket;
  int64_t count;
} lp_bucket;

/* The spans that began in one stretch of the recording. */
typedef struct lp_period {
  int period;
  int64_t count;
  int64_t total_ns;
  int64_t max_ns;
} lp_period;

/* All the spans of one name. */
typedef struct lp_series {
  const char *name;
  int origin;         /* the source that marks them, or -1 */
  int64_t unfinished; /* these are in no other figure */
  int period_bits;    /* a period lasts 2 to this power, in nanoseconds */
  lp_bucket *buckets; /* these three are in rising order, with gaps */
  size_t bucket_count;
  lp_band *bands;
  size_t band_count;
  lp_period *periods;
  size_t period_count;
  lp_span *slowest; /* the longest first; see lp_deserves_keeping */
  size_t slowest_count;
} lp_series;

int lp_bucket_of(int64_t duration_ns);

int64_t lp_count_spans(const lp_series *series);

/*
 * The duration that `percent` of the spans do not exceed; 100 gives the
 * longest. It is exact for a span that was kept. There must be a span.
 */
int64_t lp_percentile(const lp_series *series, int percent);

/* The percentiles that reports show. */
enum { LP_PERCENTILES = 4 };
extern const struct lp_shown_percentile {
  int percent;
  const char *name;
} lp_percentiles[LP_PERCENTILES];

/* These two return false if a sum does not fit. */
bool lp_add_period(lp_period *sum, const lp_period *period);

/* Makes each of LP_PERIODS periods twice as long. */
bool lp_double_periods(lp_period *periods);

/* Copies and numbers those of them that are not empty, and counts them. */
size_t lp_pack_periods(const lp_period *periods, lp_period *packed);

/*
 * Whether one of these spans is among the slowest, or among those that ran for
 * longest: a span that holds the others up need not be the slowest.
 */
bool lp_deserves_keeping(const lp_span *spans, size_t count, size_t index);

/* For qsort: the longest first. */
int lp_compare_spans(const void *left, const void *right);

#endif
