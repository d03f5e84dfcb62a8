#include "record/clock.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

/* No thread goes to sleep and wakes again in less. */
#define LONG_INTERVAL (4 * LP_MICROSECOND)

/* Long enough to learn the counter's rate to about a part in a thousand. */
#define FIRST_RATE_SPAN (50 * LP_MICROSECOND)

static int64_t nanoseconds(struct timespec time) {
  return time.tv_sec * LP_SECOND + time.tv_nsec;
}

struct timespec lp_timespec(int64_t time_ns) {
  return (struct timespec){time_ns / LP_SECOND, time_ns % LP_SECOND};
}

int64_t lp_wall_time(void) {
  struct timespec time = {0};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return nanoseconds(time);
}

int64_t lp_cpu_clock_read(lp_cpu_clock *clock) {
  struct timespec time;
  /* A clock that was never bound is zeroed, which spells CLOCK_REALTIME. */
  if (clock->id == CLOCK_REALTIME || clock_gettime(clock->id, &time) != 0) {
    return clock->latest;
  }
  int64_t now = nanoseconds(time) + clock->offset;
  clock->latest = now;
  return now;
}

void lp_cpu_clock_bind(lp_cpu_clock *clock) {
  clockid_t id = CLOCK_THREAD_CPUTIME_ID;
  struct timespec time = {0};
  int64_t before = lp_cpu_clock_read(clock);
  clock->thread = pthread_self();
  pthread_getcpuclockid(clock->thread, &id);
  clock_gettime(id, &time);
  clock->offset = before - nanoseconds(time);
  clock->id = id;
}

static _Thread_local bool is_timer_thread;

void lp_mark_timer_thread(bool marked) { is_timer_thread = marked; }

bool lineprof_on_timer_thread(void) { return is_timer_thread; }

bool lp_cpu_clock_follow(lp_cpu_clock *clock) {
  bool moved =
      !is_timer_thread && !pthread_equal(clock->thread, pthread_self());
  if (moved) {
    lp_cpu_clock_bind(clock);
  }
  return moved;
}

/* Whether the counter ticks at one rate in every power state. */
static bool has_steady_counter(void) {
#ifdef __x86_64__
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && (edx & 1U << 8);
#else
  return false;
#endif
}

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
  *watch = (lp_stopwatch){.has_counter = !injected.read && has_steady_counter(),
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
