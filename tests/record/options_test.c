#include "fixture.h"

#include "options/options.h"

#include <stdlib.h>
#include <string.h>

static lineprof_options *parsed(const char *text) {
  lineprof_options *options = lineprof_options_new(NULL);
  assert_true(lineprof_options_parse(options, text, NULL));
  return options;
}

static void values_are_read_and_defaults_kept(void **state) {
  (void)state;
  lineprof_options *options =
      parsed("1,out=a\\,b=c\\\\,quiet, clock=CPU,memory=no,signal=sigusr2");
  assert_string_equal(lineprof_options_get(options, "out"), "a,b=c\\");
  assert_string_equal(lineprof_options_get(options, "clock"), "cpu");
  assert_string_equal(lineprof_options_get(options, "signal"), "USR2");
  assert_string_equal(lineprof_options_get(options, "engine"), "auto");
  assert_non_null(lineprof_options_get(options, "quiet"));
  assert_null(lineprof_options_get(options, "memory"));
  assert_null(lineprof_options_get(options, "nonesuch"));
  lineprof_options_free(options);
}

static void seconds_have_fractions(void **state) {
  (void)state;
  lineprof_options *options = parsed("every=2.5,delay=.001,rate=250");
  assert_int_equal(lp_options_number(options, LP_OPTION_EVERY), 2500000000);
  assert_int_equal(lp_options_number(options, LP_OPTION_DELAY), 1000000);
  assert_int_equal(lp_options_number(options, LP_OPTION_RATE), 250);
  lineprof_options_free(options);
}

static void written_options_read_back(void **state) {
  (void)state;
  lineprof_options *options = parsed("quiet");
  char *text = NULL;
  size_t size = 0;
  assert_true(lineprof_options_set(options, "out", "x,y\\,z\\", NULL));
  FILE *out = open_memstream(&text, &size);
  lp_options_write(options, out);
  fclose(out);
  lineprof_options *copy = parsed(text);
  assert_string_equal(lineprof_options_get(copy, "out"), "x,y\\,z\\");
  assert_non_null(lineprof_options_get(copy, "quiet"));
  lineprof_options_free(options);
  lineprof_options_free(copy);
  free(text);
}

static void bad_options_are_named_with_advice(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {"clok=cpu", "'clok'", "clock"},
      {"clock=fast", "'fast'", "wall|cpu"},
      {"out", "'out'", "out=FILE"},
      {"out=", "'out'", "out=FILE"},
      {"rate=0", "'rate'", "from 1 to"},
      {"rate=1.5", "'1.5'", "whole number"},
      {"rate=99999999999999999999", "'rate'", "from 1 to"},
      {"every=0", "'every'", "0.01"},
      {"delay=-1", "'-1'", "seconds"},
      {"delay=.", "'.'", "seconds"},
      {"quiet=maybe", "'maybe'", "true or false"},
      {"signal=KILL", "'KILL'", "USR1"}};
  for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
    lineprof_options *options = parsed("");
    lineprof_error error;
    assert_false(lineprof_options_parse(options, cases[index][0], &error));
    assert_int_equal(error.status, LINEPROF_ERROR_USAGE);
    assert_non_null(strstr(error.message, cases[index][1]));
    assert_non_null(strstr(error.message, cases[index][2]));
    lineprof_options_free(options);
  }
}

static void the_variable_is_off_in_any_case(void **state) {
  (void)state;
  static const char *const off[] = {"", "0", "off", "OFF", "False", "nO"};
  for (size_t index = 0; index < sizeof off / sizeof *off; index++) {
    setenv("LINEPROF", off[index], 1);
    assert_null(lineprof_environment());
  }
  setenv("LINEPROF", "wrapped", 1);
  assert_string_equal(lineprof_environment(), "wrapped");
  unsetenv("LINEPROF");
  assert_null(lineprof_environment());
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_are_read_and_defaults_kept),
      cmocka_unit_test(seconds_have_fractions),
      cmocka_unit_test(written_options_read_back),
      cmocka_unit_test(bad_options_are_named_with_advice),
      cmocka_unit_test(the_variable_is_off_in_any_case)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
