/*
 * The signals that end a process, and those that switch recording. A handler
 * of the program's always wins: these are only taken while nobody else wants
 * them. The process's lock is held for all but the readers.
 */
#ifndef LINEPROF_OS_SIGNALS_H
#define LINEPROF_OS_SIGNALS_H

#include "os/thread.h"

#include <stdbool.h>
#include <stdint.h>

/* The number of a signal that can switch recording, such as "USR1", or 0. */
int lp_signal_number(const char *name);

/* While there is no timer thread, an ending signal kills the process at once.
 */
void lp_signals_set_timer(bool running);

/*
 * Takes whichever of SIGTERM, SIGINT, SIGHUP and SIGPIPE has its default
 * action. If the stand-ins are linked but not reached, it takes the first two
 * only when called again a while later.
 */
void lp_signals_take_endings(void);
void lp_signals_take_toggle(int number);

/* Gives back all but the toggle of that number, which may be 0. */
void lp_signals_give_back(int kept_toggle);

bool lp_signals_has_toggle(int number);
unsigned lp_signals_toggles(int number);

/* The wall time at which that signal first came, or 0. */
int64_t lp_signals_first_toggle(int number);

/* The ending signal that has arrived, or 0. */
int lp_signals_ending(void);

/* Whether that signal keeps the thread in a system call for good. */
bool lp_signals_hold(lp_thread thread);

/*
 * Says that every VM has been asked for its final save. From here on, the
 * process ends within a time limit whatever happens.
 */
void lp_signals_announce(void);

/* Ends the process as that signal would have. */
void lp_signals_die(void);

/* Never returns once an ending signal has arrived: the program is over. */
void lp_signals_await_death(void);

/*
 * Flushes `stdout` from inside the profiler. If that raises SIGPIPE, the ending
 * begins but this thread goes on, since it holds a lock that the ending needs.
 */
void lp_signals_flush_output(void);

/* In a forked child: the parent's signals were the parent's. */
void lp_signals_forget(void);

#endif
