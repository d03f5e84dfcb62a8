/* Standing between a program and whoever started it, without being noticed. */
#ifndef LINEPROF_CLI_SUPERVISE_H
#define LINEPROF_CLI_SUPERVISE_H

#include <lineprof/lineprof.h>

typedef struct lp_ending {
  int status;       /* as waitpid gives it */
  bool left_others; /* processes that it started are still running */
} lp_ending;

typedef struct lp_watcher {
  /* Returns the wall time by which to call it again. It may be called early. */
  int64_t (*visit)(void *context, long child);

  /* Is told of each signal that comes. */
  void (*hear)(void *context, int number);
  void *context;
} lp_watcher;

/*
 * Runs `words` as a child that owns the plain output names, passes signals on
 * to it, and waits for it. It fails only if the program did not start.
 * Afterwards, standard input and output are closed and signals are blocked.
 */
bool lp_supervise(char *const *words, lp_watcher watcher, lp_ending *ending,
                  lineprof_error *error);

/* Ends this process with the same exit status, or by the same signal. */
_Noreturn void lp_end_likewise(const lp_ending *ending);

#endif
