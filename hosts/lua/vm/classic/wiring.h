/*
 * The macros of the wiring that are particular to Lua 5.1 to 5.3.
 *
 * Their loop is a plain switch, so each fetch tests whether to count. They have
 * no `trap`. Instead a thread has an epoch, which starting, pausing and
 * stopping advance, and each run of the loop compares that with the last one it
 * saw.
 */
#ifndef LINEPROF_LUA_VM_CLASSIC_WIRING_H
#define LINEPROF_LUA_VM_CLASSIC_WIRING_H

#include "vm/macros.h"

#if LUA_VERSION_NUM == 501
#define LINEPROF_PC pc
#define LINEPROF_CALLER (L->ci - 1)
#else
#define LINEPROF_PC (ci->u.l.savedpc)
#define LINEPROF_CALLER (L->ci->previous)
#endif

/* ---- Calls: each is told of once its frame is on top ------------------- */

/* Lua turns hooks off in a hook and in a finalizer. */
#define LINEPROF_IS_PLAIN(L) (isLua(LINEPROF_CALLER) && L->allowhook)

/*
 * A plain call is made by the instruction at `position`. A tail call is never
 * found under that, since it is counted for the frame under its maker's.
 */
#define LINEPROF_CALL(L, callee)                                               \
  if (LINEPROF_OF(L)->recording &&                                             \
      LINEPROF_UNLIKELY(!LINEPROF_IS_PLAIN(L) ||                               \
                        !lineprof_count_call(LINEPROF_OF(L),                   \
                                             LINEPROF_OF(L)->position,         \
                                             (const void *)(callee))))         \
  lineprof_wired_call(LINEPROF_OF(L), L, (const void *)(callee))

/* An error in a finalizer leaves the collector by a jump. */
#define LINEPROF_BEFORE_JUMP(L)                                                \
  const void *const lineprof_collecting = LINEPROF_OF(L)->collecting

#define LINEPROF_AFTER_JUMP(L)                                                 \
  if (LINEPROF_OF(L)->is_awake)                                                \
  LINEPROF_OF(L)->collecting = lineprof_collecting

/* ---- The dispatch loop ------------------------------------------------- */

#define LINEPROF_LOCALS                                                        \
  lineprof_wiring *lineprof = LINEPROF_OF(L);                                  \
  unsigned lineprof_epoch = L->lineprof_epoch;                                 \
  uintptr_t lineprof_bias

#define LINEPROF_SET_TRAPS(L) L->lineprof_epoch++

#define LINEPROF_RELOAD()                                                      \
  {                                                                            \
    LINEPROF_SETTLE(L);                                                        \
    lineprof = LINEPROF_OF(L);                                                 \
    lineprof_epoch = L->lineprof_epoch;                                        \
    LINEPROF_FIND_COUNTERS((void)0)                                            \
  }

/* Wherever Lua reloads `base`: those are the places after other code has run.
 */
#define LINEPROF_LOOK()                                                        \
  if (LINEPROF_UNLIKELY(lineprof_epoch != L->lineprof_epoch))                  \
  LINEPROF_RELOAD()

#define LINEPROF_NEW_FRAME()                                                   \
  LINEPROF_LOOK()                                                              \
  else LINEPROF_FIND_COUNTERS((void)0)

/* After Lua's hook, which may yield and have the instruction fetched again. */
#define LINEPROF_FETCHED()                                                     \
  if (lineprof_bias) {                                                         \
    LINEPROF_HERE->fetched++;                                                  \
    LINEPROF_STORE(lineprof, LINEPROF_HERE);                                   \
  }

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
    if (lineprof_bias)                                                         \
      LINEPROF_HERE->taken++;                                                  \
    GETARG_Bx(i) - MAXARG_sBx;                                                 \
  })

#endif
