/*
 * What a wired Lua and the dispatch engine share. The macros that use it are in
 * macros.h and each family's wiring.h, and wire.cmake lists where they go.
 *
 * Counting. Each instruction has two counters, and each call from Lua code one.
 *
 * Time. A counted instruction also stores its counters' address in `position`.
 * The timer thread reads that word, which it never follows, and raises `due`.
 * Every place where the stack changes checks `due` first, so the VM's own
 * thread sees the very stack that the timer interrupted.
 *
 * Collection. An allocation that takes `countdown` below zero raises `due` too,
 * and the poll keeps its stack. The collector's time goes to those stacks.
 *
 * Threads. `path` lists the Lua threads that run or wait for another. Fibers,
 * and OS threads that share a state, leave Lua in any order. So the path is
 * only a belief: every return from C checks it, and has it mended if it is
 * wrong.
 */
#ifndef LINEPROF_LUA_VM_WIRING_H
#define LINEPROF_LUA_VM_WIRING_H

#include "base/map.h"

struct lua_State;

/* Lua allows about 200 nested resumes. */
enum { LINEPROF_LONGEST_PATH = 256 };

/*
 * A state has the dormant one until it is first recorded, and from then on one
 * of its own. That is not in Lua's memory, which a host may drop at any time.
 */
typedef struct lineprof_wiring {
  const lineprof_counter *position;
  int due;
  int counting;
  const void *watched; /* the frame whose return a span waits for, or NULL */
  struct lp_recording *recording; /* NULL when profiling is off */
  unsigned era; /* counts the starts, each of which outdates any position */
  int is_awake; /* it is not the dormant one */
  struct lua_State *running; /* the end of the path, or NULL */
  lp_map calls;           /* a site and a callee -> a lineprof_call_counter */
  const void *collecting; /* the frame under the collector, while it runs */
  int was_asked;          /* the program is in a call of lua_gc */
  int has_failed;         /* an error may have dropped that frame */
  int64_t collections;
  int64_t countdown; /* of bytes, to the next allocation that is sampled */
  size_t depth;
  struct lua_State *path[LINEPROF_LONGEST_PATH];
} lineprof_wiring;

#pragma GCC visibility push(hidden)
/* The position in a function that has no counters. */
extern const lineprof_counter lineprof_nowhere;
extern const lineprof_wiring lineprof_dormant;

/* Lua's side: two fields that the wiring adds, and a way to be looked at. */
lineprof_wiring **lineprof_wiring_of(struct lua_State *state);
lineprof_counter **lineprof_counters_of(const void *proto);
void lineprof_set_traps(struct lua_State *state);

/* The engine's side. */
lineprof_counter *lineprof_wired_attach(lineprof_wiring *wiring,
                                        const void *proto);
void lineprof_wired_poll(lineprof_wiring *wiring, const void *returned);
void lineprof_wired_settle(lineprof_wiring *wiring, struct lua_State *state);
void lineprof_wired_enter(lineprof_wiring *wiring, struct lua_State *state);
void lineprof_wired_leave(lineprof_wiring *wiring, struct lua_State *state,
                          int entered, int status);
void lineprof_wired_return(lineprof_wiring *wiring, struct lua_State *state);
void lineprof_wired_unwound(lineprof_wiring *wiring, struct lua_State *state);
void lineprof_wired_call(lineprof_wiring *wiring, struct lua_State *state);
void lineprof_wired_tail_call(lineprof_wiring *wiring, struct lua_State *state,
                              const void *proto);
void lineprof_wired_collect(lineprof_wiring *wiring, struct lua_State *state);
void lineprof_wired_collected(lineprof_wiring *wiring, struct lua_State *state);
void lineprof_wired_allocated(lineprof_wiring *wiring, size_t bytes);
void lineprof_wired_load(lineprof_wiring *wiring, struct lua_State *state);
void lineprof_wired_free_proto(lineprof_wiring *wiring, const void *proto);
void lineprof_wired_free_thread(lineprof_wiring *wiring,
                                struct lua_State *thread);
void lineprof_wired_close(lineprof_wiring *wiring);
void lineprof_wired_open(struct lua_State *state);
void lineprof_wired_libraries(struct lua_State *state);
void lineprof_wired_interpreter(struct lua_State *state);
#pragma GCC visibility pop

#define LINEPROF_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Plain moves either way, but a compiler optimises less around atomics. */
#ifdef LINEPROF_THREAD_SANITIZER
#define LINEPROF_DUE(wiring) __atomic_load_n(&(wiring)->due, __ATOMIC_RELAXED)
#define LINEPROF_STORE(wiring, value)                                          \
  __atomic_store_n(&(wiring)->position, value, __ATOMIC_RELAXED)
#else
#define LINEPROF_DUE(wiring) (*(volatile int *)&(wiring)->due)
#define LINEPROF_STORE(wiring, value)                                          \
  (*(const lineprof_counter *volatile *)&(wiring)->position = (value))
#endif

static inline void lineprof_set_due(lineprof_wiring *wiring, int due) {
  __atomic_store_n(&wiring->due, due, __ATOMIC_SEQ_CST);
}

#endif
