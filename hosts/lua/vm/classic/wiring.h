/*
 * The macros of the wiring that are particular to Lua 5.1 to 5.3.
 *
 * They have no `trap`. Instead a thread has an epoch, which starting, pausing
 * and stopping advance, and each run of the loop compares that with the last
 * one it saw.
 */
#ifndef LINEPROF_LUA_VM_CLASSIC_WIRING_H
#define LINEPROF_LUA_VM_CLASSIC_WIRING_H

#include "vm/macros.h"

#if LUA_VERSION_NUM == 501
#define LINEPROF_PC pc
#define LINEPROF_BELOW(ci) ((ci)-1)
#define LINEPROF_SAVED_PC(ci) ((ci)->savedpc)
#else
#define LINEPROF_PC (ci->u.l.savedpc)
#define LINEPROF_BELOW(ci) ((ci)->previous)
#define LINEPROF_SAVED_PC(ci) ((ci)->u.l.savedpc)
#endif

/* ---- Calls: each is told of once its frame is on top ------------------- */

#define LINEPROF_FUNCTION_OF(ci) ((ci)->func)

/* Lua turns hooks off in a hook and in a finalizer. */
#define LINEPROF_IS_ASIDE(L, ci) (!L->allowhook)

#define LINEPROF_NATIVE_CALL(L, ci, f)                                         \
  LINEPROF_CALL(L, LINEPROF_BELOW(ci), f, 0)

/* An error's handler is called from any instruction, but for one result. */
#define LINEPROF_LUA_CALL(L, ci, p)                                            \
  {                                                                            \
    const CallInfo *maker = LINEPROF_BELOW(ci);                                \
    if (nresults == LUA_MULTRET && isLua(maker) &&                             \
        GET_OPCODE(LINEPROF_SAVED_PC(maker)[-1]) == OP_TAILCALL) {             \
      LINEPROF_CALL(L, LINEPROF_BELOW(maker), p->lineprof_counters, 1);        \
    } else                                                                     \
      LINEPROF_CALL(L, maker, p->lineprof_counters, 0);                        \
  }

/* An error in a finalizer leaves the collector by a jump. */
#define LINEPROF_BEFORE_JUMP(L)                                                \
  const void *const lineprof_collecting = LINEPROF_OF(L)->collecting;          \
  const int lineprof_was_asked = LINEPROF_OF(L)->was_asked

#define LINEPROF_AFTER_JUMP(L)                                                 \
  LINEPROF_END_ASKING(L);                                                      \
  if (LINEPROF_OF(L)->is_awake)                                                \
  LINEPROF_OF(L)->collecting = lineprof_collecting

/* ---- The dispatch loop ------------------------------------------------- */

#define LINEPROF_SET_TRAPS(L) L->lineprof_epoch++

#define LINEPROF_RELOAD()                                                      \
  {                                                                            \
    LINEPROF_SETTLE(L);                                                        \
    lineprof = LINEPROF_OF(L);                                                 \
    lineprof_epoch = L->lineprof_epoch;                                        \
    LINEPROF_REFRESH()                                                         \
  }

/* Wherever Lua reloads `base`: those are the places after other code has run.
 */
#define LINEPROF_LOOK()                                                        \
  if (LINEPROF_UNLIKELY(lineprof_epoch != L->lineprof_epoch))                  \
  LINEPROF_RELOAD()

#define LINEPROF_NEW_FRAME()                                                   \
  LINEPROF_LOOK()                                                              \
  else LINEPROF_REFRESH()

/*
 * The loop reads an offset only to jump by it. The instruction may have called
 * a function that stopped the counting. A loop with no calls polls from here.
 */
#define LINEPROF_OFFSET(i)                                                     \
  __extension__({                                                              \
    if (LINEPROF_UNLIKELY(LINEPROF_DUE(lineprof) ||                            \
                          lineprof_epoch != L->lineprof_epoch)) {              \
      LINEPROF_RELOAD()                                                        \
    }                                                                          \
    LINEPROF_TAKEN();                                                          \
    GETARG_Bx(i) - MAXARG_sBx;                                                 \
  })

#endif

/* Included once more before the loop, to take its macros over. */
#ifdef LINEPROF_IN_THE_LOOP
#undef GETARG_sBx
#undef vmdispatch
#undef vmcase
#undef vmcasenb
#undef vmbreak

#define GETARG_sBx LINEPROF_OFFSET

/* The switch is never run, but gives a `break` its meaning. */
#define vmdispatch(opcode)                                                     \
  goto *lineprof_table[opcode];                                                \
  switch (0)

#if LUA_VERSION_NUM == 502
#define vmcasenb(opcode, body)                                                 \
  LINEPROF_ENTRIES(opcode) { body }
#define vmcase(opcode, body) LINEPROF_ENTRIES(opcode){body} vmbreak;
#else
#define vmcase(opcode) LINEPROF_ENTRIES(opcode)
#endif

/* Only the loop's first fetch then needs the code for hooks. */
#define vmbreak                                                                \
  if (LINEPROF_UNLIKELY(L->hookmask & (LUA_MASKLINE | LUA_MASKCOUNT)))         \
    continue;                                                                  \
  i = *LINEPROF_PC++;                                                          \
  ra = RA(i);                                                                  \
  goto *lineprof_table[GET_OPCODE(i)]
#endif
