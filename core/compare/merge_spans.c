/* Merging: spans. Every run's times count from its own start. */
#include "compare/merger.h"

#include "profile/totals.h"

#include <stdlib.h>
#include <string.h>

/* In place of a band: the parts that are the profile's `suspensions`. */
enum { NO_SERIES = -1 };

/* An lp_series while it grows. Its bands' parts are in the merger's catalog. */
typedef struct series_sum {
  lp_series head;
  int64_t *counts[LP_BANDS];
  int64_t band_ns[LP_BANDS];
  lp_period periods[LP_PERIODS];
  lp_span slowest[LP_KEPT_SPANS + 1];
} series_sum;

typedef struct owned_part {
  int series;
  int band;
  lp_span_part part;
} owned_part;

void lp_merger_start_spans(lp_merger *merger) {
  merger->series.row_size = sizeof(series_sum);
  merger->parts.row_size = sizeof(owned_part);
}

/* ---- Adding ------------------------------------------------------------- */

static lp_span_part renumber(const lp_addend *addend, lp_span_part part) {
  part.node = part.node == LP_NONE ? LP_NONE : addend->nodes[part.node];
  part.node = part.node < 0 ? LP_NONE : part.node;
  return part;
}

static bool add_parts(lp_merger *merger, const lp_addend *addend, int series,
                      const lp_band *band) {
  for (size_t index = 0; index < band->part_count; index++) {
    lp_span_part part = renumber(addend, band->parts[index]);
    lp_key key = {{series, band->band, part.node, part.suspended}};
    int number = lp_catalog_add(&merger->parts, lp_key_bytes(&key));
    if (number == LP_NONE) {
      return false;
    }
    owned_part *sum = lp_catalog_row(&merger->parts, number);
    lp_merger_sum(merger, &part.time_ns, sum->part.time_ns);
    *sum = (owned_part){series, band->band, part};
  }
  return true;
}

static bool add_buckets(lp_merger *merger, series_sum *sum,
                        const lp_series *series) {
  for (size_t index = 0; index < series->bucket_count; index++) {
    lp_bucket bucket = series->buckets[index];
    int64_t **counts = &sum->counts[bucket.bucket / LP_BAND_BUCKETS];
    if (*counts == NULL &&
        !(*counts = lp_arena_array(&merger->series.arena, LP_BAND_BUCKETS,
                                   sizeof **counts))) {
      return false;
    }
    int64_t *count = *counts + bucket.bucket % LP_BAND_BUCKETS;
    sum->head.bucket_count += *count == 0;
    lp_merger_sum(merger, count, bucket.count);
  }
  return true;
}

static void add_periods(lp_merger *merger, series_sum *sum,
                        const lp_series *series) {
  for (; !merger->overflowed && sum->head.period_bits < series->period_bits;
       sum->head.period_bits++) {
    merger->overflowed = !lp_double_periods(sum->periods);
  }
  int shift = sum->head.period_bits - series->period_bits;
  for (size_t index = 0; !merger->overflowed && index < series->period_count;
       index++) {
    const lp_period *period = &series->periods[index];
    lp_period *into = &sum->periods[(int64_t)period->period >> shift];
    merger->overflowed = !lp_add_period(into, period);
  }
}

static bool add_slow_span(lp_merger *merger, const lp_addend *addend,
                          series_sum *sum, lp_span span) {
  size_t count = sum->head.slowest_count + 1;
  sum->slowest[count - 1] = span;
  if (!lp_deserves_keeping(sum->slowest, count, count - 1)) {
    return true;
  }
  lp_span_part *parts =
      lp_arena_array(&merger->sum->arena, span.part_count, sizeof *parts);
  for (size_t index = 0; parts != NULL && index < span.part_count; index++) {
    parts[index] = renumber(addend, span.parts[index]);
  }
  sum->slowest[count - 1].parts = parts;
  for (size_t index = count; index-- > 0;) {
    if (!lp_deserves_keeping(sum->slowest, count, index)) {
      memmove(&sum->slowest[index], &sum->slowest[index + 1],
              (--count - index) * sizeof span);
    }
  }
  sum->head.slowest_count = count;
  return parts != NULL;
}

static int find_sum(lp_merger *merger, const lp_addend *addend,
                    const lp_series *series) {
  const char *name = series->name;
  if (merger->series.count >= LP_MAX_SPAN_NAMES &&
      lp_catalog_find(&merger->series, lp_text_of(name)) == LP_NONE) {
    name = LP_OTHER_SPANS;
  }
  int number = lp_catalog_add(&merger->series, lp_text_of(name));
  if (number == LP_NONE) {
    return LP_NONE;
  }
  lp_series *head =
      &((series_sum *)lp_catalog_row(&merger->series, number))->head;
  if (head->name == NULL) {
    head->name = lp_arena_string(&merger->sum->arena, name);
    head->origin =
        series->origin == LP_NONE ? LP_NONE : addend->sources[series->origin];
  }
  return head->name != NULL ? number : LP_NONE;
}

static bool add_series(lp_merger *merger, const lp_addend *addend,
                       const lp_series *series) {
  int number = find_sum(merger, addend, series);
  if (number == LP_NONE) {
    return false;
  }
  series_sum *sum = lp_catalog_row(&merger->series, number);
  lp_merger_sum(merger, &sum->head.unfinished, series->unfinished);
  add_periods(merger, sum, series);
  bool added = add_buckets(merger, sum, series);
  for (size_t index = 0; added && index < series->band_count; index++) {
    const lp_band *band = &series->bands[index];
    lp_merger_sum(merger, &sum->band_ns[band->band], band->duration_ns);
    added = add_parts(merger, addend, number, band);
  }
  for (size_t index = 0; added && index < series->slowest_count; index++) {
    added = add_slow_span(merger, addend, sum, series->slowest[index]);
  }
  return added;
}

bool lp_merge_spans(lp_merger *merger, const lp_addend *addend) {
  const lineprof_profile *profile = addend->profile;
  lp_band suspensions = {.parts = profile->suspensions,
                         .part_count = profile->suspension_count};
  bool added = add_parts(merger, addend, NO_SERIES, &suspensions);
  for (size_t index = 0; added && index < profile->series_count; index++) {
    added = add_series(merger, addend, &profile->series[index]);
  }
  return added;
}

/* ---- Finishing ---------------------------------------------------------- */

static int compare_owners(const void *left_part, const void *right_part) {
  const owned_part *left = left_part;
  const owned_part *right = right_part;
  int order = lp_compare(left->series, right->series);
  order = order ? order : lp_compare(left->band, right->band);
  order = order ? order : lp_compare(left->part.node, right->part.node);
  return order ? order : left->part.suspended - right->part.suspended;
}

static void list_buckets(const series_sum *sum, lp_bucket *buckets) {
  for (int bucket = 0; bucket < LP_BANDS * LP_BAND_BUCKETS; bucket++) {
    const int64_t *counts = sum->counts[bucket / LP_BAND_BUCKETS];
    if (counts != NULL && counts[bucket % LP_BAND_BUCKETS] != 0) {
      *buckets++ = (lp_bucket){bucket, counts[bucket % LP_BAND_BUCKETS]};
    }
  }
}

static bool finish_series(const series_sum *sum, lp_series *series,
                          lp_arena *arena) {
  *series = sum->head;
  size_t kept = series->slowest_count;
  if (!(series->buckets =
            lp_arena_array(arena, series->bucket_count, sizeof(lp_bucket))) ||
      !(series->bands = lp_arena_array(arena, LP_BANDS, sizeof(lp_band))) ||
      !(series->periods =
            lp_arena_array(arena, LP_PERIODS, sizeof(lp_period))) ||
      !(series->slowest = lp_arena_array(arena, kept, sizeof(lp_span)))) {
    return false;
  }
  list_buckets(sum, series->buckets);
  series->period_count = lp_pack_periods(sum->periods, series->periods);
  memcpy(series->slowest, sum->slowest, kept * sizeof(lp_span));
  qsort(series->slowest, kept, sizeof(lp_span), lp_compare_spans);
  return true;
}

/* Parts come in order, so each band's follow one another. */
static void place_part(lp_merger *merger, const owned_part *owned,
                       lp_span_part *part) {
  *part = owned->part;
  if (owned->series == NO_SERIES) {
    merger->sum->suspension_count++;
    return;
  }
  const series_sum *sum = lp_catalog_row(&merger->series, owned->series);
  lp_series *series = &merger->sum->series[owned->series];
  if (series->band_count == 0 ||
      series->bands[series->band_count - 1].band != owned->band) {
    series->bands[series->band_count++] =
        (lp_band){owned->band, sum->band_ns[owned->band], part, 0};
  }
  series->bands[series->band_count - 1].part_count++;
}

bool lp_merger_finish_spans(lp_merger *merger) {
  lineprof_profile *sum = merger->sum;
  size_t count = merger->parts.count;
  owned_part *owned = lp_catalog_copy(&merger->parts, &merger->parts.arena);
  sum->suspensions = lp_arena_array(&sum->arena, count, sizeof(lp_span_part));
  sum->series_count = merger->series.count;
  sum->series =
      lp_arena_array(&sum->arena, sum->series_count, sizeof(lp_series));
  bool finished = owned && sum->suspensions && sum->series;
  for (int index = 0; finished && index < (int)sum->series_count; index++) {
    finished = finish_series(lp_catalog_row(&merger->series, index),
                             &sum->series[index], &sum->arena);
  }
  if (finished) {
    qsort(owned, count, sizeof *owned, compare_owners);
  }
  for (size_t index = 0; finished && index < count; index++) {
    place_part(merger, &owned[index], &sum->suspensions[index]);
  }
  return finished;
}
