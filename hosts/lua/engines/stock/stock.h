/*
 * What the two engines for a stock Lua share: the list of threads, and Lua's
 * one debug hook. A hook of the program's always wins.
 */
#ifndef LINEPROF_LUA_ENGINES_STOCK_STOCK_H
#define LINEPROF_LUA_ENGINES_STOCK_STOCK_H

#include "engines/stock/misses.h"
#include "engines/stock/search.h"
#include "recording/wrap.h"
#include "vm/hooks.h"

/* Where a tick found the VM. */
typedef struct lp_sighting {
  lua_State *thread; /* NULL if there was none */
  vm_frame_view frame;
  lineprof_registers registers;
} lp_sighting;

/* Each engine's own block starts with one. */
typedef struct lp_stock {
  lp_recording *recording;
  lua_Hook hook;
  lp_threads threads;
  lp_misses misses;
  lp_sighting sighting; /* the first since the last sample; under their lock */
  _Atomic uintptr_t stack; /* on the C stack, where the VM last polled */
  lp_chain chain;          /* under the session's lock, or within an event */

  /* The debug library's own functions. */
  lua_CFunction get_hook;
  lua_CFunction set_hook;
  lua_CFunction yield;
  lua_Hook lua_hook; /* which calls the function given to debug.sethook */
} lp_stock;

static inline lp_stock *lp_stock_of(const lp_recording *recording) {
  return recording->own;
}

/* Fails if another tool's hook is set. The watcher is given the recording. */
bool lp_stock_start(lp_recording *recording, lua_Hook hook,
                    lp_heap_watcher watcher, lineprof_error *error);

/* Takes the engine's hook off every thread. */
void lp_stock_stop(lp_stock *stock);

/* From the engine's hook. */
void lp_stock_poll(lp_stock *stock);

/* Returns the chain of running threads, which lasts until the next call. */
lp_chain *lp_stock_find_chain(lp_stock *stock, const vm_reader *reader);

/* Notes in the profile that another hook has taken over somewhere. */
void lp_note_foreign_hook(lp_recording *recording);

/* Does so if any thread has one now: C code sets hooks unannounced. */
void lp_look_for_foreign_hooks(void *context);

static inline bool lp_is_foreign(const lp_stock *stock, lua_Hook hook) {
  return hook != NULL && hook != stock->hook;
}

#endif
