/*
 * Every thread of a state. Stock Lua announces neither a coroutine nor a switch
 * to one, so the list starts from a walk over the heap, and the allocator keeps
 * it exact: a thread leaves it before its memory is freed.
 */
#ifndef LINEPROF_LUA_ENGINES_STOCK_THREADS_H
#define LINEPROF_LUA_ENGINES_STOCK_THREADS_H

#include "base/map.h"
#include "base/spinlock.h"
#include "vm/live.h"

typedef struct lp_threads {
  lua_State **all; /* those marked as having the engine's hook come first */
  size_t count;
  size_t capacity;
  size_t marked_count;
  lp_map places; /* a thread -> its engine's data, and its index in `all` */
  lp_spinlock lock;
} lp_threads;

/*
 * The VM's thread takes this to change the list, and any other to read it. A
 * signal handler may only try. Nothing else is locked under it.
 */
bool lp_threads_try_lock(lp_threads *threads);
void lp_threads_lock(lp_threads *threads);
void lp_threads_unlock(lp_threads *threads);

/* These lock it themselves. Filling forgets what was there before. */
void lp_threads_fill(lp_threads *threads, lua_State *main);
void lp_threads_add(lp_threads *threads, lua_State *thread, bool marked);
void *lp_threads_remove(lp_threads *threads, const lua_State *thread);

void lp_threads_free(lp_threads *threads);

/* The list is locked. A thread that is not in it is left alone. */
void lp_threads_mark(lp_threads *threads, const lua_State *thread, bool marked);

static inline lp_entry *lp_place_of(const lp_threads *threads,
                                    const void *thread) {
  return thread ? lp_map_find(&threads->places, (uintptr_t)thread, 0) : NULL;
}

#endif
