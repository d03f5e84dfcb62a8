/* What os/stand_ins.c needs from os/signals.c. All is safe in a handler. */
#ifndef LINEPROF_OS_DISGUISE_H
#define LINEPROF_OS_DISGUISE_H

#include <signal.h>

typedef void lp_handler(int number);

/* Says that this build has the stand-ins, whether or not calls reach them. */
void lp_disguise_offer(void);

/* Each shows the profiler's handler for an ending as the default action. */
lp_handler *lp_disguise_handler(lp_handler *handler);
void lp_disguise_action(struct sigaction *action);

/* The program has put a signal's default action back. */
void lp_disguise_renew(int number);

#endif
