/* Every export reports a lack of memory or of disk, and leaks nothing. */
#include "../report/fixture.h"

#include "report/format.h"

/* cmocka fails a test that leaves one of its blocks behind. */
static void *fail_once(void *context, void *block, size_t size) {
  int *countdown = context;
  return size > 0 && --*countdown == 0 ? NULL : test_realloc(block, size);
}

static void each_allocation_may_fail(void **state) {
  (void)state;
  FILE *out = tmpfile();
  example *run = make_example();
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
    assert_false(format->write(&make_example()->profile, NULL, full, &error));
    assert_has(error.message, "No space left");
    fclose(full);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation_may_fail),
                                     cmocka_unit_test(a_full_disk_is_an_error)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
