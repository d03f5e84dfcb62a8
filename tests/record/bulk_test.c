/* Counts and weighted stacks, as a host with its own counters hands them over.
 */
#include "fixture.h"

static fixture test;
static lineprof_function *outer;
static lineprof_function *inner;

static int begin(void **state) {
  (void)state;
  fixture_start(&test, "",
                LINEPROF_MEASURES_COUNTS | LINEPROF_MEASURES_SAMPLES |
                    LINEPROF_MEASURES_INSTRUCTIONS |
                    LINEPROF_MEASURES_COLLECTOR,
                NULL);
  outer = script(&test, "outer", 1, 3);
  inner = script(&test, "inner", 11, 13);
  return 0;
}

static int end(void **state) {
  (void)state;
  fixture_end(&test);
  return 0;
}

static void stacks_give_self_and_total(void **state) {
  (void)state;
  lineprof_frame stack[] = {{outer, 2, 0}, {inner, 12, 0}, {outer, 3, 0}};
  lineprof_add_stack(test.recorder, stack, 1, 100, 1);
  lineprof_add_stack(test.recorder, stack, 2, 200, 2);
  lineprof_add_stack(test.recorder, stack, 3, 700, 1);
  lineprof_add_stack(test.recorder, stack, 0, 1000, 1);
  test.now += 123456; /* a sampler's recorder reads no clock */
  const lineprof_profile *profile = look(&test);
  assert_figures(line_figures(profile, 2), 0, 100, 1000);
  assert_figures(function_figures(profile, "outer"), 0, 800, 1000);
  assert_figures(function_figures(profile, "inner"), 0, 200, 900);
  assert_int_equal(profile->elapsed_ns, 2000);
  assert_int_equal(profile->samples, 5);
  /* (100 * 100 + 2 * 100 * 100 + 700 * 700 + 1000 * 1000) / 2000 */
  assert_int_equal(profile->sample_ns, 760);
}

static void counts_can_be_handed_over_again(void **state) {
  (void)state;
  for (int64_t count = 5; count <= 10; count += 5) {
    lineprof_clear_counts(test.recorder);
    lineprof_add_hits(test.recorder, inner, 11, count);
    lineprof_add_hits(test.recorder, inner, 11, 1);
    lineprof_add_calls(test.recorder, outer, 2, inner, count, 2);
    lineprof_add_calls(test.recorder, NULL, 0, outer, 1, 0);
  }
  const lineprof_profile *profile = look(&test);
  assert_int_equal(line_figures(profile, 11).count, 11);
  assert_int_equal(edge_figures(profile, 2, "inner").calls, 10);
  assert_int_equal(edge_figures(profile, 2, "inner").tail_calls, 2);
  assert_int_equal(edge_figures(profile, 0, "outer").caller, LP_NONE);
}

static void collection_goes_to_the_line_that_set_it_off(void **state) {
  (void)state;
  lineprof_frame stack[] = {
      {outer, 2, 0},
      {native(&test, "rep"), 0, 0},
      {lineprof_row_function(test.recorder, LINEPROF_ROW_COLLECTOR), 0, 0}};
  lineprof_add_stack(test.recorder, stack, 3, 40, 1);
  const lineprof_profile *profile = look(&test);
  assert_figures(function_figures(profile, "(garbage collection)"), 0, 40, 40);
  assert_int_equal(profile->functions[1].sites[2].collector_ns, 40);
}

static void instructions_keep_their_counts_and_times(void **state) {
  (void)state;
  const lineprof_instruction code[] = {
      {"PUSH", "1", 11}, {"ADD", NULL, 12}, {"PUSH", "2", 12}};
  for (size_t index = 0; index < 3; index++) {
    lineprof_add_instruction(test.recorder, inner, &code[index]);
  }
  lineprof_set_executions(inner, 2, 9);
  lineprof_set_executions(inner, 4, 9); /* it has no fourth */
  lineprof_add_stack(test.recorder, &(lineprof_frame){inner, 12, 3}, 1, 50, 1);
  const lineprof_profile *profile = look(&test);
  const lp_instruction *copy = profile->functions[1].instructions;
  assert_int_equal(profile->functions[1].instruction_count, 3);
  assert_int_equal(profile->opcode_count, 2);
  assert_string_equal(profile->opcodes[copy[2].opcode], "PUSH");
  assert_string_equal(copy[2].operands, "2");
  assert_int_equal(copy[1].count, 9);
  assert_int_equal(copy[2].self_ns, 50);
}

static void branching_recursion_adds_no_paths(void **state) {
  (void)state;
  enum { DEPTH = 12 };
  lineprof_frame stack[DEPTH];
  for (int turns = 0; turns < 1 << DEPTH; turns++) {
    for (int depth = 0; depth < DEPTH; depth++) {
      int line = (depth % 2 ? 11 : 1) + (turns >> depth & 1);
      stack[depth] = (lineprof_frame){depth % 2 ? inner : outer, line, 0};
    }
    lineprof_add_stack(test.recorder, stack, DEPTH, 1, 1);
  }
  /* Two lines of the one function, each above two lines of the other. */
  assert_int_equal(look(&test)->node_count, 2 + 2 * 2);
  assert_int_equal(tree_total(test.profile, "inner"), 1 << DEPTH);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(stacks_give_self_and_total), TEST(counts_can_be_handed_over_again),
      TEST(collection_goes_to_the_line_that_set_it_off),
      TEST(instructions_keep_their_counts_and_times),
      TEST(branching_recursion_adds_no_paths)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
