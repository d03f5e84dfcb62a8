/*
 * The bodies of the macros that wire.cmake puts into a copy of Lua's source.
 * They are expanded there, and use its names.
 *
 * Counting. Each instruction has two counters. The loop has a second jump
 * table, whose entries count and then fall into the plain ones, so with
 * profiling off it does no more work per instruction than stock Lua.
 *
 * Time. A counting entry also stores its counters' address in `position`. The
 * timer thread reads that word, which it never follows, and raises `due`. Every
 * place where the stack changes checks `due` first, so the VM's own thread sees
 * the very stack that the timer interrupted.
 */
#ifndef LINEPROF_WIRING_H
#define LINEPROF_WIRING_H

#include "map.h"
#include "vm/opcodes.h"

#include <stddef.h>

struct lua_State;

/* A thread that runs or waits, in a chain on the C stack. */
typedef struct lineprof_link {
  struct lua_State *thread;
  struct lineprof_link *outer;
} lineprof_link;

/* One per state. */
typedef struct lineprof_wiring {
  const lineprof_counter *position;
  int due;
  int counting;
  struct lp_recording *recording; /* NULL when profiling is off */
  lp_map calls; /* a site and a callee -> calls, and tail calls among them */
  struct lua_State *running;
  lineprof_link *chain;
  const void *collecting; /* the frame under the collector, while it runs */
  int64_t collections;
  int reviews_switches;
} lineprof_wiring;

#pragma GCC visibility push(hidden)
/* The position in a function that has no counters. */
extern const lineprof_counter lineprof_nowhere;

lineprof_wiring *lineprof_wiring_of(struct lua_State *state);
lineprof_counter *lineprof_wired_attach(lineprof_wiring *wiring, void *address);
void lineprof_wired_poll(lineprof_wiring *wiring, const void *returned);
void lineprof_wired_call(lineprof_wiring *wiring, struct lua_State *state,
                         const void *function);
void lineprof_wired_tail_call(lineprof_wiring *wiring, struct lua_State *state,
                              const void *function);
void lineprof_wired_collect(lineprof_wiring *wiring, struct lua_State *state);
void lineprof_wired_switch(lineprof_wiring *wiring);
void lineprof_wired_load(lineprof_wiring *wiring, struct lua_State *state);
void lineprof_wired_free(lineprof_wiring *wiring, const void *proto);
void lineprof_wired_open(struct lua_State *state);
void lineprof_wired_libraries(struct lua_State *state);
void lineprof_wired_interpreter(struct lua_State *state);
#pragma GCC visibility pop

#define LINEPROF_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LINEPROF_OF(L) (&G(L)->lineprof)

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

#define LINEPROF_CHECK(L)                                                      \
  if (LINEPROF_UNLIKELY(LINEPROF_DUE(LINEPROF_OF(L))))                         \
  lineprof_wired_poll(LINEPROF_OF(L), NULL)

#define LINEPROF_WHEN_ON(L, event, ...)                                        \
  if (LINEPROF_UNLIKELY(LINEPROF_OF(L)->recording))                            \
  lineprof_wired_##event(LINEPROF_OF(L), __VA_ARGS__)

/*
 * A call from Lua code is made by the instruction at `position`, and was most
 * likely seen before. All other calls go the long way.
 */
static inline int lineprof_count_call(lineprof_wiring *wiring,
                                      uintptr_t callee) {
  uintptr_t site = (uintptr_t)wiring->position;
  lp_entry *entry =
      &wiring->calls.entries[lp_map_home(&wiring->calls, site, callee)];
  if (LINEPROF_UNLIKELY(entry->key != site || entry->second_key != callee ||
                        LINEPROF_DUE(wiring) || !wiring->counting)) {
    return 0;
  }
  entry->numbers[0]++;
  return 1;
}

#define LINEPROF_CALL(L, ci, key, function)                                    \
  if (LINEPROF_OF(L)->recording &&                                             \
      LINEPROF_UNLIKELY(                                                       \
          (ci->previous->callstatus & (CIST_C | CIST_FIN | CIST_HOOKED)) ||    \
          !lineprof_count_call(LINEPROF_OF(L), (uintptr_t)(key))))             \
  lineprof_wired_call(LINEPROF_OF(L), L, (const void *)(function))

/* ---- Threads: around a protected call, and around a call from C -------- */

static inline void lineprof_move(lineprof_wiring *wiring,
                                 lineprof_link *chain) {
  if (LINEPROF_UNLIKELY(LINEPROF_DUE(wiring))) {
    lineprof_wired_poll(wiring, NULL);
  }
  wiring->chain = chain;
  wiring->running = chain != NULL ? chain->thread : NULL;
  if (LINEPROF_UNLIKELY(wiring->reviews_switches)) {
    lineprof_wired_switch(wiring);
  }
}

#define LINEPROF_ENTER(L)                                                      \
  const lineprof_counter *const lineprof_position = LINEPROF_OF(L)->position;  \
  lineprof_link lineprof_here = {LINEPROF_OF(L)->running,                      \
                                 LINEPROF_OF(L)->chain};                       \
  if (lineprof_here.thread != L) {                                             \
    lineprof_here.thread = L;                                                  \
    lineprof_move(LINEPROF_OF(L), &lineprof_here);                             \
  }

/* A jump may have skipped the ends of inner links, which are gone by now. */
#define LINEPROF_LEAVE(L, jumped)                                              \
  if (!lineprof_here.outer || lineprof_here.outer->thread != L) {              \
    LINEPROF_OF(L)->chain = &lineprof_here;                                    \
    lineprof_move(LINEPROF_OF(L), lineprof_here.outer);                        \
  } else if (jumped) {                                                         \
    LINEPROF_OF(L)->chain = lineprof_here.outer;                               \
    lineprof_move(LINEPROF_OF(L), lineprof_here.outer);                        \
  }                                                                            \
  LINEPROF_STORE(LINEPROF_OF(L), lineprof_position)

#define LINEPROF_EXECUTE(L, ci)                                                \
  if (LINEPROF_UNLIKELY(LINEPROF_OF(L)->running != L)) {                       \
    LINEPROF_ENTER(L)                                                          \
    luaV_execute(L, ci);                                                       \
    LINEPROF_LEAVE(L, 0);                                                      \
  } else {                                                                     \
    const lineprof_counter *position = LINEPROF_OF(L)->position;               \
    luaV_execute(L, ci);                                                       \
    LINEPROF_STORE(LINEPROF_OF(L), position);                                  \
  }

/* ---- The collector ----------------------------------------------------- */

#define LINEPROF_COLLECT(L, work)                                              \
  const void *collecting = LINEPROF_OF(L)->collecting;                         \
  LINEPROF_WHEN_ON(L, collect, L);                                             \
  LINEPROF_OF(L)->collecting = L->ci;                                          \
  work;                                                                        \
  LINEPROF_CHECK(L);                                                           \
  LINEPROF_OF(L)->collecting = collecting

/* ---- The dispatch loop ------------------------------------------------- */

#define LINEPROF_LABEL(name, operands) &&counting_OP_##name,

#define LINEPROF_LOCALS                                                        \
  static const void *const lineprof_counting[NUM_OPCODES] = {                  \
      VM_OPCODES(LINEPROF_LABEL)};                                             \
  lineprof_wiring *const lineprof = LINEPROF_OF(L);                            \
  const void *const *lineprof_table;                                           \
  uintptr_t lineprof_bias

/*
 * The counters of the instruction before `pc`. They are four times its size, so
 * one constant per function leads to them.
 */
#define LINEPROF_HERE ((lineprof_counter *)(lineprof_bias + (uintptr_t)pc * 4))

#define LINEPROF_REFRESH()                                                     \
  {                                                                            \
    lineprof_counter *counters;                                                \
    lineprof_table = disptab;                                                  \
    lineprof_bias = 0;                                                         \
    if (lineprof->counting &&                                                  \
        (__builtin_expect((counters = cl->p->lineprof_counters) != NULL, 1) || \
         (counters = lineprof_wired_attach(lineprof, cl->p)) != NULL)) {       \
      lineprof_table = lineprof_counting;                                      \
      lineprof_bias = (uintptr_t)counters - (uintptr_t)cl->p->code * 4;        \
      LINEPROF_STORE(lineprof, LINEPROF_HERE);                                 \
    }                                                                          \
  }

/* Starting, pausing and stopping set `trap` in every running function. */
#define LINEPROF_TRAPPED()                                                     \
  {                                                                            \
    LINEPROF_CHECK(L);                                                         \
    LINEPROF_REFRESH()                                                         \
  }

#define LINEPROF_TAKEN()                                                       \
  if (lineprof_table != disptab)                                               \
  LINEPROF_HERE->taken++

/* For an instruction that has just called a function, which may have stopped.
 */
#define LINEPROF_TAKEN_AFTER_CALL()                                            \
  {                                                                            \
    if (LINEPROF_UNLIKELY(trap))                                               \
      LINEPROF_REFRESH()                                                       \
    LINEPROF_TAKEN();                                                          \
  }

/* So that a loop with no calls still polls. */
#define LINEPROF_JUMPED() (trap |= LINEPROF_DUE(lineprof))

#define LINEPROF_RETURNED()                                                    \
  if (LINEPROF_UNLIKELY(LINEPROF_DUE(lineprof)))                               \
  lineprof_wired_poll(lineprof, cl->p)

/* After a `__close` has yielded, Lua runs the instruction again. */
#define LINEPROF_REPEATED(L, ci)                                               \
  if (LINEPROF_OF(L)->counting) {                                              \
    Proto *proto = ci_func(ci)->p;                                             \
    if (proto->lineprof_counters ||                                            \
        lineprof_wired_attach(LINEPROF_OF(L), proto))                          \
      proto->lineprof_counters[ci->u.l.savedpc - proto->code].taken++;         \
  }

#endif

/* Included once more after Lua's jump table, to take its macros over. */
#ifdef LINEPROF_IN_THE_LOOP
#undef vmdispatch
#undef vmcase
#undef vmbreak

#define vmdispatch(opcode) goto *lineprof_table[opcode];

#define vmcase(opcode)                                                         \
  counting_##opcode : LINEPROF_HERE->fetched++;                                \
  LINEPROF_STORE(lineprof, LINEPROF_HERE);                                     \
  L_##opcode:

/* Only the loop's first fetch then needs the code for `trap`. */
#define vmbreak                                                                \
  if (LINEPROF_UNLIKELY(trap))                                                 \
    continue;                                                                  \
  vmfetch();                                                                   \
  vmdispatch(GET_OPCODE(i))
#endif
