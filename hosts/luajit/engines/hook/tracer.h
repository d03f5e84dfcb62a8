/*
 * Turns LuaJIT's count and line events into lines, calls and returns.
 *
 * A call hook would add line events, and LuaJIT reports no return from C. So
 * the tracer looks at each instruction instead, and keeps a mirror of the calls
 * of the running thread and of those that resumed it.
 */
#ifndef LINEPROF_LUAJIT_ENGINES_HOOK_TRACER_H
#define LINEPROF_LUAJIT_ENGINES_HOOK_TRACER_H

#include "code/codes.h"

typedef struct lp_mirrored {
  lua_State *thread;
  size_t running_place; /* as vm_running_place gives it, once it has run */
  const uint32_t *first_instruction;
  size_t size;         /* of its code; 0 until it has run */
  const lp_code *code; /* NULL for a native function */
  int line;
  int last_instruction; /* INT_MAX if Lua code has run above it since */
  bool has_branched;    /* so the next instruction may be its first again */
  bool is_replaced;     /* by a tail call */
  size_t place;
  size_t thread_start; /* the depth under the first call of its thread */
  vm_call call;
} lp_mirrored;

typedef struct lp_tracer {
  lineprof_recorder *recorder;
  lineprof_session *session; /* NULL if every function is known already */
  lp_codes *codes;
  lua_CFunction launcher;
  bool is_recording;
  bool saw_compiler_stopped;
  int wrappers; /* how many of the calls are those of lineprof.wrap */

  lp_mirrored *calls; /* from 1 */
  size_t depth;
  size_t capacity;
  lp_mirrored
      *missing; /* the calls that one search has found, innermost first */
  size_t missing_capacity;
  unsigned steps;

  /* Where the last instruction was, and whether its hit has been counted. */
  lineprof_function *function;
  int line;
  bool is_counted;
} lp_tracer;

bool lp_tracer_start(lp_tracer *tracer, lineprof_recorder *recorder,
                     lp_codes *codes);
void lp_tracer_free(lp_tracer *tracer);

/* Ends every call, for a stretch in which there will be no events. */
void lp_tracer_forget(lp_tracer *tracer);

/* For a count hook with a period of 1. Returns whether the calls changed. */
bool lp_tracer_step(lp_tracer *tracer, lua_State *state);
void lp_tracer_line(lp_tracer *tracer);

#endif
