/* Times the intervals between events. */
#ifndef LINEPROF_TIMING_STOPWATCH_H
#define LINEPROF_TIMING_STOPWATCH_H

#include "os/clock.h"

/* Costs below a nanosecond matter, so events are timed in 1/65536 of one. */
#define LP_FINE INT64_C(65536)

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
  if (__builtin_expect(watch->has_counter, 1)) {
    return lp_read_counter();
  }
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
