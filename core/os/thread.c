#include "os/thread.h"

#include "os/clock.h"
#include "os/scheduling.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * The thread writes reports, compiles source text, and may run the program's
 * exit handlers. musl would give it 128 KiB. Only pages that it touches count.
 */
#define SMALLEST_STACK ((size_t)2 << 20)

static int create(lp_thread *thread, void *(*run)(void *)) {
  pthread_attr_t attributes;
  size_t size = 0;
  int failure = pthread_attr_init(&attributes);
  if (failure != 0) {
    return failure;
  }
  pthread_attr_getstacksize(&attributes, &size);
  if (size < SMALLEST_STACK) {
    pthread_attr_setstacksize(&attributes, SMALLEST_STACK);
  }
  failure = pthread_create(thread, &attributes, run, NULL);
  pthread_attr_destroy(&attributes);
  return failure;
}

int lp_thread_start(lp_thread *thread, void *(*run)(void *)) {
  sigset_t all;
  sigset_t old;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &old);
  int failure = create(thread, run);
  pthread_sigmask(SIG_SETMASK, &old, NULL);
  return failure;
}

void lp_thread_join(lp_thread thread) { pthread_join(thread, NULL); }

bool lp_thread_is_current(lp_thread thread) {
  return pthread_equal(thread, pthread_self());
}

void lp_thread_become_timer(void) {
  lp_mark_timer_thread(true);
  prctl(PR_SET_NAME, "lineprof");
  lp_make_punctual();
}

/*
 * The first thread loses that link when it ends, but stays in the list of
 * tasks. Opening a file there would take a descriptor from under the program.
 */
bool lp_thread_is_last(void) {
  enum { LINKS_WITH_TWO_TASKS = 4 };
  char byte = 0;
  struct stat tasks;
  return readlink("/proc/self/exe", &byte, 1) < 0 && errno == ENOENT &&
         stat("/proc/self/task", &tasks) == 0 &&
         tasks.st_nlink == LINKS_WITH_TWO_TASKS;
}

void lp_thread_become_ordinary(void) {
  sigset_t none;
  sigemptyset(&none);
  lp_mark_timer_thread(false);
  pthread_sigmask(SIG_SETMASK, &none, NULL);
}

void lp_lock_take(lp_lock *lock) { pthread_mutex_lock(lock); }

void lp_lock_release(lp_lock *lock) { pthread_mutex_unlock(lock); }

bool lp_on_fork(void (*before)(void), void (*in_parent)(void),
                void (*in_child)(void)) {
  return pthread_atfork(before, in_parent, in_child) == 0;
}
