/* The system's clocks, and a cheap counter to read at every event. */
#ifndef LINEPROF_OS_CLOCK_H
#define LINEPROF_OS_CLOCK_H

#include <lineprof/lineprof.h>

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#define LP_MICROSECOND INT64_C(1000)
#define LP_MILLISECOND INT64_C(1000000)
#define LP_SECOND INT64_C(1000000000)

/* True time, even if the program is shown another. Safe in a signal handler. */
int64_t lp_wall_time(void);
void lp_sleep(int64_t time_ns); /* a signal may cut it short */

struct timespec lp_timespec(int64_t time_ns);

/*
 * The CPU time of whichever thread runs the VM. Any thread, and a signal
 * handler, can read it.
 */
typedef struct lp_cpu_clock {
  pthread_t thread;
  _Atomic clockid_t id;
  _Atomic int64_t offset;
  _Atomic int64_t latest; /* what a thread that has ended still reads as */
} lp_cpu_clock;

/* Follows the calling thread from here on, without a jump in the time. */
void lp_cpu_clock_bind(lp_cpu_clock *clock);

/* Binds it if the VM has moved to the calling thread, and says so. */
bool lp_cpu_clock_follow(lp_cpu_clock *clock);

/* Tells lp_cpu_clock_follow that this thread only acts for a VM. */
void lp_mark_timer_thread(bool marked);

int64_t lp_cpu_clock_read(lp_cpu_clock *clock);

/* The calling thread's. */
int64_t lp_own_cpu_time(void);

/* Whether the processor's counter ticks at one rate in every power state. */
bool lp_has_steady_counter(void);

static inline int64_t lp_read_counter(void) {
#ifdef __x86_64__
  return (int64_t)__builtin_ia32_rdtsc();
#else
  return 0;
#endif
}

#endif
