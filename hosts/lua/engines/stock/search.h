/*
 * Finds the Lua threads that are running, without asking the VM. Where there
 * are too many to look at each, the C stack tells: a running thread's address
 * is on it.
 */
#ifndef LINEPROF_LUA_ENGINES_STOCK_SEARCH_H
#define LINEPROF_LUA_ENGINES_STOCK_SEARCH_H

#include "engines/stock/threads.h"
#include "vm/stack.h"

/* Lua allows about 200 nested resumes. */
enum { LP_LONGEST_CHAIN = 256 };

/*
 * Lists at most `room` threads that may be running: all of them if they fit,
 * and else the main one and those named on the C stack from `stack` upward. The
 * list of threads is locked. It is safe in a signal handler.
 */
size_t lp_list_candidates(const lp_threads *threads, lua_State *main,
                          uintptr_t stack, lua_State **candidates, size_t room);

/* Whether the C stack holds that word, from `stack` upward. Also safe there. */
bool lp_stack_holds(uintptr_t stack, const void *word);

/* The threads that run or wait for another, outermost first. */
typedef struct lp_chain {
  size_t count;
  struct lp_link {
    lua_State *thread;
    uintptr_t depth; /* an address on the C stack, so lower is deeper */
  } links[LP_LONGEST_CHAIN];
} lp_chain;

/* Of several C stacks that run Lua, it takes the one near `stack`. */
void lp_find_chain(lp_threads *threads, const vm_reader *reader,
                   const vm_global *global, lua_State *main, uintptr_t stack,
                   lp_chain *chain);

#endif
