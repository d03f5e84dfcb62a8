#include "record/series.h"

#include <stdlib.h>

/* A name is in bytes. The first period is about 65 microseconds. */
enum { LONGEST_NAME = 200, FIRST_PERIOD_BITS = 16 };

typedef struct lp_band_record {
  int64_t counts[LP_BAND_BUCKETS];
  int64_t sampled_ns;
  lp_ledger *ledger;
} lp_band_record;

/* ---- Names ------------------------------------------------------------- */

static lp_series_record *find_series(const lineprof_recorder *recorder,
                                     const char *name, size_t size) {
  lp_series_record *series = NULL;
  HASH_FIND(hh, recorder->spans.series, name, size, series);
  return series;
}

static lp_series_record *add_series(lineprof_recorder *recorder,
                                    const char *name, size_t size) {
  lp_series_record *series = lp_recorder_allocate(recorder, 1, sizeof *series);
  if (series == NULL ||
      !(series->name = lp_recorder_copy(recorder, name, size))) {
    return NULL;
  }
  series->period_bits = FIRST_PERIOD_BITS;
  HASH_ADD_KEYPTR(hh, recorder->spans.series, series->name, size, series);
  return series->hh.tbl != NULL ? series : NULL;
}

lp_series_record *lp_series_named(lineprof_recorder *recorder,
                                  const char *name) {
  name = name != NULL && *name != '\0' ? name : "(unnamed)";
  size_t size = strnlen(name, LONGEST_NAME);
  lp_series_record *series = find_series(recorder, name, size);
  if (series == NULL &&
      HASH_COUNT(recorder->spans.series) >= LP_MAX_SPAN_NAMES) {
    name = LP_OTHER_SPANS;
    size = strlen(name);
    series = find_series(recorder, name, size);
  }
  return series != NULL ? series : add_series(recorder, name, size);
}

/* With its folder, since many files are called init or main. */
static const char *end_of_path(const char *path) {
  const char *end = path + strlen(path);
  for (int slashes = 0; end > path && (slashes += end[-1] == '/') < 2;) {
    end--;
  }
  return end;
}

/* Two functions of one name must not pass for one whose time varies. */
static lp_series_record *name_after(lineprof_recorder *recorder,
                                    const lineprof_function *function) {
  char name[LONGEST_NAME + 1];
  if (function->source == NULL) {
    return lp_series_named(recorder, function->name);
  }
  snprintf(name, sizeof name, "%.100s (%.80s:%d)", function->name,
           end_of_path(function->source->value.name), function->first_line);
  return lp_series_named(recorder, name);
}

static bool are_namesakes(const lineprof_function *one,
                          const lineprof_function *other) {
  return other->is_span && other->source != NULL &&
         strcmp(one->name, other->name) == 0 &&
         (one->first_line != other->first_line ||
          strcmp(one->source->value.name, other->source->value.name) != 0);
}

/*
 * The place is left out unless it is needed. That goes by the functions that
 * are loaded, so that runs agree whichever of them each called.
 */
static const char *shown_name(const lineprof_recorder *recorder,
                              const lp_series_record *series) {
  const lineprof_function *function = series->function;
  if (function == NULL || function->source == NULL ||
      strcmp(series->name, LP_OTHER_SPANS) == 0 ||
      find_series(recorder, function->name, strlen(function->name)) != NULL) {
    return series->name;
  }
  const lineprof_function *other = recorder->functions;
  while (other != NULL && !are_namesakes(function, other)) {
    other = other->hh.next;
  }
  return other != NULL ? series->name : function->name;
}

lp_series_record *lp_series_of(lineprof_recorder *recorder,
                               lineprof_function *function) {
  if (function->series == NULL &&
      (function->series = name_after(recorder, function)) != NULL) {
    function->series->function = function;
    function->series->origin = function->source;
    function->series->has_sought_origin = true;
  }
  return function->series;
}

/* ---- Adding a span ----------------------------------------------------- */

static void add_to_period(lp_series_record *series, const lp_span *span) {
  for (; span->start_ns >> series->period_bits >= LP_PERIODS;
       series->period_bits++) {
    lp_double_periods(series->periods);
  }
  lp_add_period(&series->periods[span->start_ns >> series->period_bits],
                &(lp_period){0, 1, span->duration_ns, span->duration_ns});
}

static void drop_kept(lineprof_recorder *recorder, lp_series_record *series,
                      size_t index) {
  size_t later = --series->kept_count - index;
  lp_ledger_clear(recorder, &series->ledgers[index]);
  memmove(&series->kept[index], &series->kept[index + 1],
          later * sizeof(lp_span));
  memmove(&series->ledgers[index], &series->ledgers[index + 1],
          later * sizeof(lp_ledger *));
}

static bool is_kept(const lp_series_record *series, size_t first,
                    size_t index) {
  return lp_deserves_keeping(series->kept + first, series->kept_count - first,
                             index - first);
}

static void prune(lineprof_recorder *recorder, lp_series_record *series,
                  size_t first) {
  for (size_t index = series->kept_count; index-- > first;) {
    if (!is_kept(series, first, index)) {
      drop_kept(recorder, series, index);
    }
  }
}

static void keep_if_slow(lineprof_recorder *recorder, lp_series_record *series,
                         lp_span span, lp_ledger *ledger) {
  if (series->era != recorder->spans.era) {
    series->era = recorder->spans.era;
    prune(recorder, series, 0);
    series->earlier_count = series->kept_count;
  }
  size_t newest = series->kept_count++;
  series->kept[newest] = span;
  series->ledgers[newest] = ledger;
  if (is_kept(series, series->earlier_count, newest)) {
    prune(recorder, series, series->earlier_count);
  } else {
    drop_kept(recorder, series, newest);
  }
}

void lp_series_add(lineprof_recorder *recorder, lp_series_record *series,
                   lp_span span, lp_ledger *ledger) {
  int bucket = lp_bucket_of(span.duration_ns);
  lp_band_record **band = &series->bands[bucket / LP_BAND_BUCKETS];
  if (*band == NULL &&
      !(*band = lp_recorder_allocate(recorder, 1, sizeof **band))) {
    lp_ledger_clear(recorder, &ledger);
    return;
  }
  (*band)->counts[bucket % LP_BAND_BUCKETS]++;
  (*band)->sampled_ns += ledger != NULL ? span.duration_ns : 0;
  lp_ledger_add_all(recorder, &(*band)->ledger, ledger);
  add_to_period(series, &span);
  span.suspended_ns = lp_ledger_suspended(ledger);
  keep_if_slow(recorder, series, span, ledger);
}

static void reset_series(lineprof_recorder *recorder,
                         lp_series_record *series) {
  while (series->kept_count > 0) {
    drop_kept(recorder, series, 0);
  }
  for (int band = 0; band < LP_BANDS; band++) {
    if (series->bands[band] != NULL) {
      lp_ledger_clear(recorder, &series->bands[band]->ledger);
      *series->bands[band] = (lp_band_record){0};
    }
  }
  memset(series->periods, 0, sizeof series->periods);
  series->period_bits = FIRST_PERIOD_BITS;
  series->unfinished = 0;
  series->earlier_count = 0;
}

void lp_series_reset(lineprof_recorder *recorder) {
  for (lp_series_record *series = recorder->spans.series; series != NULL;
       series = series->hh.next) {
    reset_series(recorder, series);
  }
}

/* ---- Snapshots --------------------------------------------------------- */

void lp_series_mark(const lineprof_recorder *recorder) {
  lp_ledger_mark(recorder->spans.suspensions);
  for (const lp_series_record *series = recorder->spans.series; series != NULL;
       series = series->hh.next) {
    for (int band = 0; band < LP_BANDS; band++) {
      lp_ledger_mark(series->bands[band] ? series->bands[band]->ledger : NULL);
    }
    for (size_t index = 0; index < series->kept_count; index++) {
      lp_ledger_mark(series->ledgers[index]);
    }
  }
}

static bool copy_band(const lp_band_record *band, int number, lp_series *copy,
                      lp_arena *arena) {
  for (int bucket = 0; bucket < LP_BAND_BUCKETS; bucket++) {
    if (band->counts[bucket] > 0) {
      copy->buckets[copy->bucket_count++] =
          (lp_bucket){number * LP_BAND_BUCKETS + bucket, band->counts[bucket]};
    }
  }
  if (band->ledger == NULL) {
    return true;
  }
  lp_band *sum = &copy->bands[copy->band_count++];
  *sum = (lp_band){.band = number, .duration_ns = band->sampled_ns};
  return (sum->parts = lp_ledger_copy(band->ledger, arena, &sum->part_count));
}

static bool copy_bands(const lp_series_record *series, lp_series *copy,
                       lp_arena *arena) {
  size_t count = 0;
  for (int band = 0; band < LP_BANDS; band++) {
    count += series->bands[band] != NULL;
  }
  bool copied = (copy->bands = lp_arena_array(arena, count, sizeof(lp_band))) &&
                (copy->buckets = lp_arena_array(arena, count * LP_BAND_BUCKETS,
                                                sizeof(lp_bucket)));
  for (int band = 0; copied && band < LP_BANDS; band++) {
    copied = series->bands[band] == NULL ||
             copy_band(series->bands[band], band, copy, arena);
  }
  return copied;
}

static bool copy_kept(const lp_series_record *series, lp_series *copy,
                      lp_arena *arena) {
  copy->slowest_count = series->kept_count;
  copy->slowest = lp_arena_array(arena, series->kept_count, sizeof(lp_span));
  for (size_t index = 0; copy->slowest && index < series->kept_count; index++) {
    lp_span *span = &copy->slowest[index];
    *span = series->kept[index];
    if (!(span->parts = lp_ledger_copy(series->ledgers[index], arena,
                                       &span->part_count))) {
      return false;
    }
  }
  if (copy->slowest != NULL) {
    qsort(copy->slowest, copy->slowest_count, sizeof(lp_span),
          lp_compare_spans);
  }
  return copy->slowest != NULL;
}

static bool copy_series(const lineprof_recorder *recorder,
                        const lp_series_record *series, lp_series *copy,
                        lp_arena *arena) {
  *copy = (lp_series){
      .name = lp_arena_string(arena, shown_name(recorder, series)),
      .origin = series->origin != NULL ? series->origin->index : LP_NONE,
      .unfinished = series->unfinished,
      .period_bits = series->period_bits,
      .periods = lp_arena_array(arena, LP_PERIODS, sizeof(lp_period))};
  if (copy->name == NULL || copy->periods == NULL) {
    return false;
  }
  copy->period_count = lp_pack_periods(series->periods, copy->periods);
  return copy_bands(series, copy, arena) && copy_kept(series, copy, arena);
}

bool lp_series_copy(const lineprof_recorder *recorder,
                    lineprof_profile *profile) {
  lp_arena *arena = &profile->arena;
  const lp_series_record *series = recorder->spans.series;
  profile->series =
      lp_arena_array(arena, HASH_COUNT(series), sizeof(lp_series));
  profile->suspensions = lp_ledger_copy(recorder->spans.suspensions, arena,
                                        &profile->suspension_count);
  bool copied = profile->series != NULL && profile->suspensions != NULL;
  for (; copied && series != NULL; series = series->hh.next) {
    copied = copy_series(recorder, series,
                         &profile->series[profile->series_count++], arena);
  }
  return copied;
}
