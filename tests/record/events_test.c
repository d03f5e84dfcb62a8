/* The event functions, on small programs whose figures are worked out here. */
#include "fixture.h"

#include <string.h>

static fixture test;

static void begin(const char *settings) {
  fixture_start(&test, settings,
                LINEPROF_MEASURES_COUNTS | LINEPROF_MEASURES_RECURSION |
                    LINEPROF_MEASURES_ALLOCATIONS,
                NULL);
  lineprof_call(test.recorder, script(&test, "main", 1, 9));
}

static int end(void **state) {
  (void)state;
  fixture_end(&test);
  return 0;
}

static void call(lineprof_function *function) {
  lineprof_call(test.recorder, function);
}

static void leave(int64_t time_after) {
  lineprof_return(test.recorder);
  test.now += time_after;
}

static void the_rest_of_a_calling_line_is_its_own(void **state) {
  (void)state;
  begin("");
  run_line(&test, 1, 10);
  call(script(&test, "f", 11, 13));
  run_line(&test, 11, 100);
  run_line(&test, 12, 200);
  leave(5);
  run_line(&test, 2, 1);
  leave(7);
  const lineprof_profile *profile = look(&test);
  assert_figures(line_figures(profile, 1), 1, 15, 315);
  assert_figures(line_figures(profile, 12), 1, 200, 200);
  assert_figures(line_figures(profile, 13), 0, 0, 0);
  assert_figures(function_figures(profile, "f"), 1, 300, 300);
  assert_figures(function_figures(profile, "main"), 1, 16, 316);
  assert_figures(function_figures(profile, "(outside scripts)"), 0, 7, 7);
  assert_int_equal(profile->elapsed_ns, 323);
  assert_int_equal(profile->overhead_ns, 0);
}

static void a_native_function_keeps_its_callbacks_apart(void **state) {
  (void)state;
  begin("");
  run_line(&test, 1, 1);
  call(native(&test, "sort"));
  test.now += 20;
  call(script(&test, "compare", 1, 1));
  run_line(&test, 1, 300);
  leave(4000);
  leave(0);
  const lineprof_profile *profile = look(&test);
  /* The line is on the stack twice, and its time counts once. */
  assert_figures(line_figures(profile, 1), 2, 301, 4321);
  assert_figures(function_figures(profile, "sort"), 1, 4020, 4320);
  assert_int_equal(edge_figures(profile, 1, "sort").native_ns, 4020);
}

static void recursion_counts_time_once(void **state) {
  (void)state;
  begin("");
  run_line(&test, 1, 0);
  for (int depth = 0; depth < 3; depth++) {
    call(script(&test, "f", 11, 13));
    run_line(&test, 11, 10);
    run_line(&test, depth < 2 ? 12 : 13, 100);
  }
  lineprof_unwind(test.recorder, 1);
  const lineprof_profile *profile = look(&test);
  assert_figures(function_figures(profile, "f"), 3, 330, 330);
  assert_figures(line_figures(profile, 12), 2, 200, 320);
  assert_int_equal(edge_figures(profile, 12, "f").recursive_calls, 2);
  assert_int_equal(edge_figures(profile, 12, "f").entry_ns, 0);
}

static void a_tail_call_replaces_its_frame(void **state) {
  (void)state;
  begin("");
  run_line(&test, 1, 0);
  call(script(&test, "f", 11, 11));
  run_line(&test, 11, 10);
  lineprof_tail_call(test.recorder, script(&test, "g", 21, 21));
  run_line(&test, 21, 200);
  leave(3);
  const lineprof_profile *profile = look(&test);
  assert_figures(function_figures(profile, "f"), 1, 10, 10);
  assert_figures(function_figures(profile, "g"), 1, 200, 200);
  assert_figures(line_figures(profile, 1), 1, 3, 213);
  assert_int_equal(edge_figures(profile, 1, "g").tail_calls, 1);
}

static void start_peer(void (*go)(lineprof_recorder *, lineprof_stack *),
                       lineprof_stack *stack, const char *name, int line) {
  go(test.recorder, stack);
  call(script(&test, name, line, line + 1));
}

static void freeing_a_stack_that_waits_keeps_the_running_one(void **state) {
  (void)state;
  begin("");
  lineprof_stack *finished = lineprof_stack_new(test.recorder);
  run_line(&test, 1, 1);
  start_peer(lineprof_switch, finished, "first", 11);
  run_line(&test, 11, 20);
  start_peer(lineprof_switch, lineprof_stack_new(test.recorder), "second", 21);
  run_line(&test, 21, 300);
  lineprof_stack_free(test.recorder, finished);
  run_line(&test, 22, 4000);
  const lineprof_profile *profile = look(&test);
  assert_figures(line_figures(profile, 22), 1, 4000, 4000);
  assert_figures(line_figures(profile, 11), 1, 20, 320);
  assert_figures(line_figures(profile, 1), 1, 1, 4321);
}

static void a_peer_earns_nothing_for_the_one_before(void **state) {
  (void)state;
  begin("");
  lineprof_stack *finished = lineprof_stack_new(test.recorder);
  run_line(&test, 1, 1);
  start_peer(lineprof_transfer, finished, "first", 11);
  run_line(&test, 11, 20);
  start_peer(lineprof_transfer, lineprof_stack_new(test.recorder), "second",
             21);
  lineprof_stack_free(test.recorder, finished);
  run_line(&test, 21, 300);
  lineprof_transfer(test.recorder, NULL);
  test.now += 4000;
  const lineprof_profile *profile = look(&test);
  assert_figures(function_figures(profile, "first"), 1, 20, 20);
  assert_figures(line_figures(profile, 21), 1, 300, 300);
  assert_figures(line_figures(profile, 1), 1, 4001, 4001);
}

static void an_idle_host_earns_nothing_for_waiting_frames(void **state) {
  (void)state;
  begin("");
  run_line(&test, 1, 1);
  call(script(&test, "f", 11, 11));
  run_line(&test, 11, 20);
  lineprof_set_idle(test.recorder, true);
  test.now += 300;
  assert_figures(function_figures(look(&test), "(outside scripts)"), 0, 300,
                 300);
  test.now += 4000;
  lineprof_set_idle(test.recorder, false);
  test.now += 50000;
  const lineprof_profile *profile = look(&test);
  assert_figures(function_figures(profile, "(outside scripts)"), 0, 4300, 4300);
  assert_figures(line_figures(profile, 11), 1, 50020, 50020);
  assert_figures(line_figures(profile, 1), 1, 1, 50021);
  assert_int_equal(profile->elapsed_ns, 54321);
}

static void a_coroutine_earns_for_the_line_that_resumed_it(void **state) {
  (void)state;
  begin("");
  lineprof_stack *coroutine = lineprof_stack_new(test.recorder);
  run_line(&test, 1, 1);
  lineprof_switch(test.recorder, coroutine);
  call(script(&test, "body", 11, 12));
  run_line(&test, 11, 20);
  lineprof_switch(test.recorder, NULL);
  run_line(&test, 2, 300);
  run_line(&test, 3, 0);
  lineprof_switch(test.recorder, coroutine);
  test.now += 4000;
  lineprof_stack_free(test.recorder, coroutine);
  test.now += 50000;
  const lineprof_profile *profile = look(&test);
  assert_figures(function_figures(profile, "body"), 1, 4020, 4020);
  assert_figures(line_figures(profile, 1), 1, 1, 21);
  assert_figures(line_figures(profile, 3), 1, 50000, 54000);
}

static void deferred_time_goes_where_the_error_lands(void **state) {
  (void)state;
  begin("");
  run_line(&test, 1, 1);
  call(script(&test, "f", 11, 11));
  run_line(&test, 11, 500);
  lineprof_defer(test.recorder, true);
  lineprof_unwind(test.recorder, 1);
  lineprof_defer(test.recorder, false);
  assert_figures(line_figures(look(&test), 1), 1, 501, 501);
}

static void diverted_time_is_on_no_line(void **state) {
  (void)state;
  begin("");
  run_line(&test, 1, 500);
  lineprof_divert(test.recorder, LINEPROF_ROW_UNSEEN);
  test.now += 7;
  const lineprof_profile *profile = look(&test);
  assert_figures(line_figures(profile, 1), 1, 7, 7);
  assert_figures(function_figures(profile, "(hidden by another hook)"), 0, 500,
                 500);
}

static void a_pause_stops_the_clock_and_the_counts(void **state) {
  (void)state;
  begin("");
  run_line(&test, 1, 10);
  lineprof_pause(test.recorder);
  call(script(&test, "f", 11, 12));
  run_line(&test, 11, 9999);
  lineprof_resume(test.recorder);
  test.now += 200;
  const lineprof_profile *profile = look(&test);
  assert_figures(line_figures(profile, 11), 0, 200, 200);
  assert_figures(function_figures(profile, "f"), 0, 200, 200);
  assert_int_equal(profile->elapsed_ns, 210);
}

static void entering_counts_nothing(void **state) {
  (void)state;
  begin("");
  lineprof_enter(test.recorder, script(&test, "f", 11, 12), 12);
  test.now += 30;
  assert_figures(line_figures(look(&test), 12), 0, 30, 30);
  assert_int_equal(function_figures(test.profile, "f").count, 0);
}

static void stray_events_are_ignored(void **state) {
  (void)state;
  begin("");
  run_line(&test, 77, 5); /* a line that the function does not have */
  leave(0);
  leave(0);
  run_line(&test, 1, 6);
  const lineprof_profile *profile = look(&test);
  assert_figures(function_figures(profile, "main"), 1, 5, 5);
  assert_figures(line_figures(profile, 1), 0, 0, 0);
}

static void allocations_go_to_the_innermost_line(void **state) {
  (void)state;
  begin("");
  run_line(&test, 2, 0);
  lineprof_allocation(test.recorder, 100);
  call(native(&test, "rep"));
  lineprof_allocation(test.recorder, 20);
  lineprof_allocation(test.recorder, 0);
  const lp_site *site = &look(&test)->functions[0].sites[2];
  assert_int_equal(site->line, 2);
  assert_int_equal(site->bytes, 120);
  assert_int_equal(site->allocations, 2);
}

static void frames_past_the_depth_limit_share_a_row(void **state) {
  (void)state;
  begin("max_depth=3");
  for (int depth = 0; depth < 5; depth++) {
    call(script(&test, "f", 11, 11));
    run_line(&test, 11, 10);
  }
  for (int depth = 0; depth < 5; depth++) {
    leave(100);
  }
  const lineprof_profile *profile = look(&test);
  assert_true(profile->incomplete);
  assert_figures(function_figures(profile, "(overflow: deeper frames)"), 0, 230,
                 230);
  assert_figures(function_figures(profile, "f"), 2, 220, 450);
  assert_int_equal(function_figures(profile, "main").self_ns, 100);
}

static void lines_stay_exact_past_the_path_limit(void **state) {
  (void)state;
  begin("max_paths=2");
  for (int line = 1; line <= 4; line++) {
    run_line(&test, line, 0);
    call(script(&test, "f", 11, 11));
    run_line(&test, 11, 10);
    leave(0);
  }
  const lineprof_profile *profile = look(&test);
  assert_figures(line_figures(profile, 4), 1, 0, 10);
  assert_figures(function_figures(profile, "f"), 4, 40, 40);
  assert_int_equal(tree_total(profile, "(overflow: other call paths)"), 30);
  assert_non_null(strstr(profile->notes[0], "max_paths"));
}

static void code_past_the_source_limit_shares_a_row(void **state) {
  (void)state;
  begin("max_sources=1");
  assert_ptr_equal(
      lineprof_add_source(test.recorder, "/toy/a.toy", true, "text\n", 5),
      test.source);
  test.source =
      lineprof_add_source(test.recorder, "/toy/a.toy", true, "other", 5);
  assert_null(test.source);
  call(script(&test, "f", 11, 11));
  run_line(&test, 11, 10);
  assert_figures(function_figures(look(&test), "(overflow: other code)"), 1, 10,
                 10);
  assert_true(test.profile->incomplete);
}

static void unnamed_functions_get_their_place(void **state) {
  (void)state;
  begin("");
  lineprof_function_info info = {
      .source = test.source, .first_line = 20, .last_line = 30};
  call(lineprof_add_function(test.recorder, &info));
  run_line(&test, 25, 1);
  const lp_function *function = &look(&test)->functions[1];
  assert_string_equal(function->name, "a.toy:20");
  /* With no list of lines, only those that were reached hold code. */
  assert_int_equal(function->site_count, 2);
  assert_int_equal(function->sites[1].line, 25);
}

#define TEST(name) cmocka_unit_test_teardown(name, end)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(the_rest_of_a_calling_line_is_its_own),
      TEST(a_native_function_keeps_its_callbacks_apart),
      TEST(recursion_counts_time_once),
      TEST(a_tail_call_replaces_its_frame),
      TEST(a_coroutine_earns_for_the_line_that_resumed_it),
      TEST(freeing_a_stack_that_waits_keeps_the_running_one),
      TEST(a_peer_earns_nothing_for_the_one_before),
      TEST(an_idle_host_earns_nothing_for_waiting_frames),
      TEST(deferred_time_goes_where_the_error_lands),
      TEST(diverted_time_is_on_no_line),
      TEST(a_pause_stops_the_clock_and_the_counts),
      TEST(entering_counts_nothing),
      TEST(stray_events_are_ignored),
      TEST(allocations_go_to_the_innermost_line),
      TEST(frames_past_the_depth_limit_share_a_row),
      TEST(lines_stay_exact_past_the_path_limit),
      TEST(code_past_the_source_limit_shares_a_row),
      TEST(unnamed_functions_get_their_place)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
