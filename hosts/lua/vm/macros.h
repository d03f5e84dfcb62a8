/*
 * The macros that wire.cmake puts into a copy of any version's source. They are
 * expanded there, and use Lua's names. Each family's wiring.h has the rest.
 */
#ifndef LINEPROF_LUA_VM_MACROS_H
#define LINEPROF_LUA_VM_MACROS_H

#include "vm/wiring.h"

#define LINEPROF_OF(L) (G(L)->lineprof)

#define LINEPROF_CHECK(L)                                                      \
  if (LINEPROF_UNLIKELY(LINEPROF_DUE(LINEPROF_OF(L))))                         \
  lineprof_wired_poll(LINEPROF_OF(L), NULL)

/* Where `L` is certain to be the thread that runs. */
#define LINEPROF_SETTLE(L)                                                     \
  if (LINEPROF_UNLIKELY(LINEPROF_DUE(LINEPROF_OF(L)) ||                        \
                        LINEPROF_OF(L)->running != L) &&                       \
      LINEPROF_OF(L)->is_awake)                                                \
  lineprof_wired_settle(LINEPROF_OF(L), L)

#define LINEPROF_WHEN_ON(L, event, ...)                                        \
  if (LINEPROF_UNLIKELY(LINEPROF_OF(L)->recording))                            \
  lineprof_wired_##event(LINEPROF_OF(L), __VA_ARGS__)

/* ---- Threads: around a protected call, and around a call from C -------- */

#define LINEPROF_ENTER(L)                                                      \
  const lineprof_counter *const lineprof_position = LINEPROF_OF(L)->position;  \
  const int lineprof_entered =                                                 \
      LINEPROF_OF(L)->running != L && LINEPROF_OF(L)->is_awake;                \
  if (lineprof_entered)                                                        \
  lineprof_wired_enter(LINEPROF_OF(L), L)

#define LINEPROF_LEAVE(L, jumped)                                              \
  if (LINEPROF_OF(L)->is_awake) {                                              \
    if (lineprof_entered || (jumped))                                          \
      lineprof_wired_leave(LINEPROF_OF(L), L, lineprof_entered);               \
    LINEPROF_STORE(LINEPROF_OF(L), lineprof_position);                         \
  }

/* ---- The collector ----------------------------------------------------- */

#define LINEPROF_COLLECT(L, work)                                              \
  const void *collecting = LINEPROF_OF(L)->collecting;                         \
  LINEPROF_WHEN_ON(L, collect, L);                                             \
  work;                                                                        \
  LINEPROF_CHECK(L);                                                           \
  if (LINEPROF_OF(L)->is_awake)                                                \
  LINEPROF_OF(L)->collecting = collecting

/* ---- Counters ---------------------------------------------------------- */

/*
 * The counters of the instruction that the loop has fetched. They are four
 * times its size, so one constant per function leads to them.
 */
#define LINEPROF_HERE                                                          \
  ((lineprof_counter *)(lineprof_bias + (uintptr_t)LINEPROF_PC * 4))

/* Sets that constant, and does `then` if the running function is to count. */
#define LINEPROF_FIND_COUNTERS(then)                                           \
  {                                                                            \
    lineprof_counter *counters;                                                \
    lineprof_bias = 0;                                                         \
    if (lineprof->counting &&                                                  \
        (__builtin_expect((counters = cl->p->lineprof_counters) != NULL, 1) || \
         (counters = lineprof_wired_attach(lineprof, cl->p)) != NULL)) {       \
      then;                                                                    \
      lineprof_bias = (uintptr_t)counters - (uintptr_t)cl->p->code * 4;        \
      LINEPROF_STORE(lineprof, LINEPROF_HERE);                                 \
    }                                                                          \
  }

#endif
