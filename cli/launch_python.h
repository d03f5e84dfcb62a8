/* How `lineprof run` hands Python code over to the Python host. */
#ifndef LINEPROF_CLI_LAUNCH_PYTHON_H
#define LINEPROF_CLI_LAUNCH_PYTHON_H

#include "base/arena.h"
#include "cli/command.h"

/* Whether `operand` is -m, -c, or a script, folder or archive for Python. */
bool lp_is_for_python(const char *operand, lp_arena *arena);

/* Replaces this process with python3. It returns only to report a failure. */
bool lp_launch_python(const lp_arguments *arguments, lp_arena *arena,
                      lineprof_error *error);

#endif
