/* Every export reports a lack of memory or of disk, and leaks nothing. */
#include "../report/fixture.h"

#include "report/format.h"

/* cmocka fails a test that leaves one of its blocks behind. */
static void *fail_once(void *context, void *block, size_t size) {
  int *countdown = context;
  return size > 0 && --*countdown == 0 ? NULL : test_realloc(block, size);
}

/* One export holds nothing but spans. */
static example *make_example_with_spans(void) {
  static lp_span_part part = {.node = 0, .time_ns = 5};
  static lp_span span = {.duration_ns = 5, .parts = &part, .part_count = 1};
  static lp_bucket bucket = {.bucket = 5, .count = 1};
  static lp_series series = {.name = "frame",
                             .origin = LP_NONE,
                             .buckets = &bucket,
                             .bucket_count = 1,
                             .slowest = &span,
                             .slowest_count = 1};
  example *run = make_example();
  run->profile.series = &series;
  run->profile.series_count = 1;
  return run;
}

static void each_allocation_may_fail(void **state) {
  (void)state;
  FILE *out = tmpfile();
  example *run = make_example_with_spans();
  run->functions[TRIM].name = run->functions[GSUB].name = "f#1";
  int countdown = 0;
  run->profile.arena.allocator = (lineprof_allocator){fail_once, &countdown};
  for (const lp_format *format = lp_export_formats; format->name; format++) {
    lineprof_error error;
    int failing = 0;
    while (countdown = ++failing,
           !format->write(&run->profile, NULL, out, &error)) {
      assert_int_equal(error.status, LINEPROF_ERROR_MEMORY);
    }
    /* It first succeeded when no allocation was left to fail. */
    assert_true(failing > 1 && countdown > 0);
  }
  fclose(out);
}

static void a_full_disk_is_an_error(void **state) {
  (void)state;
  for (const lp_format *format = lp_export_formats; format->name; format++) {
    lineprof_error error;
    FILE *full = fopen("/dev/full", "w");
    assert_non_null(full);
    assert_false(
        format->write(&make_example_with_spans()->profile, NULL, full, &error));
    assert_has(error.message, "No space left");
    fclose(full);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation_may_fail),
                                     cmocka_unit_test(a_full_disk_is_an_error)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
