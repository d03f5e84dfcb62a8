#include "report/html/html.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static void names_the_package_and_writes_nothing(void **state) {
  (void)state;
  FILE *out = tmpfile();
  assert_non_null(out);
  lineprof_error error;
  assert_false(lp_write_html(NULL, NULL, out, &error));
  assert_non_null(strstr(error.message, "libjs-codemirror"));
  assert_int_equal(ftell(out), 0);
  fclose(out);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(names_the_package_and_writes_nothing)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
