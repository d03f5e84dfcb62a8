/*
 * The macros that wire.cmake puts into a copy of any version's source. They are
 * expanded there, and use Lua's names. Each family's wiring.h has the rest.
 */
#ifndef LINEPROF_LUA_VM_MACROS_H
#define LINEPROF_LUA_VM_MACROS_H

#include "vm/wiring.h"

#if LUA_VERSION_NUM == 501
#include "vm/5.1/opcodes.h"
#elif LUA_VERSION_NUM == 502
#include "vm/5.2/opcodes.h"
#elif LUA_VERSION_NUM == 503
#include "vm/5.3/opcodes.h"
#elif LUA_VERSION_NUM == 504
#include "vm/5.4/opcodes.h"
#else
#include "vm/5.5/opcodes.h"
#endif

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
  const unsigned lineprof_era = LINEPROF_OF(L)->era;                           \
  const int lineprof_entered =                                                 \
      LINEPROF_OF(L)->running != L && LINEPROF_OF(L)->is_awake;                \
  if (lineprof_entered)                                                        \
  lineprof_wired_enter(LINEPROF_OF(L), L)

#define LINEPROF_LEAVE(L, status)                                              \
  if (LINEPROF_OF(L)->is_awake) {                                              \
    if (lineprof_entered || (status) != 0)                                     \
      lineprof_wired_leave(LINEPROF_OF(L), L, lineprof_entered, status);       \
    LINEPROF_STORE(LINEPROF_OF(L), lineprof_era == LINEPROF_OF(L)->era         \
                                       ? lineprof_position                     \
                                       : &lineprof_nowhere);                   \
  }

/* ---- Spans -------------------------------------------------------------- */

/* As frames.h names a frame. */
#if LUA_VERSION_NUM == 501
#define LINEPROF_IS_WATCHED(wiring, L, ci)                                     \
  ((wiring)->watched != NULL &&                                                \
   (uintptr_t)(wiring)->watched ==                                             \
       (uintptr_t)L + ((uintptr_t)(ci - L->base_ci) << sizeof(uintptr_t) * 4))
#else
#define LINEPROF_IS_WATCHED(wiring, L, ci) ((wiring)->watched == ci)
#endif

#define LINEPROF_RETURNS(wiring, L, ci)                                        \
  if (LINEPROF_UNLIKELY(LINEPROF_IS_WATCHED(wiring, L, ci)))                   \
  lineprof_wired_return(wiring, L)

/* Wherever Lua has just dropped the frames that an error left. */
#define LINEPROF_UNWOUND(L)                                                    \
  if (LINEPROF_UNLIKELY(LINEPROF_OF(L)->has_failed))                           \
  lineprof_wired_unwound(LINEPROF_OF(L), L)

/* ---- The collector ----------------------------------------------------- */

#define LINEPROF_COLLECT(L, work)                                              \
  const void *collecting = LINEPROF_OF(L)->collecting;                         \
  LINEPROF_WHEN_ON(L, collect, L);                                             \
  work;                                                                        \
  LINEPROF_WHEN_ON(L, collected, L);                                           \
  LINEPROF_CHECK(L);                                                           \
  if (LINEPROF_OF(L)->is_awake)                                                \
  LINEPROF_OF(L)->collecting = collecting

#define LINEPROF_BEGIN_ASKING(L)                                               \
  const int lineprof_was_asked = LINEPROF_OF(L)->was_asked;                    \
  if (LINEPROF_OF(L)->is_awake)                                                \
  LINEPROF_OF(L)->was_asked = 1

#define LINEPROF_END_ASKING(L)                                                 \
  if (LINEPROF_OF(L)->is_awake)                                                \
  LINEPROF_OF(L)->was_asked = lineprof_was_asked

#define LINEPROF_ALLOCATED(g, size, old_size)                                  \
  if (g->lineprof->counting && (size) > (old_size) &&                          \
      LINEPROF_UNLIKELY((g->lineprof->countdown -= (size) - (old_size)) < 0))  \
  lineprof_wired_allocated(g->lineprof, (size) - (old_size))

/* ---- Calls ------------------------------------------------------------- */

/*
 * Counting weighs most on calls. Making them inside the loop wins that back
 * where it is lost, so their times stay close to a stock Lua's.
 */
#define LINEPROF_INLINED __attribute__((always_inline)) inline

/* Counts a call if it can, and says whether the engine must be told. */
#define LINEPROF_NEEDS_ENGINE(L, caller, callee, is_tail)                      \
  LINEPROF_UNLIKELY(                                                           \
      LINEPROF_DUE(LINEPROF_OF(L)) ||                                          \
      (LINEPROF_OF(L)->counting &&                                             \
       !lineprof_count_call(L, caller, (const void *)(callee), is_tail)))

/* For a call whose frame is on top. */
#define LINEPROF_CALL(L, caller, callee, is_tail)                              \
  if (LINEPROF_NEEDS_ENGINE(L, caller, callee, is_tail))                       \
  lineprof_wired_call(LINEPROF_OF(L), L)

/* ---- The dispatch loop ------------------------------------------------- */

/*
 * The loop has two jump tables. The entries of the second count and then fall
 * into those of the first, so with profiling off it does no more work per
 * instruction than stock Lua.
 */
#define LINEPROF_PLAIN_ENTRY(name, operands) &&L_OP_##name,
#define LINEPROF_COUNTING_ENTRY(name, operands) &&counting_OP_##name,

#define LINEPROF_LOCALS                                                        \
  static const void *const lineprof_tables[][NUM_OPCODES] = {                  \
      {RAW_OPCODES(LINEPROF_PLAIN_ENTRY)},                                     \
      {RAW_OPCODES(LINEPROF_COUNTING_ENTRY)}};                                 \
  lineprof_wiring *lineprof = LINEPROF_OF(L);                                  \
  const void *const *lineprof_table;                                           \
  uintptr_t lineprof_bias /* 0 unless the running function counts */

/*
 * The counters of the instruction that the loop has fetched. They are eight
 * times its size, so one constant per function leads to them.
 */
#define LINEPROF_HERE                                                          \
  ((lineprof_counter *)(lineprof_bias + (uintptr_t)LINEPROF_PC * 8))

#define LINEPROF_ENTRIES(opcode)                                               \
  counting_##opcode : LINEPROF_HERE->fetched++;                                \
  LINEPROF_STORE(lineprof, LINEPROF_HERE);                                     \
  L_##opcode:

#define LINEPROF_TAKEN()                                                       \
  if (lineprof_bias)                                                           \
  LINEPROF_HERE->taken++

/* Chooses the table and the constant for the running function. */
#define LINEPROF_REFRESH()                                                     \
  {                                                                            \
    lineprof_counter *counters;                                                \
    lineprof_table = lineprof_tables[0];                                       \
    lineprof_bias = 0;                                                         \
    if (lineprof->counting &&                                                  \
        (__builtin_expect((counters = cl->p->lineprof_counters) != NULL, 1) || \
         (counters = lineprof_wired_attach(lineprof, cl->p)) != NULL)) {       \
      lineprof_table = lineprof_tables[1];                                     \
      lineprof_bias = (uintptr_t)counters - (uintptr_t)cl->p->code * 8;        \
      LINEPROF_STORE(lineprof, LINEPROF_HERE);                                 \
    }                                                                          \
  }

#endif
