/*
 * Every thread of a state. Stock Lua announces neither a coroutine nor a switch
 * to one, so the list starts from a walk over the heap, and the allocator keeps
 * it exact. A thread leaves it before its memory is freed, under a lock that
 * the timer also takes, so no timer ever touches a freed one.
 */
#ifndef LINEPROF_LUA_STOCK_THREADS_H
#define LINEPROF_LUA_STOCK_THREADS_H

#include "map.h"
#include "vm/layout.h"

#include <stdatomic.h>

struct lp_recording;

/* Lua allows about 200 nested resumes. */
enum { LP_MAX_ACTIVE = 256 };

typedef struct lp_threads {
  vm_thread **all; /* those known to have the hook come first */
  size_t count;
  size_t capacity;
  size_t hooked_count;
  lp_map places; /* a thread -> its engine's data, and its index in `all` */
  atomic_bool locked;
} lp_threads;

bool lp_threads_start(struct lp_recording *recording, lineprof_error *error);
void lp_threads_free(struct lp_recording *recording); /* and removes the hook */
void lp_threads_find_all(struct lp_recording *recording);

/* From the allocator, with a block that may or may not be a thread. */
void lp_threads_add_new(struct lp_recording *recording, void *block);
void lp_threads_remove(struct lp_recording *recording, void *thread);

/* For the VM's thread to change the list, and for any other to read it. */
void lp_threads_lock(lp_threads *threads);
void lp_threads_unlock(lp_threads *threads);

/* Sets the engine's hook wherever there is none, or takes it off one thread. */
void lp_threads_hook_all(struct lp_recording *recording, int mask, int period);
void lp_threads_unhook(struct lp_recording *recording, vm_thread *thread);

/* Lists the threads that run or wait for another, outermost first. */
size_t lp_threads_active(const struct lp_recording *recording,
                         vm_thread *active[static LP_MAX_ACTIVE]);

/*
 * Sets the engine's hook on those threads, from a signal handler or from the
 * timer thread. Only a handler, on the thread that runs them, can also reach
 * into a loop that makes no calls; it learns which thread runs in `innermost`.
 */
lineprof_activity lp_threads_arm(struct lp_recording *recording, int mask,
                                 int period, vm_thread **innermost);

#endif
