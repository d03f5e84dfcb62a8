/* Starting a script or an application on a VM that obeys the LINEPROF variable.
 */
#ifndef LINEPROF_CLI_LAUNCH_H
#define LINEPROF_CLI_LAUNCH_H

#include "base/arena.h"

/*
 * Replaces this process with the interpreter, so that input, signals and the
 * exit status are the script's own. It returns only to report a failure.
 */
bool lp_launch(const char *script, char *const *arguments, size_t count,
               lp_arena *arena, lineprof_error *error);

/* A paragraph for help, on which interpreter that is. */
extern const char lp_launch_help[];

/* The name under which applications ask for the VM's shared library. */
extern const char lp_library_name[];

/*
 * Makes programs started from now on load the wired library instead of the
 * system's. Returns its path, or NULL.
 */
const char *lp_substitute_library(lp_arena *arena, lineprof_error *error);

/*
 * Returns why the executable `path` made no state in the wired `library`, and
 * what to try instead; NULL when out of memory.
 */
const char *lp_explain_unseen(const char *path, const char *library,
                              lp_arena *arena);

#endif
