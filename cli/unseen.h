/* Why an application makes no state in a wired Lua, and what to try instead. */
#ifndef LINEPROF_CLI_UNSEEN_H
#define LINEPROF_CLI_UNSEEN_H

#include "cli/installation.h"

/* In rising order of how sure it is that there will be no profile. */
typedef enum lp_outlook {
  LP_OUTLOOK_OPEN,     /* nothing was found that stands in the way */
  LP_OUTLOOK_REMOTE,   /* it has a Lua that only the remote engine reaches */
  LP_OUTLOOK_DOUBTFUL, /* unless the user has already done what `text` says */
  LP_OUTLOOK_HOPELESS
} lp_outlook;

typedef struct lp_finding {
  lp_outlook outlook;
  const char *text; /* whole sentences; NULL when out of memory */
  const char *program;
} lp_finding;

/* Judges an executable or a script from its file. */
lp_finding lp_examine_file(const lp_installation *installation,
                           const char *path);

/* Judges a library that the program at `program` has loaded. */
lp_finding lp_examine_library(const lp_installation *installation,
                              const char *program, const char *path);

/* Judges a command line, looking past launchers such as `env`. */
lp_finding lp_examine_command(const lp_installation *installation,
                              char *const *words);

/* Judges what a process and its descendants run and have loaded by now. */
lp_finding lp_examine_processes(const lp_installation *installation,
                                long process);

#endif
