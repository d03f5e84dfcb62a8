/* Threads that take turns in one VM, on a clock that the test moves. */
#include "fixture.h"

#define MS INT64_C(1000000)

static lineprof_stack *start_thread(fixture *test, const char *name, int line) {
  lineprof_stack *stack = lineprof_stack_new(test->recorder);
  lineprof_switch_thread(test->recorder, stack);
  lineprof_call(test->recorder, script(test, name, line, line + 1));
  return stack;
}

static void assert_totals(fixture *test, int64_t elapsed_ns) {
  assert_int_equal(look(test)->elapsed_ns, elapsed_ns);
  assert_int_equal(test->profile->overhead_ns, 0);
}

static void an_absent_thread_keeps_its_time(void **state) {
  (void)state;
  fixture test;
  fixture_start(&test, "", LINEPROF_MEASURES_COUNTS, NULL);
  lineprof_stack *sleeper = start_thread(&test, "sleeper", 1);
  run_line(&test, 1, 1 * MS);
  lineprof_call(test.recorder, native(&test, "sleep"));
  start_thread(&test, "first", 3);
  run_line(&test, 3, 10 * MS);
  start_thread(&test, "second", 5);
  run_line(&test, 5, 100 * MS);
  assert_totals(&test, (111 + 110 + 100) * MS);
  assert_figures(function_figures(test.profile, "sleep"), 1, 110 * MS,
                 110 * MS);
  assert_figures(line_figures(test.profile, 3), 1, 10 * MS, 110 * MS);
  assert_figures(function_figures(test.profile, "(waiting)"), 0, 100 * MS,
                 100 * MS);

  lineprof_pause(test.recorder);
  test.now += 5000 * MS;
  lineprof_resume(test.recorder);
  lineprof_switch_thread(test.recorder, sleeper);
  lineprof_return(test.recorder);
  run_line(&test, 2, 1000 * MS);
  assert_totals(&test, (1111 + 1110 + 1100) * MS);
  assert_figures(line_figures(test.profile, 1), 1, 1 * MS, 111 * MS);
  assert_figures(line_figures(test.profile, 5), 1, 100 * MS, 1100 * MS);
  fixture_end(&test);
}

static void a_thread_comes_back_to_its_coroutine(void **state) {
  (void)state;
  fixture test;
  fixture_start(&test, "", LINEPROF_MEASURES_COUNTS, NULL);
  lineprof_stack *resumer = start_thread(&test, "resumer", 1);
  run_line(&test, 1, 0);
  lineprof_switch(test.recorder, lineprof_stack_new(test.recorder));
  lineprof_call(test.recorder, script(&test, "coroutine", 3, 4));
  lineprof_stack *other = start_thread(&test, "other", 5);
  lineprof_switch_thread(test.recorder, resumer);
  lineprof_stack_free(test.recorder, other);
  run_line(&test, 4, 7 * MS);
  assert_totals(&test, 7 * MS);
  assert_figures(line_figures(test.profile, 4), 1, 7 * MS, 7 * MS);
  assert_figures(line_figures(test.profile, 1), 1, 0, 7 * MS);
  fixture_end(&test);
}

static void a_thread_that_has_ended_gains_nothing(void **state) {
  (void)state;
  fixture test;
  fixture_start(&test, "", LINEPROF_MEASURES_COUNTS, NULL);
  lineprof_stack *sleeper = start_thread(&test, "sleeper", 1);
  run_line(&test, 1, 0);
  lineprof_span span = lineprof_span_begin(test.recorder, "nap");
  lineprof_call(test.recorder, native(&test, "sleep"));
  start_thread(&test, "worker", 3);
  run_line(&test, 3, 10 * MS);
  lineprof_return(test.recorder);
  lineprof_set_idle(test.recorder, true);
  test.now += 90 * MS;
  lineprof_switch_thread(test.recorder, sleeper);
  lineprof_set_idle(test.recorder, false);
  lineprof_span_finish(test.recorder, span);
  assert_totals(&test, 110 * MS);
  assert_figures(line_figures(test.profile, 1), 1, 0, 100 * MS);
  const lp_span *nap = test.profile->series->slowest;
  assert_int_equal(nap->duration_ns, 100 * MS);
  assert_int_equal(nap->overhead_ns, 0);
  fixture_end(&test);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_absent_thread_keeps_its_time),
      cmocka_unit_test(a_thread_comes_back_to_its_coroutine),
      cmocka_unit_test(a_thread_that_has_ended_gains_nothing)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
