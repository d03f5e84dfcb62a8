#include "fixture.h"

#include <jansson.h>

/* Jansson also refuses text that is not valid UTF-8. */
static json_t *report_on(const example *run, const char *settings) {
  static json_t *root;
  json_decref(root);
  root = json_loads(render(lineprof_write_json, &run->profile, settings),
                    JSON_REJECT_DUPLICATES, NULL);
  assert_non_null(root);
  return root;
}

static json_t *item(const json_t *object, const char *key, size_t index) {
  json_t *found = json_array_get(json_object_get(object, key), index);
  assert_non_null(found);
  return found;
}

static int64_t number(const json_t *object, const char *key) {
  assert_true(json_is_integer(json_object_get(object, key)));
  return json_integer_value(json_object_get(object, key));
}

static void assert_text(const json_t *object, const char *key,
                        const char *expected) {
  assert_true(json_is_string(json_object_get(object, key)));
  assert_string_equal(json_string_value(json_object_get(object, key)),
                      expected);
}

static void lines_with_code_have_figures_and_callees(void **state) {
  (void)state;
  json_t *file = item(report_on(make_example(), NULL), "files", APP);
  assert_text(file, "path", "/project/app.lua");
  assert_int_equal(json_array_size(json_object_get(file, "lines")), 5);
  json_t *line = item(file, "lines", 0);
  assert_int_equal(number(line, "line"), 2);
  assert_int_equal(number(line, "hits"), 1000);
  assert_int_equal(number(line, "self_ns"), 100 * MS);
  assert_int_equal(number(line, "total_ns"), 700 * MS);
  assert_text(line, "text", "  local words = text:gsub(a, b)");
  assert_text(item(line, "callees", 0), "name", "string.gsub");
  assert_int_equal(number(item(line, "callees", 0), "total_ns"), 600 * MS);
  assert_int_equal(number(item(file, "lines", 4), "hits"), 0);
}

static void functions_and_overhead_make_the_elapsed_time(void **state) {
  (void)state;
  json_t *root = report_on(make_example(), NULL);
  int64_t sum = number(root, "overhead_ns");
  for (size_t index = 0; index < FUNCTION_COUNT; index++) {
    sum += number(item(root, "functions", index), "self_ns");
  }
  assert_int_equal(sum, 1050 * MS);
  assert_int_equal(number(root, "elapsed_ns"), 1050 * MS);
  assert_int_equal(number(item(root, "functions", PARSE), "line"), 1);
  assert_int_equal(number(item(root, "functions", PARSE), "calls"), 1000);
  assert_text(item(root, "functions", GSUB), "kind", "native");
  assert_null(json_object_get(item(root, "functions", GSUB), "path"));
}

static void only_measured_figures_are_present(void **state) {
  (void)state;
  example *run = make_example();
  run->profile.measures = LINEPROF_MEASURES_SAMPLES | LINEPROF_MEASURES_HEAP;
  run->profile.growth_bytes = -5;
  assert_int_equal(number(report_on(run, NULL), "growth_bytes"), -5);
  const char *text = render(lineprof_write_json, &run->profile, NULL);
  assert_has(text, "\"samples\"");
  assert_lacks(text, "hits\"");
  assert_lacks(text, "calls\"");
  assert_lacks(text, "\"collector_ns\"");
  assert_lacks(text, "\"allocations\"");
}

static void any_bytes_make_valid_text(void **state) {
  (void)state;
  example *run = make_example();
  run->sources[UTIL].name = "/caf\303\251/\351\"\n";
  set_text(&run->sources[UTIL], "\r\n\033\\\377\r\n");
  json_t *file = item(report_on(run, NULL), "files", UTIL);
  assert_text(file, "path", "/caf\303\251/\303\251\"\n");
  assert_text(item(file, "lines", 0), "text", "\033\\\303\277");
}

static void filters_hide_rows_and_keep_ids(void **state) {
  (void)state;
  json_t *root = report_on(make_example(), "include=./lib/");
  assert_int_equal(json_array_size(json_object_get(root, "files")), 1);
  assert_int_equal(json_array_size(json_object_get(root, "functions")), 1);
  assert_int_equal(number(item(root, "functions", 0), "id"), TRIM);
  assert_int_equal(number(root, "elapsed_ns"), 1050 * MS);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(lines_with_code_have_figures_and_callees),
      cmocka_unit_test(functions_and_overhead_make_the_elapsed_time),
      cmocka_unit_test(only_measured_figures_are_present),
      cmocka_unit_test(any_bytes_make_valid_text),
      cmocka_unit_test(filters_hide_rows_and_keep_ids),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
