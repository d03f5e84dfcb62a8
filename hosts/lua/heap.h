/*
 * Stands between Lua and its allocator. That is where the stock engines learn
 * of threads and functions that come and go, and where memory is measured.
 */
#ifndef LINEPROF_LUA_HEAP_H
#define LINEPROF_LUA_HEAP_H

#include "vm/layout.h"

#include <stdatomic.h>

struct lp_recording;

typedef struct lp_heap {
  struct lp_heap_slot *slot; /* NULL if the allocator is not watched */
  _Atomic lua_Alloc trusted; /* the state's allocator when last checked */
  bool reached;
  int64_t bytes;
  int64_t first_bytes;
  int64_t peak_bytes;
} lp_heap;

bool lp_heap_start(struct lp_recording *recording, lineprof_error *error);
void lp_heap_stop(struct lp_recording *recording);

/*
 * A host may have replaced the allocator, and then frees have gone unseen. In
 * that case this forgets every address, and stands in between again. It runs on
 * the VM's thread.
 */
void lp_heap_check(struct lp_recording *recording);

/* A session's `flush` and `reset` callbacks. */
void lp_heap_flush(void *context);
void lp_heap_reset(void *context);

#endif
