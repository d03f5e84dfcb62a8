/* The system's clocks, and a cheap counter to read at every event. */
#ifndef LINEPROF_RECORD_CLOCK_H
#define LINEPROF_RECORD_CLOCK_H

#include <lineprof/lineprof.h>

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#define LP_MICROSECOND INT64_C(1000)
#define LP_MILLISECOND INT64_C(1000000)
#define LP_SECOND INT64_C(1000000000)

/* Costs below a nanosecond matter, so events are timed in 1/65536 of one. */
#define LP_FINE INT64_C(65536)

int64_t lp_wall_time(void);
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

/* Times the intervals between events. */
typedef struct lp_stopwatch {
  bool has_counter;    /* ticks are the processor's, and not nanoseconds */
  int64_t scale;       /* LP_FINE nanoseconds per tick */
  uint64_t long_ticks; /* an interval this long may hide a wait */
  lineprof_clock injected;
  lp_cpu_clock *cpu; /* NULL for wall time */
  int64_t first_ticks;
  int64_t first_wall;
  int64_t synced_ticks;
  int64_t synced_cpu;
} lp_stopwatch;

void lp_stopwatch_start(lp_stopwatch *watch, lineprof_clock injected,
                        lp_cpu_clock *cpu);

int64_t lp_stopwatch_slow_ticks(const lp_stopwatch *watch);

static inline int64_t lp_stopwatch_ticks(const lp_stopwatch *watch) {
#ifdef __x86_64__
  if (__builtin_expect(watch->has_counter, 1)) {
    return (int64_t)__builtin_ia32_rdtsc();
  }
#endif
  return lp_stopwatch_slow_ticks(watch);
}

/* Reads the chosen clock itself, in nanoseconds. */
int64_t lp_stopwatch_time(lp_stopwatch *watch);

/* Returns the ticks to time from, after a stretch that was not timed. */
int64_t lp_stopwatch_restart(lp_stopwatch *watch);

/* The nanoseconds of the chosen clock in an interval of long_ticks or more. */
int64_t lp_stopwatch_long_interval(lp_stopwatch *watch, int64_t from,
                                   int64_t to);

#endif
