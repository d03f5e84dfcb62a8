/*
 * A one-shot timer on the CPU time of the VM's thread, which signals that
 * thread. The kernel fires it on the way back to user code, so unlike a
 * wall-clock signal it never interrupts a system call.
 */
#ifndef LINEPROF_OS_CPU_TIMER_H
#define LINEPROF_OS_CPU_TIMER_H

#include "os/clock.h"

typedef struct lp_ticker {
  struct lp_ticker_slot *slot; /* NULL unless it has started */
  timer_t timer;
  atomic_bool has_timer;
  atomic_bool armed;
  lineprof_session *session;
} lp_ticker;

/* The process's lock is held for these two. */
bool lp_ticker_start(lp_ticker *ticker, lineprof_session *session,
                     lineprof_error *error);
void lp_ticker_stop(lp_ticker *ticker); /* no handler runs afterwards */

/* Follows the calling thread from here on. */
void lp_ticker_move(lp_ticker *ticker);

/* A child inherits no timers, and their numbers are free for others. */
void lp_ticker_forget(lp_ticker *ticker);

/* Safe in a signal handler. */
void lp_ticker_arm(lp_ticker *ticker, int64_t time_ns);

/* Whether the program has taken the signal for itself. */
bool lp_ticker_was_taken(const lp_ticker *ticker);

#endif
