/* Merging, on profiles that no real run would make on demand. */
#include "compare/merge.h"

#include "compare/losses.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { ROOMY = 1000, LINE_NS = 100, NATIVE_NS = 10 };

/* A line calls a native function, which calls another of the same name. */
typedef struct run {
  lineprof_profile profile;
  const char *note;
  const char *opcode;
  lp_source source;
  lp_function functions[3];
  lp_site sites[4];
  lp_instruction instruction;
  lp_edge edges[3];
  lp_node nodes[3];
} run;

static void make_run(run *made, int line) {
  const int64_t both = 2 * (int64_t)NATIVE_NS;
  *made =
      (run){.profile = {.command = "vm app",
                        .runtime = "vm",
                        .engine = "fake",
                        .clock = "wall",
                        .measures = LINEPROF_MEASURES_COUNTS,
                        .runs = 1,
                        .elapsed_ns = LINE_NS + both,
                        .notes = &made->note,
                        .note_count = 1,
                        .opcodes = &made->opcode,
                        .opcode_count = 1,
                        .sources = &made->source,
                        .source_count = 1,
                        .functions = made->functions,
                        .function_count = 3,
                        .edges = made->edges,
                        .edge_count = 3,
                        .nodes = made->nodes,
                        .node_count = 3},
            .note = "A note.",
            .opcode = "GO",
            .source = {"/app", true, "text", 4},
            .functions = {{"main", LP_FUNCTION_SCRIPT, 0, 0, 0, 7, made->sites,
                           2, &made->instruction, .instruction_count = 1},
                          {"?", LP_FUNCTION_NATIVE, LP_NONE,
                           .sites = &made->sites[2], .site_count = 1},
                          {"?", LP_FUNCTION_NATIVE, LP_NONE,
                           .sites = &made->sites[3], .site_count = 1}},
            .sites = {{0},
                      {.line = line, .hits = 1, .self_ns = LINE_NS},
                      {.self_ns = NATIVE_NS},
                      {.self_ns = NATIVE_NS}},
            .instruction = {1, 0, "", 5, 0},
            .edges = {{LP_NONE, 0, 0, 1, .entry_ns = LINE_NS + both},
                      {0, line, 1, 1, 0, 0, both, both, NATIVE_NS},
                      {1, 0, 2, 1, 0, 0, NATIVE_NS, NATIVE_NS, NATIVE_NS}},
            .nodes = {{LP_NONE, 0, line, false, LINE_NS},
                      {0, 1, 0, false, NATIVE_NS},
                      {1, 2, 0, false, NATIVE_NS}}};
}

/* Finishing validates the sum as the reader would. */
static lineprof_profile *add_up(const run *runs, int count, size_t max_nodes,
                                lineprof_error *error) {
  lp_merger *merger = lp_merger_new(max_nodes);
  bool added = true;
  for (int index = 0; added && index < count; index++) {
    added = lp_merger_add(merger, &runs[index].profile, "run", error);
  }
  lineprof_profile *sum = added ? lp_merger_finish(merger, error) : NULL;
  lp_merger_free(merger);
  return sum;
}

static run pair[2];

static int make_pair(void **state) {
  (void)state;
  make_run(&pair[0], 5);
  make_run(&pair[1], 3);
  return 0;
}

static lineprof_profile *sum_of_pair(void) {
  lineprof_profile *sum = add_up(pair, 2, ROOMY, NULL);
  assert_non_null(sum);
  return sum;
}

static void check_refusal(const char *reason) {
  lineprof_error error = {0};
  assert_null(add_up(pair, 2, ROOMY, &error));
  assert_non_null(strstr(error.message, reason));
}

static void lines_are_united_and_namesakes_kept_apart(void **state) {
  (void)state;
  lineprof_profile *sum = sum_of_pair();
  assert_int_equal(sum->function_count, 3);
  assert_int_equal(sum->functions[0].site_count, 3);
  assert_int_equal(sum->functions[0].sites[1].line, 3);
  assert_int_equal(sum->functions[0].instructions[0].count, 10);
  assert_int_equal(sum->functions[2].sites[0].self_ns, 2 * NATIVE_NS);
  assert_int_equal(sum->note_count, 1);
  assert_false(sum->incomplete);
  lineprof_profile_free(sum);
}

static void each_figure_of_the_run_combines_in_its_own_way(void **state) {
  (void)state;
  lineprof_profile *first = &pair[0].profile;
  lineprof_profile *second = &pair[1].profile;
  /* The second run becomes three times as long as the first. */
  pair[1].sites[1].self_ns = pair[1].nodes[0].self_ns += 240;
  second->elapsed_ns += 240 + 1000;
  second->overhead_ns = 1000;
  first->sample_ns = 40;
  second->sample_ns = 8;
  first->peak_bytes = 900;
  second->peak_bytes = 500;
  first->growth_bytes = -30;
  second->growth_bytes = 10;
  second->runs = 4;
  second->command = "vm other";
  second->incomplete = true;
  lineprof_profile *sum = sum_of_pair();
  assert_int_equal(sum->sample_ns, (40 + 3 * 8) / 4);
  assert_int_equal(sum->peak_bytes, 900);
  assert_int_equal(sum->growth_bytes, -20);
  assert_int_equal(sum->runs, 5);
  assert_string_equal(sum->command, "vm app # and other commands");
  assert_non_null(lp_why_counts_are_missing(sum));
  lineprof_profile_free(sum);
}

static void versions_without_text_are_kept_apart(void **state) {
  (void)state;
  pair[0].source.text = pair[1].source.text = NULL;
  for (size_t versions = 1; versions <= 2; versions++) {
    lineprof_profile *sum = sum_of_pair();
    assert_int_equal(sum->source_count, versions);
    lineprof_profile_free(sum);
    pair[1].functions[0].identity++;
  }
}

static void the_tree_is_bounded_and_loses_no_time(void **state) {
  (void)state;
  enum { RUNS = 50, MAX_NODES = 7 };
  static run runs[RUNS];
  for (int index = 0; index < RUNS; index++) {
    make_run(&runs[index], index + 1);
  }
  lineprof_profile *sum = add_up(runs, RUNS, MAX_NODES, NULL);
  assert_non_null(sum);
  /* Past the limit: a root, the 47 lines still to come, and the two natives. */
  assert_int_equal(sum->node_count, MAX_NODES + 1 + 47 + 2);
  assert_string_equal(sum->functions[3].name, LP_OTHER_PATHS);
  assert_int_equal(sum->functions[1].sites[0].self_ns, RUNS * NATIVE_NS);
  assert_true(sum->incomplete);
  assert_null(lp_why_counts_are_missing(sum));
  lineprof_profile_free(sum);
}

static void an_overflowing_figure_is_refused(void **state) {
  (void)state;
  pair[0].instruction.count = INT64_MAX;
  check_refusal("too large");
}

static void an_overflowing_column_is_refused(void **state) {
  (void)state;
  pair[0].sites[1].hits = INT64_MAX;
  check_refusal("too large");
}

static void other_code_under_one_identity_is_refused(void **state) {
  (void)state;
  pair[1].opcode = "STOP";
  check_refusal("'main' has other instructions");
}

static void another_runtime_is_refused(void **state) {
  (void)state;
  pair[1].profile.runtime = "vm 2";
  check_refusal("whose runtime is vm 2");
}

static void runtimes_of_one_language_are_added_by_place(void **state) {
  (void)state;
  run runs[3];
  for (int index = 0; index < 3; index++) {
    make_run(&runs[index], 5);
    runs[index].profile.language = "forth";
    runs[index].profile.measures |= LINEPROF_MEASURES_INSTRUCTIONS;
  }
  runs[1].profile.runtime = "vm 2";
  runs[1].functions[0].identity = 8;
  runs[1].opcode = "LEAP";
  lineprof_profile *sum = add_up(runs, 3, ROOMY, NULL);
  assert_non_null(sum);
  assert_string_equal(sum->runtime, "vm + vm 2");
  assert_int_equal(sum->measures, LINEPROF_MEASURES_COUNTS);
  assert_int_equal(sum->function_count, 3);
  assert_int_equal(sum->functions[0].sites[1].hits, 3);
  assert_int_equal(sum->functions[0].instruction_count, 0);
  assert_int_equal(sum->note_count, 2);
  lineprof_profile_free(sum);

  runs[2].profile.language = "basic";
  assert_null(add_up(runs, 3, ROOMY, NULL));
}

static void what_one_run_says_of_the_runtime_is_kept(void **state) {
  (void)state;
  pair[1].profile.language = "forth";
  pair[1].profile.offers = &(lp_offer){"fake", LINEPROF_MEASURES_COUNTS};
  pair[1].profile.offer_count = 1;
  lineprof_profile *sum = sum_of_pair();
  assert_string_equal(sum->language, "forth");
  assert_int_equal(sum->offer_count, 1);
  assert_string_equal(sum->offers[0].name, "fake");
  lineprof_profile_free(sum);
}

#define TEST(name) cmocka_unit_test_setup(name, make_pair)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(lines_are_united_and_namesakes_kept_apart),
      TEST(each_figure_of_the_run_combines_in_its_own_way),
      TEST(versions_without_text_are_kept_apart),
      TEST(the_tree_is_bounded_and_loses_no_time),
      TEST(an_overflowing_figure_is_refused),
      TEST(an_overflowing_column_is_refused),
      TEST(other_code_under_one_identity_is_refused),
      TEST(another_runtime_is_refused),
      TEST(runtimes_of_one_language_are_added_by_place),
      TEST(what_one_run_says_of_the_runtime_is_kept),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
