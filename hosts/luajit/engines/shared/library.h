/*
 * Stands in for built-in functions through which the program could evict the
 * profiler. Their values stay the same, so references taken earlier follow.
 */
#ifndef LINEPROF_LUAJIT_ENGINES_SHARED_LIBRARY_H
#define LINEPROF_LUAJIT_ENGINES_SHARED_LIBRARY_H

#include "vm/api.h"

typedef struct lp_stand_in {
  const char *library;
  const char *name;
  lua_CFunction replacement;
  _Atomic lua_CFunction original; /* the same in every state */
} lp_stand_in;

/*
 * Each can raise a memory error. The first returns false while the state has no
 * such library.
 */
bool lp_stand_in_for(lua_State *state, lp_stand_in *stand_in);
void lp_step_aside(lua_State *state, const lp_stand_in *stand_in);

#endif
