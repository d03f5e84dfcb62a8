#include "profile/spans.h"

#include "base/bounds.h"

enum { BUCKET_BITS = 6 };

const struct lp_shown_percentile lp_percentiles[LP_PERCENTILES] = {
    {50, "p50"}, {90, "p90"}, {99, "p99"}, {100, "max"}};

int lp_bucket_of(int64_t duration_ns) {
  if (duration_ns < LP_BAND_BUCKETS) {
    return (int)duration_ns;
  }
  int shift = 63 - __builtin_clzll((uint64_t)duration_ns) - BUCKET_BITS;
  return shift * LP_BAND_BUCKETS + (int)(duration_ns >> shift);
}

static int64_t middle_of(int bucket) {
  int shift = bucket / LP_BAND_BUCKETS - 1;
  if (shift <= 0) {
    return bucket;
  }
  int64_t steps = LP_BAND_BUCKETS + bucket % LP_BAND_BUCKETS;
  return (2 * steps + 1) << (shift - 1);
}

int64_t lp_count_spans(const lp_series *series) {
  int64_t count = 0;
  for (size_t index = 0; index < series->bucket_count; index++) {
    count += series->buckets[index].count;
  }
  return count;
}

/* `longer` spans come before the one that is wanted. */
static int64_t duration_after(const lp_series *series, int64_t longer) {
  const lp_bucket *bucket = series->buckets + series->bucket_count - 1;
  for (int64_t rest = longer; rest >= bucket->count; bucket--) {
    rest -= bucket->count;
  }
  int64_t kept = lp_smaller((int64_t)series->slowest_count, LP_SLOWEST);
  int64_t middle_ns = middle_of(bucket->bucket);
  if (kept == 0) {
    return middle_ns;
  }
  /* The last one that was kept bounds all that were not. */
  int64_t known_ns = series->slowest[lp_smaller(longer, kept - 1)].duration_ns;
  if (lp_bucket_of(known_ns) != bucket->bucket) {
    return middle_ns;
  }
  return longer < kept ? known_ns : lp_smaller(known_ns, middle_ns);
}

int64_t lp_percentile(const lp_series *series, int percent) {
  int64_t count = lp_count_spans(series);
  int64_t rest = 100 - percent;
  return duration_after(series, count / 100 * rest + count % 100 * rest / 100);
}

bool lp_add_period(lp_period *sum, const lp_period *period) {
  sum->max_ns = lp_larger(sum->max_ns, period->max_ns);
  return !__builtin_add_overflow(sum->count, period->count, &sum->count) &&
         !__builtin_add_overflow(sum->total_ns, period->total_ns,
                                 &sum->total_ns);
}

bool lp_double_periods(lp_period *periods) {
  bool fits = true;
  for (int period = 0; period < LP_PERIODS; period++) {
    lp_period half = periods[period];
    periods[period] = (lp_period){0};
    fits &= lp_add_period(&periods[period / 2], &half);
  }
  return fits;
}

size_t lp_pack_periods(const lp_period *periods, lp_period *packed) {
  size_t count = 0;
  for (int period = 0; period < LP_PERIODS; period++) {
    if (periods[period].count > 0) {
      packed[count] = periods[period];
      packed[count++].period = period;
    }
  }
  return count;
}

static int64_t busy_time(const lp_span *span) {
  return span->duration_ns - span->suspended_ns;
}

/* Of two that are equal, the earlier in the array wins. */
bool lp_deserves_keeping(const lp_span *spans, size_t count, size_t index) {
  const lp_span *span = &spans[index];
  int slower = 0;
  int busier = 0;
  for (size_t other = 0; other < count; other++) {
    slower += spans[other].duration_ns > span->duration_ns - (other < index);
    busier += busy_time(&spans[other]) > busy_time(span) - (other < index);
  }
  return slower < LP_SLOWEST || busier < LP_BUSIEST;
}

int lp_compare_spans(const void *left_span, const void *right_span) {
  const lp_span *left = left_span;
  const lp_span *right = right_span;
  if (left->duration_ns != right->duration_ns) {
    return left->duration_ns > right->duration_ns ? -1 : 1;
  }
  return (left->start_ns > right->start_ns) -
         (left->start_ns < right->start_ns);
}
