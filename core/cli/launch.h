/* Starting a script under an interpreter that obeys the LINEPROF variable. */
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

#endif
