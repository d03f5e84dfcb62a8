/* Spans on a clock that the test moves, so that every figure is exact. */
#include "fixture.h"

#include "profile/decode.h"
#include "profile/subtract.h"
#include "record/series.h"

#include <stdlib.h>
#include <string.h>

#define MS INT64_C(1000000)

enum { EVENTS = LINEPROF_MEASURES_COUNTS };

static const lp_series *only_series(fixture *test) {
  const lineprof_profile *profile = look(test);
  assert_true(lp_profile_validate(profile, NULL));
  assert_int_equal(profile->series_count, 1);
  return profile->series;
}

static int64_t time_on(const fixture *test, const lp_span *span, int line,
                       bool suspended) {
  int64_t time_ns = 0;
  for (size_t index = 0; index < span->part_count; index++) {
    const lp_span_part *part = &span->parts[index];
    if (part->node != LP_NONE && part->suspended == suspended &&
        test->profile->nodes[part->node].line == line) {
      time_ns += part->time_ns;
    }
  }
  return time_ns;
}

static void run_span(fixture *test, int line, int64_t time_ns) {
  lineprof_span span = lineprof_span_begin(test->recorder, "frame");
  run_line(test, line, time_ns);
  lineprof_span_finish(test->recorder, span);
}

static int compare_times(const void *left, const void *right) {
  int64_t one = *(const int64_t *)left;
  int64_t other = *(const int64_t *)right;
  return (one > other) - (one < other);
}

static void percentiles_match_a_sorted_list(void **state) {
  (void)state;
  static const size_t counts[] = {1, 2, 9, 100, 101, 5000};
  static int64_t durations[5000];
  uint64_t random = 7;
  for (size_t round = 0; round < sizeof counts / sizeof *counts; round++) {
    size_t count = counts[round];
    fixture test;
    fixture_start(&test, "", EVENTS, NULL);
    lineprof_call(test.recorder, script(&test, "main", 1, 3));
    for (size_t index = 0; index < count; index++) {
      random = random * UINT64_C(6364136223846793005) + 1;
      durations[index] = (int64_t)(random >> 30 >> (random >> 20) % 34);
      run_span(&test, 1, durations[index]);
    }
    qsort(durations, count, sizeof *durations, compare_times);
    const lp_series *series = only_series(&test);
    assert_int_equal(lp_count_spans(series), count);
    for (int percent = 1; percent <= 100; percent++) {
      size_t rank = (count * (size_t)percent + 99) / 100;
      int64_t truth = durations[rank - 1];
      int64_t margin = count - rank < LP_SLOWEST ? 0 : truth / 125;
      assert_in_range(lp_percentile(series, percent), truth - margin,
                      truth + margin);
    }
    fixture_end(&test);
  }
}

static void a_coroutine_gets_its_own_lines_and_waits(void **state) {
  (void)state;
  fixture test;
  fixture_start(&test, "", EVENTS, NULL);
  lineprof_stack *coroutine = lineprof_stack_new(test.recorder);
  lineprof_call(test.recorder, script(&test, "main", 1, 3));
  run_line(&test, 1, 1 * MS);
  lineprof_switch(test.recorder, coroutine);
  lineprof_call(test.recorder, script(&test, "serve", 10, 12));
  lineprof_span span = lineprof_span_begin(test.recorder, "request");
  run_line(&test, 10, 2 * MS);
  for (int line = 11; line <= 12; line++) {
    run_line(&test, line, 0);
    lineprof_switch(test.recorder, NULL);
    run_line(&test, 2, line * MS);
    lineprof_switch(test.recorder, coroutine);
  }
  lineprof_span_finish(test.recorder, span);

  const lp_span *slowest = only_series(&test)->slowest;
  assert_int_equal(slowest->start_ns, 1 * MS);
  assert_int_equal(slowest->duration_ns, 25 * MS);
  assert_int_equal(slowest->suspended_ns, 23 * MS);
  assert_int_equal(time_on(&test, slowest, 10, false), 2 * MS);
  assert_int_equal(time_on(&test, slowest, 11, true), 11 * MS);
  assert_int_equal(time_on(&test, slowest, 12, true), 12 * MS);
  assert_figures(line_figures(test.profile, 11), 1, 0, 0);
  fixture_end(&test);
}

static void sample(fixture *test, lineprof_function *function, int line,
                   int64_t time_ns) {
  lineprof_add_stack(test->recorder, &(lineprof_frame){function, line, 0}, 1,
                     time_ns, 1);
}

static void a_sample_brings_no_time_from_before_the_span(void **state) {
  (void)state;
  fixture test;
  fixture_start(&test, "", LINEPROF_MEASURES_SAMPLES, NULL);
  lineprof_function *main = script(&test, "main", 1, 3);
  test.now += 90 * MS;
  lineprof_span span = lineprof_span_begin(test.recorder, "frame");
  test.now += 10 * MS;
  sample(&test, main, 1, 100 * MS);
  test.now += 30 * MS;
  sample(&test, main, 2, 30 * MS);
  lineprof_span_finish(test.recorder, span);
  const lp_span *slowest = only_series(&test)->slowest;
  assert_int_equal(time_on(&test, slowest, 1, false), 10 * MS);
  assert_int_equal(time_on(&test, slowest, 2, false), 30 * MS);
  fixture_end(&test);
}

static void a_long_gap_in_the_samples_is_not_put_on_a_line(void **state) {
  (void)state;
  fixture test;
  fixture_start(&test, "", LINEPROF_MEASURES_SAMPLES, NULL);
  lineprof_span span = lineprof_span_begin(test.recorder, "frame");
  test.now += 2 * MS;
  sample(&test, script(&test, "main", 1, 3), 1, 2 * MS);
  test.now += 40 * MS;
  lineprof_span_finish(test.recorder, span);
  const lp_span *slowest = only_series(&test)->slowest;
  assert_int_equal(slowest->duration_ns, 42 * MS);
  assert_int_equal(time_on(&test, slowest, 1, false), 2 * MS);
  fixture_end(&test);
}

static void an_interval_has_only_its_own_spans(void **state) {
  (void)state;
  fixture test;
  fixture_start(&test, "", EVENTS, NULL);
  lineprof_call(test.recorder, script(&test, "main", 1, 3));
  for (int count = 0; count < 30; count++) {
    run_span(&test, 1, 100 * MS);
  }
  lineprof_profile *earlier = lineprof_recorder_snapshot(test.recorder, NULL);
  lp_series_next_era(test.recorder);
  for (int count = 1; count <= 20; count++) {
    run_span(&test, 2, count * MS);
  }
  look(&test);
  assert_true(lp_profile_subtract(test.profile, earlier, NULL));
  assert_true(lp_profile_validate(test.profile, NULL));
  const lp_series *series = test.profile->series;
  assert_int_equal(lp_count_spans(series), 20);
  assert_int_equal(lp_percentile(series, 90), 18 * MS);
  assert_int_equal(time_on(&test, series->slowest, 2, false), 20 * MS);
  int64_t total_ns = 0;
  for (size_t index = 0; index < series->period_count; index++) {
    total_ns += series->periods[index].total_ns;
    assert_true(series->periods[index].max_ns <= 20 * MS);
  }
  assert_int_equal(total_ns, 210 * MS);
  lineprof_profile_free(earlier);
  fixture_end(&test);
}

typedef struct meter {
  long blocks;
  long failures_from; /* the number of the first allocation that fails, or 0 */
  long calls;
} meter;

static void *metered(void *context, void *block, size_t size) {
  meter *self = context;
  if (size == 0) {
    self->blocks -= block != NULL;
    free(block);
    return NULL;
  }
  if (++self->calls == self->failures_from) {
    return NULL;
  }
  self->blocks += block == NULL;
  return realloc(block, size);
}

static void memory_stays_flat(void **state) {
  (void)state;
  meter used = {0};
  fixture test;
  fixture_start(&test, "", EVENTS, &(lineprof_allocator){metered, &used});
  lineprof_call(test.recorder, script(&test, "main", 1, 3));
  long early = 0;
  for (int count = 0; count < 200000; count++) {
    run_span(&test, 1 + count % 3, 3 * MS + count);
    early = count == 1000 ? used.blocks : early;
  }
  assert_int_equal(used.blocks, early);
  fixture_end(&test);
  assert_int_equal(used.blocks, 0);
}

static void any_allocation_may_fail(void **state) {
  (void)state;
  meter used = {0};
  for (long failure = 1; failure == 1 || failure <= used.calls + 1; failure++) {
    fixture test;
    used = (meter){.failures_from = failure};
    fixture_start(&test, "span=step", EVENTS,
                  &(lineprof_allocator){metered, &used});
    for (int round = 0; test.recorder != NULL && round < 3; round++) {
      lineprof_call(test.recorder, script(&test, "step", 1, 3));
      run_span(&test, 1 + round, MS);
      lineprof_return(test.recorder);
    }
    test.profile =
        test.recorder ? lineprof_recorder_snapshot(test.recorder, NULL) : NULL;
    used.failures_from = 0;
    assert_true(!test.profile || lp_profile_validate(test.profile, NULL));
    fixture_end(&test);
    assert_int_equal(used.blocks, 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(percentiles_match_a_sorted_list),
      cmocka_unit_test(a_coroutine_gets_its_own_lines_and_waits),
      cmocka_unit_test(a_sample_brings_no_time_from_before_the_span),
      cmocka_unit_test(a_long_gap_in_the_samples_is_not_put_on_a_line),
      cmocka_unit_test(an_interval_has_only_its_own_spans),
      cmocka_unit_test(memory_stays_flat),
      cmocka_unit_test(any_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
