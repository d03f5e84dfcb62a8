/* A lock for a few instructions, which a signal handler may try. */
#ifndef LINEPROF_LUA_BASE_SPINLOCK_H
#define LINEPROF_LUA_BASE_SPINLOCK_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef atomic_bool lp_spinlock;

static inline bool lp_spin_try(lp_spinlock *lock) {
  return !atomic_exchange_explicit(lock, true, memory_order_acquire);
}

static inline void lp_spin_lock(lp_spinlock *lock) {
  while (!lp_spin_try(lock)) {
    sched_yield();
  }
}

static inline void lp_spin_unlock(lp_spinlock *lock) {
  atomic_store_explicit(lock, false, memory_order_release);
}

#endif
