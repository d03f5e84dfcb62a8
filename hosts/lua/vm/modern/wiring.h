/*
 * The macros of the wiring that are particular to Lua 5.4 and 5.5.
 *
 * The loop has a second jump table, whose entries count and then fall into the
 * plain ones, so with profiling off it does no more work per instruction than
 * stock Lua.
 */
#ifndef LINEPROF_LUA_VM_MODERN_WIRING_H
#define LINEPROF_LUA_VM_MODERN_WIRING_H

#include "vm/macros.h"

#if LUA_VERSION_NUM == 504
#include "vm/5.4/opcodes.h"
#else
#include "vm/5.5/opcodes.h"
#endif

/* ---- Calls ------------------------------------------------------------- */

/* A call from Lua code is made by the instruction at `position`. */
#define LINEPROF_CALL(L, ci, callee)                                           \
  if (LINEPROF_OF(L)->recording &&                                             \
      LINEPROF_UNLIKELY(                                                       \
          (ci->previous->callstatus & (CIST_C | CIST_FIN | CIST_HOOKED)) ||    \
          !lineprof_count_call(LINEPROF_OF(L), LINEPROF_OF(L)->position,       \
                               (const void *)(callee))))                       \
  lineprof_wired_call(LINEPROF_OF(L), L, (const void *)(callee))

#define LINEPROF_TAIL_CALL(L, p) LINEPROF_WHEN_ON(L, tail_call, L, p)

/* ---- The dispatch loop ------------------------------------------------- */

#define LINEPROF_LABEL(name, operands) &&counting_OP_##name,

#define LINEPROF_LOCALS                                                        \
  static const void *const lineprof_counting[NUM_OPCODES] = {                  \
      RAW_OPCODES(LINEPROF_LABEL)};                                            \
  lineprof_wiring *lineprof = LINEPROF_OF(L);                                  \
  const void *const *lineprof_table;                                           \
  uintptr_t lineprof_bias

#define LINEPROF_PC pc

#define LINEPROF_REFRESH()                                                     \
  {                                                                            \
    lineprof_table = disptab;                                                  \
    LINEPROF_FIND_COUNTERS(lineprof_table = lineprof_counting)                 \
  }

#define LINEPROF_SET_TRAPS(L)                                                  \
  for (CallInfo *ci = L->ci; ci != NULL; ci = ci->previous)                    \
    if (isLua(ci))                                                             \
  ci->u.l.trap = 1

/* Starting, pausing and stopping set `trap` in every running function. */
#define LINEPROF_RELOAD()                                                      \
  {                                                                            \
    lineprof = LINEPROF_OF(L);                                                 \
    LINEPROF_REFRESH()                                                         \
  }

#define LINEPROF_TRAPPED()                                                     \
  {                                                                            \
    LINEPROF_SETTLE(L);                                                        \
    LINEPROF_RELOAD()                                                          \
  }

#define LINEPROF_TAKEN()                                                       \
  if (lineprof_table != disptab)                                               \
  LINEPROF_HERE->taken++

/* For an instruction that has just called a function, which may have stopped.
 */
#define LINEPROF_TAKEN_AFTER_CALL()                                            \
  {                                                                            \
    if (LINEPROF_UNLIKELY(trap))                                               \
      LINEPROF_RELOAD()                                                        \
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
