/*
 * A simulated VM whose hooks cost known amounts on the test's clock. The
 * recorder is told none of them, and must still find the program's own time.
 */
#include "fixture.h"

#include <string.h>

enum { STEP = 2, NATIVE = 10 };

static fixture test;
static int64_t slowness; /* multiplies what the hooks cost */
static bool has_steps;

/* With no recorder, each of these runs unhooked. */
static void line(lineprof_recorder *recorder, int number, int steps) {
  if (recorder != NULL) {
    test.now += 30 * slowness;
    lineprof_line(recorder, number);
    test.now += has_steps ? 5 * slowness * steps : 0;
    lineprof_steps(recorder, has_steps ? (unsigned)steps : 0);
  }
  test.now += (int64_t)STEP * steps;
}

static void detour(lineprof_recorder *recorder, int length) {
  if (recorder != NULL) {
    test.now += 3 * slowness * length;
    lineprof_detour(recorder, (unsigned)length);
  }
}

static void call(lineprof_recorder *recorder, lineprof_function *function) {
  if (recorder != NULL) {
    test.now += 40 * slowness;
    lineprof_call(recorder, function);
  }
}

static void leave(lineprof_recorder *recorder) {
  if (recorder != NULL) {
    test.now += 20 * slowness;
    lineprof_return(recorder);
  }
}

static lineprof_function *function_in(lineprof_recorder *recorder, int first) {
  if (recorder == NULL) {
    return NULL;
  }
  lineprof_function_info info = {
      .source = lineprof_add_source(recorder, "probes", false, NULL, 0),
      .first_line = first,
      .last_line = first + 5};
  return first ? lineprof_add_function(recorder, &info)
               : lineprof_add_native(recorder, 1, "native");
}

static bool run_probe(void *context, lineprof_probe probe, int rounds,
                      lineprof_recorder *target) {
  (void)context;
  call(target, function_in(target, 1));
  for (int round = 0; round < rounds; round++) {
    line(target, 1, probe == LINEPROF_PROBE_STEPS ? 10 : 1);
    if (probe != LINEPROF_PROBE_STEPS) {
      detour(target, probe == LINEPROF_PROBE_DETOURS ? 9 : 2);
    }
    if (probe == LINEPROF_PROBE_CALLS) {
      call(target, function_in(target, 11));
      line(target, 11, 1);
      leave(target);
    } else if (probe == LINEPROF_PROBE_NATIVE_CALLS) {
      call(target, function_in(target, 0));
      test.now += NATIVE;
      leave(target);
    }
  }
  leave(target);
  return true;
}

static void assert_near(int64_t actual, int64_t expected) {
  assert_in_range(actual, expected * 9 / 10, expected * 11 / 10);
}

static int begin(void **state) {
  (void)state;
  slowness = 1;
  has_steps = true;
  fixture_start(&test, "", LINEPROF_MEASURES_COUNTS, NULL);
  lineprof_calibrate(test.recorder, run_probe, NULL);
  call(test.recorder, script(&test, "main", 1, 9));
  return 0;
}

static int end(void **state) {
  (void)state;
  fixture_end(&test);
  return 0;
}

static void run_rounds(int rounds) {
  lineprof_function *helper = script(&test, "helper", 21, 21);
  for (int round = 0; round < rounds; round++) {
    line(test.recorder, 1, 3);
    detour(test.recorder, 40);
    line(test.recorder, 2, 30);
    call(test.recorder, helper);
    line(test.recorder, 21, 10);
    leave(test.recorder);
  }
}

static void the_cost_of_hooks_becomes_overhead(void **state) {
  (void)state;
  enum { ROUNDS = 50000 };
  run_rounds(ROUNDS);
  const lineprof_profile *profile = look(&test);
  assert_near(line_figures(profile, 1).self_ns, (int64_t)ROUNDS * 3 * STEP);
  assert_near(line_figures(profile, 2).total_ns, (int64_t)ROUNDS * 40 * STEP);
  assert_near(line_figures(profile, 21).self_ns, (int64_t)ROUNDS * 10 * STEP);
  assert_int_equal(line_figures(profile, 21).count, ROUNDS);
  assert_int_equal(profile->elapsed_ns, test.now - 1000);
}

static void a_change_of_speed_is_followed(void **state) {
  (void)state;
  enum { ROUNDS = 100000 };
  slowness = 2;
  run_rounds(ROUNDS);
  int64_t before = line_figures(look(&test), 2).total_ns;
  run_rounds(ROUNDS);
  assert_near(line_figures(look(&test), 2).total_ns - before,
              (int64_t)ROUNDS * 40 * STEP);
}

static void a_rare_slow_run_stays_on_its_line(void **state) {
  (void)state;
  enum { ROUNDS = 3001, PAUSES = 7, PAUSE = 1000000 };
  for (int pause = 0; pause < PAUSES; pause++) {
    run_rounds(ROUNDS);
    line(test.recorder, 1, 3);
    lineprof_allocation(test.recorder, 0);
    test.now += PAUSE;
  }
  assert_near(line_figures(look(&test), 1).self_ns, (int64_t)PAUSES * PAUSE);
}

/* A line costs 30 in the probes and takes 2. Here it costs only 26. */
static void a_line_that_is_cheap_to_report_keeps_its_time(void **state) {
  enum { ROUNDS = 10000 };
  end(state);
  has_steps = false;
  fixture_start(&test, "", LINEPROF_MEASURES_COUNTS, NULL);
  lineprof_calibrate(test.recorder, run_probe, NULL);
  call(test.recorder, script(&test, "main", 1, 9));
  for (int round = 0; round < ROUNDS; round++) {
    test.now += 26 + STEP;
    lineprof_line(test.recorder, 1);
  }
  assert_in_range(line_figures(look(&test), 1).self_ns, ROUNDS * STEP / 2,
                  ROUNDS * STEP);
}

static bool has_note(const lineprof_profile *profile, const char *part) {
  return profile->note_count == 1 && strstr(profile->notes[0], part) != NULL;
}

static bool refuse_probe(void *context, lineprof_probe probe, int rounds,
                         lineprof_recorder *target) {
  (void)context, (void)probe, (void)rounds, (void)target;
  return false;
}

static void probes_that_never_ran_are_noted(void **state) {
  (void)state;
  assert_int_equal(look(&test)->note_count, 0);
  lineprof_calibrate(test.recorder, refuse_probe, NULL);
  assert_true(has_note(look(&test), "could not be measured"));
}

/* On the CPU's clock, where other processes add nothing. */
static void start_on_the_real_clock(void) {
  lineprof_options *options = lineprof_options_new(NULL);
  assert_true(lineprof_options_parse(options, "clock=cpu", NULL));
  test = (fixture){
      .recorder = lineprof_recorder_new(&(lineprof_engine){0}, options, NULL)};
  lineprof_options_free(options);
  test.source = lineprof_add_source(test.recorder, "a", false, NULL, 0);
}

/* This program does nothing but report events, so ideally all is overhead. */
static void without_probes_the_recorder_takes_its_own_cost_out(void **state) {
  (void)state;
  enum { ROUNDS = 200000 };
  start_on_the_real_clock();
  lineprof_function *helper = script(&test, "helper", 21, 21);
  lineprof_call(test.recorder, script(&test, "main", 1, 2));
  for (int round = 0; round < ROUNDS; round++) {
    lineprof_line(test.recorder, 1);
    lineprof_line(test.recorder, 2);
    lineprof_call(test.recorder, helper);
    lineprof_line(test.recorder, 21);
    lineprof_return(test.recorder);
  }
  const lineprof_profile *profile = look(&test);
  assert_int_equal(line_figures(profile, 21).count, ROUNDS);
  assert_int_equal(profile->source_count, 1);
  assert_in_range(profile->overhead_ns, profile->elapsed_ns / 3,
                  profile->elapsed_ns);
  assert_true(has_note(profile, "but not what the interpreter spends"));
}

static void an_injected_clock_is_not_calibrated_unasked(void **state) {
  (void)state;
  fixture_start(&test, "", LINEPROF_MEASURES_COUNTS, NULL);
  lineprof_call(test.recorder, script(&test, "main", 1, 1));
  run_line(&test, 1, 3);
  run_line(&test, 1, 4);
  assert_figures(line_figures(look(&test), 1), 2, 7, 7);
  assert_int_equal(test.profile->note_count, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(the_cost_of_hooks_becomes_overhead),
      TEST(a_change_of_speed_is_followed),
      TEST(a_rare_slow_run_stays_on_its_line),
      TEST(a_line_that_is_cheap_to_report_keeps_its_time),
      TEST(probes_that_never_ran_are_noted),
      cmocka_unit_test_teardown(
          without_probes_the_recorder_takes_its_own_cost_out, end),
      cmocka_unit_test_teardown(an_injected_clock_is_not_calibrated_unasked,
                                end)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
