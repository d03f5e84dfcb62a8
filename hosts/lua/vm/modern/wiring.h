/* The macros of the wiring that are particular to Lua 5.4 and 5.5. */
#ifndef LINEPROF_LUA_VM_MODERN_WIRING_H
#define LINEPROF_LUA_VM_MODERN_WIRING_H

#include "vm/macros.h"

/* ---- Calls ------------------------------------------------------------- */

#if LUA_VERSION_RELEASE_NUM < 50405
#define LINEPROF_FUNCTION_OF(ci) s2v((ci)->func)
#else
#define LINEPROF_FUNCTION_OF(ci) s2v((ci)->func.p)
#endif

/* Whether it is a hook or a finalizer that makes the frame's calls. */
#define LINEPROF_IS_ASIDE(L, ci) ((ci)->callstatus & (CIST_FIN | CIST_HOOKED))

/* Lua pushes no frame for it. */
#define LINEPROF_TAIL_CALL(L, ci, p)                                           \
  if (LINEPROF_NEEDS_ENGINE(L, ci->previous, p->lineprof_counters, 1))         \
  lineprof_wired_tail_call(LINEPROF_OF(L), L, p)

/* ---- The dispatch loop ------------------------------------------------- */

#define LINEPROF_PC pc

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
    lineprof_wired_poll(lineprof, cl->p);                                      \
  LINEPROF_RETURNS(lineprof, L, ci)

/* After a `__close` has yielded, Lua runs the instruction again. */
#define LINEPROF_REPEATED(L, ci)                                               \
  if (LINEPROF_OF(L)->counting) {                                              \
    Proto *proto = ci_func(ci)->p;                                             \
    if (proto->lineprof_counters ||                                            \
        lineprof_wired_attach(LINEPROF_OF(L), proto))                          \
      proto->lineprof_counters[ci->u.l.savedpc - proto->code].taken++;         \
  }

#endif

/* Included once more in place of Lua's jump table. */
#ifdef LINEPROF_IN_THE_LOOP
#undef vmdispatch
#undef vmcase
#undef vmbreak

#define vmdispatch(opcode) goto *lineprof_table[opcode];

#define vmcase(opcode) LINEPROF_ENTRIES(opcode)

/* Only the loop's first fetch then needs the code for `trap`. */
#define vmbreak                                                                \
  if (LINEPROF_UNLIKELY(trap))                                                 \
    continue;                                                                  \
  vmfetch();                                                                   \
  vmdispatch(GET_OPCODE(i))
#endif
