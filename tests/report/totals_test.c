#include "fixture.h"

#include "profile/totals.h"

static lp_arena arena;

static lp_totals sum(const example *of) {
  lp_totals totals;
  lp_arena_free(&arena);
  assert_true(lp_totals_make(&totals, &of->profile, &arena));
  return totals;
}

static const lp_line_total *line_of(const lp_totals *totals, int source,
                                    int number) {
  const lp_line_total *line =
      lp_find_code_from(&totals->sources[source], number);
  assert_non_null(line);
  assert_int_equal(line->line, number);
  return line;
}

static void a_total_is_self_plus_callees(void **state) {
  (void)state;
  lp_totals totals = sum(make_example());
  assert_int_equal(totals.program_ns, 1000 * MS);
  assert_int_equal(totals.collector_ns, 100 * MS);
  assert_int_equal(line_of(&totals, APP, 7)->figures.total_ns, 980 * MS);
  assert_int_equal(line_of(&totals, APP, 2)->figures.total_ns, 700 * MS);
  assert_int_equal(totals.functions[PARSE].figures.self_ns, 150 * MS);
  assert_int_equal(totals.functions[PARSE].figures.total_ns, 950 * MS);
  assert_int_equal(totals.functions[MAIN].calls.all, 1);
  assert_int_equal(totals.sources[APP].figures.self_ns, 200 * MS);
  assert_null(lp_find_code_from(&totals.sources[APP], 10));
}

static void own_time_adds_only_direct_native_calls(void **state) {
  (void)state;
  lp_totals totals = sum(make_example());
  assert_int_equal(line_of(&totals, APP, 2)->figures.own_ns, 600 * MS);
  assert_int_equal(line_of(&totals, APP, 3)->figures.own_ns, 50 * MS);
  assert_int_equal(line_of(&totals, APP, 7)->figures.own_ns, 30 * MS);
  assert_int_equal(totals.functions[PARSE].figures.own_ns, 650 * MS);
  assert_int_equal(totals.functions[GSUB].figures.own_ns, 500 * MS);
}

static void functions_on_one_line_share_its_row(void **state) {
  (void)state;
  example *run = make_example();
  int inner = add_function(run, "inner", LP_FUNCTION_SCRIPT, APP, 3);
  add_site(run, inner, 3, 5, 70 * MS);
  add_edge(run, (lp_edge){inner, 3, TRIM, 4, 1, 0, 9 * MS, 9 * MS, 0});
  add_edge(run, (lp_edge){inner, 3, GSUB, 2, 0, 0, 300 * MS, 0, 0});
  lp_totals totals = sum(run);
  const lp_line_total *line = line_of(&totals, APP, 3);
  assert_int_equal(line->function, inner);
  assert_int_equal(line->figures.hits, 1005);
  assert_int_equal(line->figures.total_ns, (50 + 70 + 200 + 9 + 300) * MS);
  assert_int_equal(line->callee_count, 2);
  assert_int_equal(line->callees[0].function, GSUB);
  assert_int_equal(line->callees[1].time_ns, 209 * MS);
  assert_int_equal(line->callees[1].calls.all, 1004);
  assert_int_equal(line->callees[1].calls.tail, 1);
}

static void time_on_no_line_stays_with_its_function(void **state) {
  (void)state;
  example *run = make_example();
  run->sites[MAIN][0].self_ns = 3;
  run->sites[PARSE][0].self_ns = 4;
  lp_totals totals = sum(run);
  assert_int_equal(totals.functions[MAIN].lines[0]->figures.self_ns, 3);
  assert_int_equal(totals.functions[PARSE].lines[0]->figures.self_ns, 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_total_is_self_plus_callees),
      cmocka_unit_test(own_time_adds_only_direct_native_calls),
      cmocka_unit_test(functions_on_one_line_share_its_row),
      cmocka_unit_test(time_on_no_line_stays_with_its_function),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
