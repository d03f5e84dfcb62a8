/* A count that the host could not take is absent everywhere, and never zero. */
#include "../report/fixture.h"

#include "compare/diff.h"
#include "compare/merge.h"
#include "profile/file.h"
#include "report/export/export.h"
#include "report/terminal/views.h"

static const char text[] = "function close()\n"
                           "  release()\n"
                           "function unused()\n"
                           "  never()\n"
                           "work()\n";

static int64_t now;

static int64_t read_clock(void *context) { return *(const int64_t *)context; }

static lineprof_function *add(lineprof_recorder *recorder, const char *name,
                              int first_line, int line) {
  lineprof_function_info info = {
      .source = lineprof_add_source(recorder, "/app", true, text, strlen(text)),
      .name = name,
      .first_line = first_line,
      .lines = &line,
      .line_count = 1};
  return lineprof_add_function(recorder, &info);
}

static void run_once(lineprof_recorder *recorder, lineprof_function *function,
                     int line) {
  lineprof_call(recorder, function);
  lineprof_line(recorder, line);
  now += MS;
  lineprof_return(recorder);
}

static lineprof_profile *save_and_load(lineprof_profile *profile) {
  const char *file = render_file(profile);
  lineprof_profile_free(profile);
  profile = lp_profile_parse(file, strlen(file), "saved", NULL);
  assert_non_null(profile);
  return profile;
}

/* The top level runs once, `unused` never, and `close` as often as was seen. */
static lineprof_profile *record(bool uncounted, int seen_runs) {
  lineprof_options *options = lineprof_options_new(NULL);
  lineprof_options_set_clock(options, (lineprof_clock){read_clock, &now});
  lineprof_recorder *recorder =
      lineprof_recorder_new(&(lineprof_engine){0}, options, NULL);
  lineprof_options_free(options);
  lineprof_function *close = add(recorder, "close", 1, 2);
  add(recorder, "unused", 3, 4);
  run_once(recorder, add(recorder, "main", 0, 5), 5);
  if (uncounted) {
    lineprof_set_uncounted(close);
  }
  for (int run = 0; run < seen_runs; run++) {
    run_once(recorder, close, 2);
  }
  lineprof_profile *profile = lineprof_recorder_snapshot(recorder, NULL);
  lineprof_recorder_free(recorder);
  return save_and_load(profile);
}

static bool write_lcov(const lineprof_profile *profile,
                       const lineprof_view *view, FILE *out,
                       lineprof_error *error) {
  return lp_write_report(profile, view, lp_put_lcov, NULL, out, error);
}

static void the_listing_marks_and_explains_it(void **state) {
  (void)state;
  lineprof_profile *profile = record(true, 0);
  const char *listing = render(lineprof_write_listing, profile, "all");
  assert_has(listing, "Uncounted:  1 function can run unseen; ? marks");
  assert_has(listing, "\n   2     ?  ");
  assert_has(listing, "\n   4     0  ");
  lineprof_profile_free(profile);
}

static void json_leaves_it_out(void **state) {
  (void)state;
  lineprof_profile *profile = record(true, 0);
  const char *json = render(lineprof_write_json, profile, NULL);
  assert_has(json, "{\"line\": 2, \"self_ns\"");
  assert_has(json, "{\"line\": 4, \"hits\": 0,");
  assert_has(json, "\"last_line\": 2, \"uncounted\": true, \"self_ns\"");
  assert_has(json, "\"last_line\": 4, \"hits\": 0, \"calls\": 0,");
  lineprof_profile_free(profile);
}

static void lcov_leaves_it_out(void **state) {
  (void)state;
  lineprof_profile *profile = record(true, 0);
  assert_string_equal(
      render(write_lcov, profile, NULL),
      "TN:\nSF:/app\nFN:4,unused:3\nFNDA:0,unused:3\nFNF:1\nFNH:0\n"
      "DA:4,0\nDA:5,1\nLF:2\nLH:1\nend_of_record\n");
  lineprof_profile_free(profile);
}

static void runs_that_were_seen_still_count(void **state) {
  (void)state;
  lineprof_profile *profile = record(true, 3);
  assert_has(render(write_lcov, profile, NULL), "FNDA:3,close:1\n");
  assert_has(render(write_lcov, profile, NULL), "DA:2,3\n");
  assert_has(render(lineprof_write_json, profile, NULL),
             "\"hits\": 3, \"uncounted\": true, \"calls\": 3,");
  lineprof_profile_free(profile);
}

static void tables_of_functions_mark_it(void **state) {
  (void)state;
  example *run = make_example();
  run->functions[TRIM].uncounted = true;
  run->edges[PARSE_TRIM].calls = 0;
  assert_has(render(lp_write_functions, &run->profile, NULL),
             "    ?   200.00 ");
  assert_has(render(lineprof_write_listing, &run->profile, NULL),
             "    ?    200.00   200.00   20.0%  trim");
}

static void one_uncounted_run_makes_the_sum_so(void **state) {
  (void)state;
  lp_merger *merger = lp_merger_new(100);
  for (int run = 0; run < 3; run++) {
    lineprof_profile *profile = record(run == 1, 0);
    assert_true(lp_merger_add(merger, profile, "run", NULL));
    lineprof_profile_free(profile);
  }
  lineprof_profile *sum = lp_merger_finish(merger, NULL);
  assert_has(render(write_lcov, sum, NULL), "FNH:0\nDA:4,0\nDA:5,3\n");
  lineprof_profile_free(sum);
  lp_merger_free(merger);
}

static bool flagged;
static lineprof_profile *new;

static bool write_diff(const lineprof_profile *old, const lineprof_view *view,
                       FILE *out, lineprof_error *error) {
  lp_diff diff = {
      .profiles = {old, new}, .names = {"old", "new"}, .view = view};
  return lp_write_diff(&diff, out, &flagged, error);
}

static void a_diff_does_not_take_it_for_growth(void **state) {
  (void)state;
  lineprof_profile *old = record(true, 0);
  new = record(false, 100);
  const char *diff = render(write_diff, old, NULL);
  assert_has(diff, "Same work, but slower: hits 0%");
  assert_has(diff, "Warning: some functions can run unseen.");
  assert_has(diff, "\n   ?    +100.00 new    app:2  release()\n");
  assert_false(flagged);
  lineprof_profile_free(old);
  lineprof_profile_free(new);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_listing_marks_and_explains_it),
      cmocka_unit_test(json_leaves_it_out),
      cmocka_unit_test(lcov_leaves_it_out),
      cmocka_unit_test(runs_that_were_seen_still_count),
      cmocka_unit_test(tables_of_functions_mark_it),
      cmocka_unit_test(one_uncounted_run_makes_the_sum_so),
      cmocka_unit_test(a_diff_does_not_take_it_for_growth)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
