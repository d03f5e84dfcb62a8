#include "os/waits.h"

#include <sys/resource.h>

/* No thread is kept from a processor for this many looks in a row. */
enum { MOST_LOOKS = 8 };

lp_thread_usage lp_own_usage(void) {
  struct rusage usage = {.ru_nvcsw = 0};
  getrusage(RUSAGE_THREAD, &usage);
  return (lp_thread_usage){usage.ru_nvcsw,
                           usage.ru_utime.tv_sec * LP_SECOND +
                               usage.ru_utime.tv_usec * LP_MICROSECOND};
}

static bool has_any_thread_blocked(lp_sleep_watch *watch) {
  struct rusage all = {.ru_nvcsw = 0};
  long before = watch->blocks;
  getrusage(RUSAGE_SELF, &all);
  watch->blocks = all.ru_nvcsw - lp_own_usage().blocks;
  return watch->blocks != before;
}

/* The caller may have taken that very thread's processor, so it steps aside. */
static bool stays_still(lp_cpu_clock *clock, int64_t cpu) {
  lp_sleep(20 * LP_MICROSECOND);
  return lp_cpu_clock_read(clock) == cpu;
}

bool lp_stands_still(lp_cpu_clock *clock, int64_t cpu) {
  return lp_cpu_clock_read(clock) == cpu && stays_still(clock, cpu);
}

bool lp_is_asleep(lp_sleep_watch *watch, lp_cpu_clock *clock, int64_t cpu) {
  if (lp_cpu_clock_read(clock) != cpu) {
    return false;
  }
  if (cpu != watch->still_at) {
    watch->still_at = cpu;
    watch->looks = 0;
    watch->is_asleep = has_any_thread_blocked(watch) && stays_still(clock, cpu);
  } else if (!watch->is_asleep) {
    watch->is_asleep = ++watch->looks == MOST_LOOKS;
  }
  return watch->is_asleep;
}
