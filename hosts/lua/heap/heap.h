/*
 * Stands between Lua and its allocator. That is where a stock Lua shows threads
 * and functions coming and going, and where memory is measured.
 *
 * A host can read the allocator back and call it from any OS thread, or make
 * another state with it. So only calls from the thread that last claimed the
 * heap are measured, and a new state is given the original allocator.
 */
#ifndef LINEPROF_LUA_HEAP_HEAP_H
#define LINEPROF_LUA_HEAP_HEAP_H

#include "heap/live.h"
#include "vm/check.h"

#include <stdatomic.h>

/* Each is optional, and is given the heap's `context`. */
typedef struct lp_heap_watcher {
  /* Each call from the claiming thread that adds bytes, with their number. */
  void (*allocated)(void *context, size_t bytes);
  bool sees_frees; /* so `allocated` gets every other call too, with 0 */

  /* Who a block that is allocated now belongs to. `live` needs it. */
  lp_holder (*holder)(void *context);

  /*
   * All five or none. Any OS thread can call them, and all but the first about
   * any state's blocks.
   */
  void (*thread_made)(void *context, lua_State *thread);
  void (*thread_freed)(void *context, lua_State *thread);
  void (*proto_made)(void *context);
  void (*proto_freed)(void *context, const vm_proto *proto);
  void (*summoned)(void *context);

  /* The host replaced the allocator, so frees have gone unseen. */
  void (*bypassed)(void *context);
} lp_heap_watcher;

typedef struct lp_heap {
  lineprof_session *session;
  vm_global *global;
  vm_sizes sizes;
  bool measures; /* the heap's size */
  bool tracks;   /* its live blocks too */
  lp_heap_watcher watcher;
  void *context;

  struct lp_heap_slot *_Atomic slot; /* NULL if the allocator is not watched */
  lua_Alloc trusted; /* the state's allocator when last checked */
  bool reached;
  int64_t first_bytes;
  _Atomic int64_t peak_bytes;
  lp_live live;
} lp_heap;

/* The first five fields must be set. It stays out if it has nothing to do. */
bool lp_heap_start(lp_heap *heap, lp_heap_watcher watcher, void *context,
                   lineprof_error *error);

/* No callback runs afterwards. The session must not be held. */
void lp_heap_stop(lp_heap *heap);

/*
 * Says that the calling thread runs the state, and stands in between again if
 * the host has replaced the allocator.
 */
void lp_heap_claim(lp_heap *heap);

static inline bool lp_heap_is_bypassed(const lp_heap *heap) {
  return heap->trusted != vm_allocator_of(heap->global);
}

/*
 * Has the next allocation call `summoned`. That reaches whichever OS thread
 * runs the state, and touches nothing of the VM's. It is safe in a signal
 * handler.
 */
void lp_heap_summon(const lp_heap *heap);

/* For an engine that knows when a collection may have ended. */
static inline void lp_heap_look(lp_heap *heap) {
  if (VM_UNLIKELY(heap->tracks)) {
    lp_live_look(&heap->live);
  }
}

/* Hands the heap's figures over, or starts them again. */
void lp_heap_flush(lp_heap *heap, const vm_reader *reader);
void lp_heap_reset(lp_heap *heap);

#endif
