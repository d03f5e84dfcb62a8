/* A recorder on a clock that the test moves, and sums read off its profile. */
#ifndef LINEPROF_TESTS_RECORD_FIXTURE_H
#define LINEPROF_TESTS_RECORD_FIXTURE_H

#include "profile/profile.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct fixture {
  int64_t now;
  lineprof_recorder *recorder;
  lineprof_source *source;
  lineprof_profile *profile;
} fixture;

/* `settings` is option text. The recorder is NULL if it could not be made. */
void fixture_start(fixture *test, const char *settings, unsigned measures,
                   const lineprof_allocator *allocator);
void fixture_end(fixture *test);

/* A function of the fixture's source, with code on all of these lines. */
lineprof_function *script(fixture *test, const char *name, int first, int last);
lineprof_function *native(fixture *test, const char *name);

/* A line event, after which `time_ns` passes. */
void run_line(fixture *test, int line, int64_t time_ns);

/* Takes a snapshot, and checks that it adds up. */
const lineprof_profile *look(fixture *test);
void assert_adds_up(const lineprof_profile *profile);

typedef struct figures {
  int64_t count; /* hits or calls */
  int64_t self_ns;
  int64_t total_ns;
} figures;

figures line_figures(const lineprof_profile *profile, int line);
figures function_figures(const lineprof_profile *profile, const char *name);
lp_edge edge_figures(const lineprof_profile *profile, int line,
                     const char *callee);

/* The time of the tree's paths that hold the function. */
int64_t tree_total(const lineprof_profile *profile, const char *name);

#define assert_figures(actual, count_, self_, total_)                          \
  do {                                                                         \
    figures seen = (actual);                                                   \
    assert_int_equal(seen.count, count_);                                      \
    assert_int_equal(seen.self_ns, self_);                                     \
    assert_int_equal(seen.total_ns, total_);                                   \
  } while (0)

#endif
