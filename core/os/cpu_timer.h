/*
 * A one-shot timer on the CPU time of the VM's thread, which signals that
 * thread. The kernel fires it on the way back to user code, so unlike a
 * wall-clock signal it never interrupts a system call.
 */
#ifndef LINEPROF_OS_CPU_TIMER_H
#define LINEPROF_OS_CPU_TIMER_H

#include "os/clock.h"

/* It runs in a signal handler. `is_tick` is false for a nudge. */
typedef void lp_cpu_timer_handler(void *context,
                                  const lineprof_registers *registers,
                                  bool is_tick);

typedef struct lp_cpu_timer {
  struct lp_cpu_timer_slot *slot; /* NULL unless it has started */
  timer_t id;
  int thread;
  atomic_bool has_timer;
  atomic_bool armed;
  lp_cpu_timer_handler *handler;
  void *context;
} lp_cpu_timer;

/* The process's lock is held for these two. */
bool lp_cpu_timer_start(lp_cpu_timer *timer, lp_cpu_timer_handler *handler,
                        void *context, lineprof_error *error);
void lp_cpu_timer_stop(lp_cpu_timer *timer); /* no handler runs afterwards */

/* Follows the calling thread from here on. */
void lp_cpu_timer_move(lp_cpu_timer *timer);

/* A child inherits no timers, and their numbers are free for others. */
void lp_cpu_timer_forget(lp_cpu_timer *timer);

/* Safe in a signal handler. */
void lp_cpu_timer_arm(lp_cpu_timer *timer, int64_t time_ns);

/* From another signal's handler: calls those of this thread's timers now. */
void lp_cpu_timers_nudge(void);

/* Whether the program has taken the signal, or blocks it on this thread. */
bool lp_cpu_timer_was_taken(const lp_cpu_timer *timer);
bool lp_cpu_timer_is_blocked(void);

/* A signal that was blocked comes with the return of the call that frees it. */
bool lp_tick_may_be_unblocked(const lineprof_registers *registers);

#endif
