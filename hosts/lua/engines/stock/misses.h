/*
 * Notices Lua code that goes on running where the hook does not fire. Both of
 * these are safe on any thread, and in a signal handler.
 */
#ifndef LINEPROF_LUA_ENGINES_STOCK_MISSES_H
#define LINEPROF_LUA_ENGINES_STOCK_MISSES_H

#include "vm/stack.h"

#include <stdatomic.h>

typedef struct lp_misses {
  _Atomic uint64_t last_seen;
  atomic_int in_a_row;
  atomic_bool were_many; /* at any time */
} lp_misses;

/* For a top frame that a copy has shown. Only a Lua function's counts. */
void lp_misses_add(lp_misses *misses, const vm_frame_view *top);

/* The hook has fired. */
static inline void lp_misses_end(lp_misses *misses) { misses->in_a_row = 0; }

#endif
