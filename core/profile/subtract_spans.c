#include "profile/subtract_spans.h"

#include "base/bounds.h"

typedef struct subtraction {
  const int *nodes;
  int64_t *owed_ns; /* by the later's stacks; all zero between two lists */
} subtraction;

static void take(int64_t *later, int64_t earlier) {
  *later = lp_larger(*later - earlier, 0);
}

static int64_t *owed_by(const subtraction *self, int node, bool suspended) {
  return &self->owed_ns[2 * ((size_t)node + 1) + suspended];
}

static void set_owed(const subtraction *self, const lp_band *earlier,
                     bool is_owed) {
  for (size_t index = 0; index < earlier->part_count; index++) {
    const lp_span_part *part = &earlier->parts[index];
    int node = part->node == LP_NONE ? LP_NONE : self->nodes[part->node];
    *owed_by(self, node, part->suspended) = is_owed ? part->time_ns : 0;
  }
}

static void subtract_band(const subtraction *self, lp_band *later,
                          const lp_band *earlier) {
  size_t kept = 0;
  take(&later->duration_ns, earlier->duration_ns);
  set_owed(self, earlier, true);
  for (size_t index = 0; index < later->part_count; index++) {
    lp_span_part part = later->parts[index];
    take(&part.time_ns, *owed_by(self, part.node, part.suspended));
    later->parts[kept] = part;
    kept += part.time_ns > 0;
  }
  later->part_count = kept;
  set_owed(self, earlier, false);
}

/* Here and below, the later list has all the rows of the earlier, in order. */
static void subtract_bands(const subtraction *self, lp_series *later,
                           const lp_series *earlier) {
  size_t done = 0;
  for (size_t index = 0;
       index < later->band_count && done < earlier->band_count; index++) {
    if (later->bands[index].band == earlier->bands[done].band) {
      subtract_band(self, &later->bands[index], &earlier->bands[done++]);
    }
  }
}

static void subtract_buckets(lp_series *later, const lp_series *earlier) {
  size_t done = 0;
  size_t kept = 0;
  for (size_t index = 0; index < later->bucket_count; index++) {
    lp_bucket bucket = later->buckets[index];
    if (done < earlier->bucket_count &&
        earlier->buckets[done].bucket == bucket.bucket) {
      take(&bucket.count, earlier->buckets[done++].count);
    }
    later->buckets[kept] = bucket;
    kept += bucket.count > 0;
  }
  later->bucket_count = kept;
}

static bool has_span(const lp_series *series, const lp_span *span) {
  bool found = false;
  for (size_t index = 0; !found && index < series->slowest_count; index++) {
    found = lp_compare_spans(&series->slowest[index], span) == 0;
  }
  return found;
}

/* One that is kept now was kept from its end on, so the earlier list has it. */
static void subtract_slowest(lp_series *later, const lp_series *earlier) {
  size_t kept = 0;
  for (size_t index = 0; index < later->slowest_count; index++) {
    later->slowest[kept] = later->slowest[index];
    kept += !has_span(earlier, &later->slowest[kept]);
  }
  later->slowest_count = later->bucket_count > 0 ? kept : 0;
}

/* The period in which the interval begins may have had its longest before. */
static void subtract_periods(lp_series *later, const lp_series *earlier) {
  int shift = (int)lp_larger(later->period_bits - earlier->period_bits, 0);
  int64_t longest_ns = later->bucket_count > 0 ? lp_percentile(later, 100) : 0;
  size_t done = 0;
  size_t kept = 0;
  for (size_t index = 0; index < later->period_count; index++) {
    lp_period period = later->periods[index];
    for (; done < earlier->period_count &&
           (int64_t)earlier->periods[done].period >> shift == period.period;
         done++) {
      take(&period.count, earlier->periods[done].count);
      take(&period.total_ns, earlier->periods[done].total_ns);
      period.max_ns =
          lp_smaller(period.max_ns, lp_smaller(period.total_ns, longest_ns));
    }
    later->periods[kept] = period;
    kept += period.count > 0;
  }
  later->period_count = kept;
}

/* A recorder lists the series in the order in which they first had a span. */
bool lp_subtract_spans(lineprof_profile *later, const lineprof_profile *earlier,
                       const int *nodes, lp_arena *scratch) {
  if (earlier->series_count == 0) {
    return true;
  }
  subtraction self = {nodes, lp_arena_array(scratch, later->node_count + 1,
                                            2 * sizeof *self.owed_ns)};
  if (self.owed_ns == NULL) {
    return false;
  }
  lp_band suspensions = {0, 0, later->suspensions, later->suspension_count};
  subtract_band(
      &self, &suspensions,
      &(lp_band){0, 0, earlier->suspensions, earlier->suspension_count});
  later->suspension_count = suspensions.part_count;
  for (size_t index = 0;
       index < later->series_count && index < earlier->series_count; index++) {
    lp_series *series = &later->series[index];
    take(&series->unfinished, earlier->series[index].unfinished);
    subtract_bands(&self, series, &earlier->series[index]);
    subtract_buckets(series, &earlier->series[index]);
    subtract_slowest(series, &earlier->series[index]);
    subtract_periods(series, &earlier->series[index]);
  }
  return true;
}
