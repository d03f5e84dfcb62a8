/*
 * Keeps another thread and the events out of the tables at the same time. An
 * event is too short to take a lock, so it only says that it is busy. The other
 * thread takes the keeper's lock, closes the gate, fences every thread, and
 * then reads `busy`: an event that began earlier shows there, and a later one
 * finds the gate closed and waits for the lock.
 *
 * The timer thread reports events of its own while it has the lock. Those leave
 * `busy` alone, or the VM's next event would take itself to be inside one.
 */
#ifndef LINEPROF_RECORD_GATE_H
#define LINEPROF_RECORD_GATE_H

#include <lineprof/lineprof.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct lp_gate_keeper {
  void (*lock)(void *context, bool may_poll);
  void (*unlock)(void *context);
  void *context;
} lp_gate_keeper;

typedef struct lp_gate {
  atomic_uint busy; /* how many events have begun: a host's can hold others */
  atomic_bool closed;
  bool locked;       /* by the outermost */
  unsigned borrowed; /* how many have begun on the timer thread */
  lp_gate_keeper keeper;
} lp_gate;

static inline void lp_gate_enter(lp_gate *gate, bool may_poll) {
  if (__builtin_expect(
          atomic_load_explicit(&gate->closed, memory_order_relaxed), 0) &&
      lineprof_on_timer_thread()) {
    gate->borrowed++;
    gate->locked = true;
    return;
  }
  unsigned depth = atomic_load_explicit(&gate->busy, memory_order_relaxed) + 1;
  atomic_store_explicit(&gate->busy, depth, memory_order_relaxed);
  atomic_signal_fence(memory_order_seq_cst);
  if (__builtin_expect(
          atomic_load_explicit(&gate->closed, memory_order_acquire), 0) &&
      depth == 1) {
    gate->keeper.lock(gate->keeper.context, may_poll);
    gate->locked = true;
  }
}

static inline void lp_gate_leave(lp_gate *gate) {
  unsigned depth = atomic_load_explicit(&gate->busy, memory_order_relaxed) - 1;
  if (__builtin_expect(gate->locked, 0)) {
    if (gate->borrowed > 0) {
      gate->locked = --gate->borrowed > 0;
      return;
    }
    if (depth == 0) {
      gate->locked = false;
      gate->keeper.unlock(gate->keeper.context);
    }
  }
  atomic_store_explicit(&gate->busy, depth, memory_order_release);
}

#endif
