#include "fixture.h"

#include "base/text.h"
#include "profile/patterns.h"
#include "report/numbers.h"
#include "report/view.h"

static void assert_shown(const char *text, int limit, const char *expected,
                         int width) {
  char buffer[256] = "";
  FILE *out = fmemopen(buffer, sizeof buffer, "w");
  lp_sink sink;
  lp_sink_open(&sink, out);
  assert_int_equal(lp_put_shown(&sink, lp_text_of(text), limit), width);
  assert_true(lp_sink_close(&sink, NULL));
  fclose(out);
  assert_string_equal(buffer, expected);
}

static void controls_are_spelled_out(void **state) {
  (void)state;
  assert_shown("\033[2J\177", 80, "\\x1b[2J\\x7f", 11);
  assert_shown("a\nb", 80, "a\\nb", 4);
  assert_shown("\302\233", 80, "\\x9b", 4);
  assert_shown("\233", 80, "\\x9b", 4);
  const char override[] = {'\342', '\200', '\256', '\0'};
  assert_shown(override, 80, "\\u{202e}", 8);
}

static void other_encodings_are_read_as_latin_1(void **state) {
  (void)state;
  assert_shown("caf\351", 80, "caf\303\251", 4);
  assert_shown("caf\303\251", 80, "caf\303\251", 4);
  assert_shown("\300\257", 80, "\303\200\302\257", 2); /* overlong */
  assert_shown("\355\240\241", 80, "\303\255\302\240\302\241", 3); /* U+D821 */
  assert_shown("\346\274", 80, "\303\246\302\274", 2); /* cut short */
  assert_shown("\346\274\242", 80, "\346\274\242", 2); /* one wide character */
}

static void tabs_expand_and_long_text_is_cut(void **state) {
  (void)state;
  assert_shown("\ta\tb", 80, "    a   b", 9);
  assert_shown("abcdefgh", 8, "abcdefgh", 8);
  assert_shown("abcdefghi", 8, "abcde...", 8);
  assert_shown("abcd\033efgh", 8, "abcd...", 7);
}

static void lines_end_in_four_ways(void **state) {
  (void)state;
  const char *expected[] = {"a", "b", "c", "d", "", "e", "", "f"};
  lp_text text = lp_text_of("a\nb\r\nc\n\rd\r\re\r\n\r\nf");
  for (size_t index = 0; index < COUNT(expected); index++) {
    lp_text line = lp_take_line(&text);
    assert_int_equal(line.size, strlen(expected[index]));
    assert_true(memcmp(line.bytes, expected[index], line.size) == 0);
  }
  assert_int_equal(text.size, 0);
}

static void assert_cell(lp_cell cell, const char *expected) {
  assert_string_equal(cell.text, expected);
}

static void numbers_round_into_the_next_unit(void **state) {
  (void)state;
  assert_cell(lp_format_count(INT64_MAX), "9,223,372,036,854,775,807");
  assert_cell(lp_format_duration(999), "999 ns");
  assert_cell(lp_format_duration(999600), "1.00 ms");
  assert_cell(lp_format_duration(7200000 * MS), "7,200 s");
  assert_cell(lp_format_per_event(100, 8), "12.5 ns");
  assert_cell(lp_format_bytes(-1536), "-1.50 KiB");
  assert_cell(lp_format_bytes(999), "999 B");
  assert_cell(lp_format_percent(1, 8), "12.5%");
  assert_cell(lp_format_percent(1, 100000), "<0.1%");
  assert_cell(lp_format_percent(0, 0), "0.0%");
  lp_time_unit unit = lp_time_unit_for(2000 * MS);
  assert_cell(lp_format_time(1234567890, unit), "1,234.57");
  assert_cell(lp_format_time(1, unit), "<0.01");
}

static bool matches(const char *glob) {
  return lp_path_matches(&(lp_path_pattern){.glob = glob},
                         "/home/tester/src/pl/[id].lua");
}

static void globs_match_paths_ends_and_directories(void **state) {
  (void)state;
  assert_true(matches("/home/*/src/*.lua"));
  assert_true(matches("*.lua"));
  assert_true(matches("pl/*"));
  assert_true(matches("src"));
  assert_true(matches("/home/tester"));
  assert_true(matches("pl/[id].lua"));
  assert_true(matches("*tester*"));
  assert_false(matches("test*"));
  assert_false(matches("rc/pl"));
  assert_false(matches("/src"));
}

static void bad_settings_are_named(void **state) {
  (void)state;
  const char *cases[][2] = {
      {"top", "0"},       {"top", "3x"},    {"top", NULL},
      {"color", "red"},   {"all", "maybe"}, {"threshold", "101"},
      {"threshold", "."}, {"include", ""},  {"colour", "never"}};
  lineprof_view *view = lineprof_view_new();
  for (size_t index = 0; index < COUNT(cases); index++) {
    lineprof_error error;
    assert_false(
        lineprof_view_set(view, cases[index][0], cases[index][1], &error));
    assert_int_equal(error.status, LINEPROF_ERROR_USAGE);
    assert_has(error.message, cases[index][0]);
  }
  assert_true(lineprof_view_set(view, "threshold", "12.5%", NULL));
  assert_float_equal((float)view->threshold, 0.125F, 1e-6F);
  lineprof_view_free(view);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(controls_are_spelled_out),
      cmocka_unit_test(other_encodings_are_read_as_latin_1),
      cmocka_unit_test(tabs_expand_and_long_text_is_cut),
      cmocka_unit_test(lines_end_in_four_ways),
      cmocka_unit_test(numbers_round_into_the_next_unit),
      cmocka_unit_test(globs_match_paths_ends_and_directories),
      cmocka_unit_test(bad_settings_are_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
