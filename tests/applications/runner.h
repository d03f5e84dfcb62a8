#ifndef LINEPROF_TESTS_RUNNER_H
#define LINEPROF_TESTS_RUNNER_H

/* Returns 0 unless the script failed. */
__attribute__((visibility("default"))) int run_script(const char *path);

#endif
