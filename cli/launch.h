/* Starting a script or an application on a VM that obeys the LINEPROF variable.
 */
#ifndef LINEPROF_CLI_LAUNCH_H
#define LINEPROF_CLI_LAUNCH_H

#include "cli/command.h"
#include "cli/installation.h"

typedef struct lp_script {
  const char *path;
  char *const *arguments;
  size_t count;
  const char *choice; /* the value of lp_launch_flag, or NULL */
  bool quiet;
} lp_script;

/*
 * Replaces this process with the interpreter, so that input, signals and the
 * exit status are the script's own. It returns only to report a failure.
 */
bool lp_launch(const lp_script *script, lp_arena *arena, lineprof_error *error);

/* The flag that chooses the interpreter, and a paragraph for help. */
extern const lp_flag lp_launch_flag;
extern const char lp_launch_help[];

/*
 * Makes programs started from now on load the wired libraries instead of the
 * system's, and record the states of any LuaJIT.
 */
bool lp_substitute_libraries(const lp_installation *installation,
                             lineprof_error *error);

#endif
