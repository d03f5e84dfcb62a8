/* Hits, calls and stacks that the recorder works out for a fast host. */
#include "fixture.h"

#include "record/frames.h"

#include <sys/mman.h>

static fixture test;
static lineprof_function *outer;
static lineprof_function *inner;

static int begin(void **state) {
  (void)state;
  fixture_start(&test, "",
                LINEPROF_MEASURES_COUNTS | LINEPROF_MEASURES_SAMPLES |
                    LINEPROF_MEASURES_COLLECTOR,
                NULL);
  outer = script(&test, "outer", 1, 4);
  inner = script(&test, "inner", 11, 13);
  return 0;
}

static int end(void **state) {
  (void)state;
  fixture_end(&test);
  return 0;
}

/* 1: i = 0   2: if not (i < n) goto 4   3: i++; goto 2   4: return */
static const lineprof_flow loop[] = {
    {.line = 1},
    {.line = 2},
    {.line = 2, .target = 6},
    {.line = 3},
    {.line = 3, .target = 2, .flags = LINEPROF_FLOW_ALWAYS_JUMPS},
    {.line = 4}};

static lineprof_counter *count_loop(void) {
  lineprof_counter *counters =
      lineprof_add_counters(test.recorder, outer, loop, 6);
  assert_non_null(counters);
  return counters;
}

static void run_loop(lineprof_counter *counters, uint64_t rounds) {
  const uint64_t fetches[] = {1, rounds + 1, rounds + 1, rounds, rounds, 1};
  for (int at = 1; at <= 6; at++) {
    counters[at].fetched += fetches[at - 1];
  }
  counters[3].taken++;
}

static void assert_hits(int64_t first, int64_t header, int64_t body,
                        int64_t last) {
  const lineprof_profile *profile = look(&test);
  assert_int_equal(line_figures(profile, 1).count, first);
  assert_int_equal(line_figures(profile, 2).count, header);
  assert_int_equal(line_figures(profile, 3).count, body);
  assert_int_equal(line_figures(profile, 4).count, last);
}

static void hits_follow_from_counters_at_each_snapshot(void **state) {
  (void)state;
  run_loop(count_loop(), 10);
  assert_hits(1, 11, 10, 1);
  assert_hits(1, 11, 10, 1);
  run_loop(count_loop(), 5);
  lineprof_clear_counts(test.recorder);
  assert_hits(2, 17, 15, 2);
}

static void an_error_in_mid_line_leaves_later_lines_unhit(void **state) {
  (void)state;
  lineprof_counter *counters = count_loop();
  counters[1].fetched = counters[2].fetched = 1;
  assert_hits(1, 1, 0, 0);
}

static void a_backward_jump_on_one_line_is_a_hit(void **state) {
  (void)state;
  const lineprof_flow flows[] = {{.line = 1, .flags = LINEPROF_FLOW_PROLOGUE},
                                 {.line = 1},
                                 {.line = 1, .target = 2},
                                 {.line = 1, .target = 99}};
  lineprof_counter *counters =
      lineprof_add_counters(test.recorder, outer, flows, 4);
  counters[1] = (lineprof_counter){.fetched = 1, .taken = 0};
  counters[2] = (lineprof_counter){.fetched = 7, .taken = 0};
  counters[3] = (lineprof_counter){.fetched = 7, .taken = 6};
  counters[4] = (lineprof_counter){.fetched = 1, .taken = 1};
  assert_hits(7, 0, 0, 0);
}

static void counters_of_one_call_add_up(void **state) {
  (void)state;
  for (int site = 0; site < 300; site++) {
    lineprof_call_counter *counter =
        lineprof_add_call_counter(test.recorder, outer, 2, inner);
    *counter = (lineprof_call_counter){3, 1};
    look(&test);
  }
  lp_edge edge = edge_figures(look(&test), 2, "inner");
  assert_int_equal(edge.calls, 900);
  assert_int_equal(edge.tail_calls, 300);
}

static void book(const void *position, int64_t time_ns) {
  lp_trace_book(test.recorder, &test.recorder->trace,
                (lineprof_sample){position, time_ns, 1});
}

static const lineprof_flow straight[] = {{.line = 11}, {.line = 12}};

static void a_position_picks_its_frame_and_line(void **state) {
  (void)state;
  const lineprof_counter *caller = count_loop();
  const lineprof_counter *callee =
      lineprof_add_counters(test.recorder, inner, straight, 2);
  lineprof_add_frame(test.recorder, (lineprof_frame){inner, 11, 1});
  lineprof_add_frame(test.recorder, (lineprof_frame){outer, 3, 4});
  lp_trace_finish(test.recorder);
  book(&callee[2], 1);
  book(&caller[2], 10);
  book(NULL, 100);
  const lineprof_profile *profile = look(&test);
  assert_figures(line_figures(profile, 12), 0, 1, 1);
  assert_figures(line_figures(profile, 2), 0, 10, 10);
  assert_figures(line_figures(profile, 11), 0, 100, 100);
  assert_figures(line_figures(profile, 3), 0, 0, 101);
}

static void a_returned_function_has_only_its_own_positions(void **state) {
  (void)state;
  const lineprof_counter *callee =
      lineprof_add_counters(test.recorder, inner, straight, 2);
  lineprof_add_frame(test.recorder, (lineprof_frame){.function = inner});
  lineprof_add_frame(test.recorder, (lineprof_frame){outer, 3, 4});
  lp_trace_finish(test.recorder);
  book(&callee[2], 1);
  book(NULL, 10);
  assert_figures(line_figures(look(&test), 3), 0, 10, 11);
}

static void a_copy_of_unmapped_memory_fails(void **state) {
  (void)state;
  char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char byte = 0;
  *page = 'x';
  assert_true(lineprof_copy_memory(&byte, page, 1));
  assert_int_equal(byte, 'x');
  munmap(page, 4096);
  assert_false(lineprof_copy_memory(&byte, page, 1));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(hits_follow_from_counters_at_each_snapshot),
      TEST(an_error_in_mid_line_leaves_later_lines_unhit),
      TEST(a_backward_jump_on_one_line_is_a_hit),
      TEST(counters_of_one_call_add_up),
      TEST(a_position_picks_its_frame_and_line),
      TEST(a_returned_function_has_only_its_own_positions),
      TEST(a_copy_of_unmapped_memory_fails)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
