/* Keeps the wiring's path: the Lua threads that run or wait for another. */
#ifndef LINEPROF_LUA_ENGINES_DISPATCH_PATH_H
#define LINEPROF_LUA_ENGINES_DISPATCH_PATH_H

#include "recording/recording.h"
#include "vm/wiring.h"

/* Finds the path to `state`, for a wiring that has been dormant. */
void lp_path_start(lineprof_wiring *wiring, lua_State *main, lua_State *state);

/* Has every function that runs on the path look at the wiring again. */
void lp_path_set_traps(const lineprof_wiring *wiring);

/* Returns how much of the path lies under the last place of `thread`. */
size_t lp_path_under(const lineprof_wiring *wiring, const lua_State *thread);

#endif
