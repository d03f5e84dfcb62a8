/* A profile built by hand, and ways to look at what is made from it. */
#ifndef LINEPROF_TESTS_REPORT_FIXTURE_H
#define LINEPROF_TESTS_REPORT_FIXTURE_H

#include "profile/profile.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define MS INT64_C(1000000)
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { APP, UTIL };
enum { MAIN, PARSE, GSUB, COLLECTOR, TRIM, FUNCTION_COUNT };
enum { HOST_MAIN, MAIN_PARSE, PARSE_GSUB, GSUB_COLLECTOR, PARSE_TRIM };

/*
 * One second of a program, and 50 ms of overhead. Self times, in ms:
 *
 *     main chunk   app.lua:6                  20
 *     main chunk   app.lua:7                  30
 *       parse      app.lua:2                 100
 *         string.gsub                        500
 *           (garbage collection)             100
 *       parse      app.lua:3                  50
 *         trim     lib/util.lua:2            200
 *
 * The arrays have spare room, for tests to add to.
 */
typedef struct example {
  lineprof_profile profile;
  const char *notes[2];
  const char *opcodes[2];
  lp_source sources[8];
  lp_function functions[16];
  lp_site sites[16][64];
  lp_instruction instructions[2];
  lp_edge edges[16];
  lp_node nodes[16];
} example;

/* Returns the example afresh. It lasts until the next call. */
example *make_example(void);

void set_text(lp_source *source, const char *text);

/* Adds a function with only its site for line 0, and returns its index. */
int add_function(example *to, const char *name, lp_function_kind kind,
                 int source, int first_line);
lp_site *add_site(example *to, int function, int line, int64_t hits,
                  int64_t self_ns);
void add_edge(example *to, lp_edge edge);

typedef bool view_writer(const lineprof_profile *profile,
                         const lineprof_view *view, FILE *out,
                         lineprof_error *error);

/*
 * Each returns text that lasts until the next of these calls. `settings` is
 * like "all top=3", or NULL for no view.
 */
const char *render(view_writer *write, const lineprof_profile *profile,
                   const char *settings);
const char *render_summary(const lineprof_profile *profile, const char *path);
const char *render_file(const lineprof_profile *profile);
const char *read_file(const char *path);

void write_file(const char *path, const char *text);

/* Each fails the test and prints `text`, unless `part` is there, or is not. */
void assert_has(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);

/* Run a test inside a new, empty directory. */
int enter_scratch(void **state);
int leave_scratch(void **state);
#define SCRATCH_TEST(test)                                                     \
  cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

#endif
