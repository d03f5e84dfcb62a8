#include "os/mutex.h"

/* These locks are usually held for less time than a sleep would cost. */
enum { SPINS = 400 };

void lp_mutex_init(lp_mutex *mutex) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(mutex, &attributes);
  pthread_mutexattr_destroy(&attributes);
}

void lp_mutex_destroy(lp_mutex *mutex) { pthread_mutex_destroy(mutex); }

bool lp_mutex_try(lp_mutex *mutex) { return pthread_mutex_trylock(mutex) == 0; }

void lp_mutex_lock(lp_mutex *mutex) {
  for (int spin = 0; spin < SPINS; spin++) {
    if (lp_mutex_try(mutex)) {
      return;
    }
  }
  pthread_mutex_lock(mutex);
}

void lp_mutex_unlock(lp_mutex *mutex) { pthread_mutex_unlock(mutex); }
