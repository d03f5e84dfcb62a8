/*
 * A private Lua state. The profiler compiles and runs code there, so that the
 * program's heap and globals never see it, and cannot break it.
 */
#ifndef LINEPROF_LUA_CODE_SCRATCH_H
#define LINEPROF_LUA_CODE_SCRATCH_H

#include "vm/api.h"

/* Has the standard libraries. Returns NULL when out of memory. */
lua_State *lp_scratch_open(lineprof_recorder *recorder);

/* Runs `program`, and leaves one result on the stack unless it fails. */
bool lp_scratch_run(lua_State *scratch, const char *program);

#endif
