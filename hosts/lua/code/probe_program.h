/* The Lua code on which a hook's cost is measured. */
#ifndef LINEPROF_LUA_CODE_PROBE_PROGRAM_H
#define LINEPROF_LUA_CODE_PROBE_PROGRAM_H

#include "vm/api.h"

enum { LP_PROBE_FUNCTIONS = 8 };

/*
 * Returns a thread that lasts as long as `scratch`, or NULL when out of memory.
 * On its stack are the probes in the order of lineprof_probe, and then the two
 * functions that they call.
 */
lua_State *lp_probe_thread(lua_State *scratch);

/* Runs one under whatever hook the thread has, and then clears that. */
void lp_run_probe(lua_State *thread, lineprof_probe probe, int rounds);

#endif
