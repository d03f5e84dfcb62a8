/*
 * Turns LuaJIT's count and line events into lines, calls and returns. A call
 * hook would add line events of its own, so the tracer has none, and looks at
 * each instruction instead.
 */
#ifndef LINEPROF_LUAJIT_ENGINES_HOOK_TRACER_H
#define LINEPROF_LUAJIT_ENGINES_HOOK_TRACER_H

#include "engines/hook/mirror.h"

typedef struct lp_tracer {
  lp_mirror mirror;

  /* Is called when the calls have changed, before the next hit. May be NULL. */
  void (*review)(struct lp_tracer *tracer, lua_State *state);
  bool is_recording;
  bool saw_compiler_stopped;
  unsigned steps;

  /* Where the last instruction was, and whether its hit has been counted. */
  lineprof_function *function;
  int line;
  bool is_counted;
} lp_tracer;

/* For a count hook with a period of 1. */
void lp_tracer_step(lp_tracer *tracer, lua_State *state);
void lp_tracer_line(lp_tracer *tracer);

#endif
