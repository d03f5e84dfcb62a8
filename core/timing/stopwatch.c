#include "timing/stopwatch.h"

/* No thread goes to sleep and wakes again in less. */
#define LONG_INTERVAL (4 * LP_MICROSECOND)

/* Long enough to learn the counter's rate to about a part in a thousand. */
#define FIRST_RATE_SPAN (50 * LP_MICROSECOND)

/* Reads both clocks at one moment, again if something came in between. */
static int64_t read_together(const lp_stopwatch *watch, int64_t *wall) {
  int64_t ticks = 0;
  for (int attempt = 0; attempt < 8; attempt++) {
    int64_t before = lp_wall_time();
    ticks = lp_stopwatch_ticks(watch);
    *wall = lp_wall_time();
    if (*wall - before < LP_MICROSECOND / 4) {
      break;
    }
  }
  return ticks;
}

/* The longer the run, the better the rate is known. */
static double learn_rate(lp_stopwatch *watch) {
  int64_t wall = 0;
  int64_t ticks = read_together(watch, &wall) - watch->first_ticks;
  if (ticks <= 0) {
    return (double)watch->scale / LP_FINE;
  }
  double rate = (double)(wall - watch->first_wall) / (double)ticks;
  watch->scale = (int64_t)(rate * LP_FINE + 0.5);
  watch->long_ticks = (uint64_t)(LONG_INTERVAL / rate);
  return rate;
}

void lp_stopwatch_start(lp_stopwatch *watch, lineprof_clock injected,
                        lp_cpu_clock *cpu) {
  *watch =
      (lp_stopwatch){.has_counter = !injected.read && lp_has_steady_counter(),
                     .scale = LP_FINE,
                     .long_ticks = LONG_INTERVAL,
                     .injected = injected,
                     .cpu = injected.read ? NULL : cpu};
  if (watch->has_counter) {
    watch->first_ticks = read_together(watch, &watch->first_wall);
    while (lp_wall_time() - watch->first_wall < FIRST_RATE_SPAN) {
    }
    learn_rate(watch);
  }
}

int64_t lp_stopwatch_slow_ticks(const lp_stopwatch *watch) {
  return watch->injected.read ? watch->injected.read(watch->injected.context)
                              : lp_wall_time();
}

int64_t lp_stopwatch_time(lp_stopwatch *watch) {
  return watch->cpu ? lp_cpu_clock_read(watch->cpu)
                    : lp_stopwatch_slow_ticks(watch);
}

int64_t lp_stopwatch_restart(lp_stopwatch *watch) {
  if (watch->cpu != NULL) {
    watch->synced_cpu = lp_cpu_clock_read(watch->cpu);
  }
  return watch->synced_ticks = lp_stopwatch_ticks(watch);
}

/*
 * The CPU clock is a system call, far too slow for every event. But a short
 * interval is all CPU time, so it is only needed here: what it has gained
 * beyond the short intervals since its last reading belongs to this one.
 */
int64_t lp_stopwatch_long_interval(lp_stopwatch *watch, int64_t from,
                                   int64_t to) {
  double rate = watch->has_counter ? learn_rate(watch) : 1;
  int64_t length =
      watch->has_counter ? (int64_t)((double)(to - from) * rate) : to - from;
  if (watch->cpu != NULL) {
    int64_t earlier = (int64_t)((double)(from - watch->synced_ticks) * rate);
    int64_t synced = watch->synced_cpu;
    lp_cpu_clock_follow(watch->cpu);
    lp_stopwatch_restart(watch);
    int64_t running = watch->synced_cpu - synced - earlier;
    length = running < length ? running : length;
  }
  return length > 0 ? length : 0;
}
