/* Stands between LuaJIT and its allocator, if there is anything to measure. */
#ifndef LINEPROF_LUAJIT_HEAP_HEAP_H
#define LINEPROF_LUAJIT_HEAP_HEAP_H

#include "heap/live.h"
#include "vm/check.h"

#include <stdatomic.h>

typedef struct lp_heap_watcher {
  void (*allocated)(void *context, size_t bytes); /* that each call added */
  void (*thread_freed)(void *context, lua_State *thread); /* or a lookalike */
} lp_heap_watcher;

typedef struct lp_heap {
  lineprof_session *session;
  vm_global *global;
  vm_sizes sizes;
  bool measures; /* the heap's size */
  bool tracks;   /* its live blocks too, for an engine that reports events */

  lua_State *main;
  struct lp_relay *relay; /* NULL if the allocator is not watched */
  const lp_heap_watcher *watcher;
  void *context;
  int64_t first_bytes;
  _Atomic int64_t peak_bytes;
  lp_live live;
} lp_heap;

/* The first five fields must be set. `watcher` may be NULL. */
bool lp_heap_start(lp_heap *heap, lua_State *main,
                   const lp_heap_watcher *watcher, void *context,
                   lineprof_error *error);
void lp_heap_stop(lp_heap *heap);

/* Says that the calling thread runs the state. */
void lp_heap_claim(lp_heap *heap);

/* Hands the heap's figures over, or starts them again. */
void lp_heap_flush(lp_heap *heap, const vm_reader *reader);
void lp_heap_reset(lp_heap *heap);

#endif
