/*
 * Sets the engine's hook from a signal handler or from the allocator, which are
 * not told what runs. They may be on an OS thread that has handed the state to
 * another, or whose host has dropped the state's memory. So each Lua thread is
 * first read through a checked copy, and is written to only if that shows it
 * to be running on this very C stack.
 */
#ifndef LINEPROF_LUA_ENGINES_STOCK_REACH_H
#define LINEPROF_LUA_ENGINES_STOCK_REACH_H

#include "engines/stock/stock.h"

typedef struct lp_arming {
  int mask;
  int period;
  bool includes_idle; /* the main thread too, if nothing runs anywhere */
} lp_arming;

/* With `registers`, which are a signal's, it also leaves a sighting. */
lineprof_activity lp_reach(lp_stock *stock, lp_arming arming,
                           const lineprof_registers *registers);

#endif
