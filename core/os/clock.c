#include "os/clock.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

static int (*read_clock)(clockid_t id, struct timespec *time) = clock_gettime;

#ifdef __GLIBC__
/* Only the C library's own has a version. */
static void *find_library_clock(void) {
  void *found = dlvsym(RTLD_DEFAULT, "clock_gettime", "GLIBC_2.17");
  return found ? found : dlvsym(RTLD_DEFAULT, "clock_gettime", "GLIBC_2.27");
}
#else
/* musl has no versions, and answers to this name whatever its file is called.
 */
static void *find_library_clock(void) {
  void *library = dlopen("libc.so", RTLD_LAZY | RTLD_NOLOAD);
  return library ? dlsym(library, "clock_gettime") : NULL;
}
#endif

/*
 * Tools such as faketime replace clock_gettime, to stop, shift or speed up the
 * program's time. The C library's own is true.
 */
__attribute__((constructor)) static void find_true_clock(void) {
  void *found = find_library_clock();
  if (found != NULL) {
    *(void **)&read_clock = found;
  }
}

static int64_t nanoseconds(struct timespec time) {
  return time.tv_sec * LP_SECOND + time.tv_nsec;
}

struct timespec lp_timespec(int64_t time_ns) {
  return (struct timespec){time_ns / LP_SECOND, time_ns % LP_SECOND};
}

int64_t lp_wall_time(void) {
  struct timespec time = {0};
  read_clock(CLOCK_MONOTONIC, &time);
  return nanoseconds(time);
}

void lp_sleep(int64_t time_ns) {
  struct timespec time = lp_timespec(time_ns);
  syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &time, NULL);
}

int64_t lp_cpu_clock_read(lp_cpu_clock *clock) {
  struct timespec time;
  /* A clock that was never bound is zeroed, which spells CLOCK_REALTIME. */
  if (clock->id == CLOCK_REALTIME || read_clock(clock->id, &time) != 0) {
    return clock->latest;
  }
  int64_t now = nanoseconds(time) + clock->offset;
  clock->latest = now;
  return now;
}

int64_t lp_own_cpu_time(void) {
  struct timespec time = {0};
  read_clock(CLOCK_THREAD_CPUTIME_ID, &time);
  return nanoseconds(time);
}

void lp_cpu_clock_bind(lp_cpu_clock *clock) {
  clockid_t id = CLOCK_THREAD_CPUTIME_ID;
  struct timespec time = {0};
  int64_t before = lp_cpu_clock_read(clock);
  clock->thread = pthread_self();
  pthread_getcpuclockid(clock->thread, &id);
  read_clock(id, &time);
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

bool lp_has_steady_counter(void) {
#ifdef __x86_64__
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && (edx & 1U << 8);
#else
  return false;
#endif
}
