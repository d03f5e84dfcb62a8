/* What the reader requires of a file's spans. */
#include "profile/decode.h"

/* Takes a time off `rest`, which stays negative once it has run out. */
static void spend(int64_t *rest, int64_t amount) {
  *rest = *rest < 0 ? *rest : *rest - amount;
}

static bool parts_fit(const lineprof_profile *profile,
                      const lp_span_part *parts, size_t count,
                      int64_t room_ns) {
  for (size_t index = 0; index < count; index++) {
    if (parts[index].node >= (int64_t)profile->node_count) {
      return false;
    }
    spend(&room_ns, parts[index].time_ns);
  }
  return room_ns >= 0;
}

static bool buckets_fit(const lp_series *series) {
  int64_t room = INT64_MAX;
  int least = 0;
  for (size_t index = 0; index < series->bucket_count; index++) {
    const lp_bucket *bucket = &series->buckets[index];
    if (bucket->bucket < least || bucket->count == 0 ||
        bucket->bucket >= LP_BANDS * LP_BAND_BUCKETS) {
      return false;
    }
    least = bucket->bucket + 1;
    spend(&room, bucket->count);
  }
  return room >= 0 && INT64_MAX - room >= (int64_t)series->slowest_count;
}

static bool periods_fit(const lp_series *series) {
  enum { MOST_BITS = 54 }; /* so that the end of the last one is a time */
  int64_t room = INT64_MAX;
  int64_t room_ns = INT64_MAX;
  int least = 0;
  for (size_t index = 0; index < series->period_count; index++) {
    const lp_period *period = &series->periods[index];
    if (period->period < least || period->period >= LP_PERIODS ||
        period->count == 0) {
      return false;
    }
    least = period->period + 1;
    spend(&room, period->count);
    spend(&room_ns, period->total_ns);
  }
  return series->period_bits <= MOST_BITS && room >= 0 && room_ns >= 0;
}

static bool bands_fit(const lineprof_profile *profile,
                      const lp_series *series) {
  int64_t room_ns = INT64_MAX;
  int least = 0;
  for (size_t index = 0; index < series->band_count; index++) {
    const lp_band *band = &series->bands[index];
    if (band->band < least || band->band >= LP_BANDS ||
        !parts_fit(profile, band->parts, band->part_count, band->duration_ns)) {
      return false;
    }
    least = band->band + 1;
    spend(&room_ns, band->duration_ns);
  }
  return room_ns >= 0;
}

static bool slowest_fit(const lineprof_profile *profile,
                        const lp_series *series) {
  int64_t longest_ns = INT64_MAX / 2;
  for (size_t index = 0; index < series->slowest_count; index++) {
    const lp_span *span = &series->slowest[index];
    if (span->duration_ns > longest_ns || span->start_ns > INT64_MAX / 2 ||
        span->suspended_ns > span->duration_ns ||
        !parts_fit(profile, span->parts, span->part_count,
                   span->duration_ns - span->overhead_ns)) {
      return false;
    }
    longest_ns = span->duration_ns;
  }
  return series->slowest_count <= LP_MOST_KEPT;
}

static const char *find_flaw(const lineprof_profile *profile,
                             const lp_series *series) {
  if (*series->name == '\0' ||
      series->origin >= (int64_t)profile->source_count) {
    return "a span has no name, or a bad source";
  }
  if (!buckets_fit(series) || !periods_fit(series)) {
    return "the durations of a span are out of order or out of range";
  }
  return bands_fit(profile, series) && slowest_fit(profile, series)
             ? NULL
             : "a span's lines are unknown, or took longer than the span";
}

const char *lp_flaw_in_spans(const lineprof_profile *profile) {
  const char *flaw = parts_fit(profile, profile->suspensions,
                               profile->suspension_count, INT64_MAX)
                         ? NULL
                         : "suspended time is on an unknown line, or too large";
  for (size_t index = 0; !flaw && index < profile->series_count; index++) {
    flaw = find_flaw(profile, &profile->series[index]);
  }
  return flaw;
}
