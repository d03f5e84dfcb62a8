/*
 * The signals that end a process, and those that switch recording. A handler
 * of the program's always wins: these are only taken while nobody else wants
 * them. The process's lock is held for all but the two readers.
 */
#ifndef LINEPROF_RECORD_SIGNALS_H
#define LINEPROF_RECORD_SIGNALS_H

#include <semaphore.h>
#include <stdbool.h>

/*
 * Says which semaphore wakes the timer thread. While there is none, an ending
 * signal kills the process at once.
 */
void lp_signals_notify(sem_t *wake);

/* Takes whichever of SIGTERM, SIGINT and SIGHUP has its default action. */
void lp_signals_take_endings(void);
void lp_signals_take_toggle(int number);
void lp_signals_give_back(void);

bool lp_signals_has_toggle(int number);
unsigned lp_signals_toggles(int number);

/* The ending signal that has arrived, or 0. */
int lp_signals_ending(void);

/*
 * Says that every VM has been asked for its final save. From here on, the
 * process ends within a time limit whatever happens.
 */
void lp_signals_announce(void);

/* Ends the process as that signal would have. */
void lp_signals_die(void);

/* In a forked child: the parent's signals were the parent's. */
void lp_signals_forget(void);

#endif
