/*
 * Tells a thread that waits from one that the scheduler has set aside. That
 * only decides where time is booked: no reader may take it as proof that the
 * VM stands still.
 */
#ifndef LINEPROF_OS_WAITS_H
#define LINEPROF_OS_WAITS_H

#include "os/clock.h"

typedef struct lp_sleep_watch {
  int64_t still_at; /* where the thread's CPU clock stood at the last look */
  int looks;        /* how many have found it there */
  bool is_asleep;
  long blocks; /* of the program's threads, at the last look */
} lp_sleep_watch;

/* For the timer thread. `cpu` is what `clock` has just read. */
bool lp_is_asleep(lp_sleep_watch *watch, lp_cpu_clock *clock, int64_t cpu);

/* The same for one that is off its processor, for whatever reason. */
bool lp_stands_still(lp_cpu_clock *clock, int64_t cpu);

typedef struct lp_thread_usage {
  long blocks; /* how often it gave up its processor to wait */
  int64_t user_ns;
} lp_thread_usage;

/* Of the calling thread. It is one system call, so a handler may use it. */
lp_thread_usage lp_own_usage(void);

#endif
