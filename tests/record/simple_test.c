/* A host that starts from the LINEPROF variable, and takes no lock. */
#include "fixture.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OUT "simple_test.lineprof"

static lineprof_error error;

static lineprof_recorder *start(const char *variable) {
  setenv("LINEPROF", variable, 1);
  error.status = LINEPROF_ERROR_FORMAT;
  return lineprof_start("Toy 1", "forth", NULL, &error);
}

static lineprof_profile *finish(lineprof_recorder *recorder, const char *path) {
  lineprof_finish(recorder);
  lineprof_profile *profile = lineprof_profile_load(path, NULL);
  unlink(path);
  assert_non_null(profile);
  return profile;
}

static void nothing_starts_while_the_variable_is_off(void **state) {
  (void)state;
  assert_null(start("0"));
  assert_int_equal(error.status, LINEPROF_OK);
  assert_null(lineprof_start(NULL, NULL, NULL, NULL));
  lineprof_finish(NULL);
}

static void options_that_cannot_be_met_are_refused(void **state) {
  (void)state;
  const char *const cases[][2] = {
      {"wrapped", "functions cannot be wrapped on Toy 1"},
      {"memory", "memory is not measured on Toy 1"},
      {"engine=sample", "Toy 1 has no sample engine"},
      {"nonsense", "LINEPROF: "}};
  for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
    assert_null(start(cases[index][0]));
    assert_int_equal(error.status, LINEPROF_ERROR_USAGE);
    assert_non_null(strstr(error.message, cases[index][1]));
  }
}

static void the_profile_names_the_host(void **state) {
  (void)state;
  lineprof_recorder *recorder = start("quiet,out=" OUT);
  assert_int_equal(error.status, LINEPROF_OK);
  assert_ptr_equal(lineprof_session_recorder(lineprof_session_of(recorder)),
                   recorder);
  errno = EDOM;
  lineprof_add_file(recorder, "/no/such/file");
  assert_int_equal(errno, EDOM);
  lineprof_profile *profile = finish(recorder, OUT);
  assert_string_equal(profile->runtime, "Toy 1");
  assert_string_equal(profile->language, "forth");
  assert_int_equal(profile->offer_count, 1);
  assert_string_equal(profile->offers[0].name, profile->engine);
  lineprof_profile_free(profile);
}

static void describe_function(lineprof_recorder *recorder, int number) {
  char name[16];
  snprintf(name, sizeof name, "f%d", number);
  lineprof_function_info info = {
      .source = lineprof_add_source(recorder, name, false, "a\n", 2),
      .first_line = 1,
      .last_line = 1};
  lineprof_add_function(recorder, &info);
  lineprof_add_native(recorder, 1, name);
}

/* With no event to poll, the timer thread takes the snapshot by itself. */
static void code_can_be_described_beside_a_snapshot(void **state) {
  (void)state;
  enum { MOST_FUNCTIONS = 15000 };
  /* The process's second recording gets a number. */
  static const char second[] = OUT ".2";
  unlink(second);
  lineprof_recorder *recorder = start("quiet,every=0.01,out=" OUT);
  int count = 0;
  while (access(second, F_OK) != 0 && count < MOST_FUNCTIONS) {
    describe_function(recorder, count++);
    usleep(500);
  }
  lineprof_profile *profile = finish(recorder, second);
  assert_in_range(count, 1, MOST_FUNCTIONS - 1);
  assert_int_equal(profile->source_count, count);
  assert_true(profile->overhead_ns > 0);
  lineprof_profile_free(profile);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(nothing_starts_while_the_variable_is_off),
      cmocka_unit_test(options_that_cannot_be_met_are_refused),
      cmocka_unit_test(the_profile_names_the_host),
      cmocka_unit_test(code_can_be_described_beside_a_snapshot)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
