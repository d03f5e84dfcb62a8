/* Other threads may be reading the environment when a recording starts. */
#include <lineprof/lineprof.h>

#include <stdlib.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static size_t count_variables(char *const *variables) {
  size_t count = 0;
  while (variables[count] != NULL) {
    count++;
  }
  return count;
}

static void record_from_environment(void) {
  lineprof_host host = {.size = sizeof host};
  lineprof_options *options = lineprof_options_new(NULL);
  assert_true(options && lineprof_options_from_environment(options, NULL));
  lineprof_session *session = lineprof_session_start(&host, options, NULL);
  assert_non_null(session);
  lineprof_session_free(session);
  lineprof_options_free(options);
}

static void a_reader_keeps_its_list(void **state) {
  (void)state;
  unsetenv("LINEPROF_ROOT");
  /* A list that setenv has made is one that it would change or free. */
  setenv("LINEPROF_TEST", "kept", 1);
  setenv("LINEPROF", "quiet,out=/dev/null", 1);
  char *const *held = environ;
  char *const first = held[0];
  size_t count = count_variables(held);
  record_from_environment();
  assert_ptr_equal(held[0], first);
  assert_int_equal(count_variables(held), count);
  assert_int_equal(count_variables(environ), count + 1);

  setenv("LINEPROF_LATER", "1", 1);
  const char *root = getenv("LINEPROF_ROOT");
  assert_int_equal(root != NULL ? strtol(root, NULL, 10) : 0, getpid());
  assert_string_equal(getenv("LINEPROF_TEST"), "kept");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_reader_keeps_its_list)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
