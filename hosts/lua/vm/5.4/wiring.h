/*
 * The bodies of the macros that wire.cmake puts into a copy of Lua 5.4's source.
 * They are expanded there, and use its names.
 *
 * The loop has a second jump table, whose entries count and then fall into the
 * plain ones, so with profiling off it does no more work per instruction than
 * stock Lua.
 */
#ifndef LINEPROF_LUA_VM_5_4_WIRING_H
#define LINEPROF_LUA_VM_5_4_WIRING_H

#include "vm/5.4/opcodes.h"
#include "vm/wiring.h"

#define LINEPROF_OF(L) (G(L)->lineprof)

#define LINEPROF_CHECK(L)                                                      \
  if (LINEPROF_UNLIKELY(LINEPROF_DUE(LINEPROF_OF(L))))                         \
  lineprof_wired_poll(LINEPROF_OF(L), NULL)

/* Where `L` is certain to be the thread that runs. */
#define LINEPROF_SETTLE(L)                                                     \
  if (LINEPROF_OF(L)->is_awake &&                                              \
      LINEPROF_UNLIKELY(LINEPROF_DUE(LINEPROF_OF(L)) ||                        \
                        LINEPROF_OF(L)->running != L))                         \
  lineprof_wired_settle(LINEPROF_OF(L), L)

#define LINEPROF_WHEN_ON(L, event, ...)                                        \
  if (LINEPROF_UNLIKELY(LINEPROF_OF(L)->recording))                            \
  lineprof_wired_##event(LINEPROF_OF(L), __VA_ARGS__)

/* Lua has these two for its users. */
#undef luai_userstatefree
#undef luai_userstateclose
#define luai_userstatefree(L, thread)                                          \
  lineprof_wired_free_thread(LINEPROF_OF(L), thread)
#define luai_userstateclose(L) lineprof_wired_close(LINEPROF_OF(L))

/* ---- Calls ------------------------------------------------------------- */

/* The site of a call from this frame, or NULL where it takes more to tell. */
#define LINEPROF_SITE(caller)                                                  \
  ((caller)->callstatus & CIST_FIN ? NULL                                      \
   : isLua(caller)                                                             \
       ? (const void *)((uintptr_t)ci_func(caller)->p->lineprof_counters +     \
                        (uintptr_t)((caller)->u.l.savedpc -                    \
                                    ci_func(caller)->p->code) *                \
                            sizeof(lineprof_counter))                          \
       : NULL)

/* A call from Lua code is made by the instruction at `position`. */
#define LINEPROF_CALL(L, ci, callee)                                           \
  if (LINEPROF_OF(L)->recording &&                                             \
      LINEPROF_UNLIKELY(                                                       \
          (ci->previous->callstatus & (CIST_C | CIST_FIN | CIST_HOOKED)) ||    \
          !lineprof_count_call(LINEPROF_OF(L), LINEPROF_OF(L)->position,       \
                               (const void *)(callee))))                       \
  lineprof_wired_call(LINEPROF_OF(L), L, (const void *)(callee),               \
                      LINEPROF_SITE(ci->previous))

#define LINEPROF_TAIL_CALL(L, ci, p)                                           \
  LINEPROF_WHEN_ON(L, tail_call, L, p, p->lineprof_counters,                   \
                   LINEPROF_SITE(ci->previous))

/* ---- Threads: around a protected call, and around a call from C -------- */

#define LINEPROF_ENTER(L)                                                      \
  const lineprof_counter *const lineprof_position = LINEPROF_OF(L)->position;  \
  const int lineprof_entered =                                                 \
      LINEPROF_OF(L)->is_awake && LINEPROF_OF(L)->running != L;                \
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

/* ---- The dispatch loop ------------------------------------------------- */

#define LINEPROF_LABEL(name, operands) &&counting_OP_##name,

#define LINEPROF_LOCALS                                                        \
  static const void *const lineprof_counting[NUM_OPCODES] = {                  \
      RAW_OPCODES(LINEPROF_LABEL)};                                             \
  lineprof_wiring *lineprof;                           \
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
    lineprof = LINEPROF_OF(L); \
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
    LINEPROF_SETTLE(L);                                                        \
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
