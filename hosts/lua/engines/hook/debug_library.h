/*
 * Keeps the engine's hook out of the program's way. debug.gethook shows only a
 * hook of the program's, and after debug.sethook has cleared one, counting goes
 * on. The two functions stay Lua's own: their calls are caught by the hook.
 */
#ifndef LINEPROF_LUA_ENGINES_HOOK_DEBUG_LIBRARY_H
#define LINEPROF_LUA_ENGINES_HOOK_DEBUG_LIBRARY_H

#include "engines/hook/tracks.h"

void lp_debug_library_start(const lp_stock *stock);

/* Leaves each thread with just the program's hook, if it has one. */
void lp_debug_library_stop(const lp_stock *stock);

/*
 * For a hook, at the call or the return of one of the two. It runs Lua code, so
 * it comes after the event, and the recording may be gone afterwards.
 */
void lp_debug_library_event(lua_State *state, int event);

/* Takes the hook on `given_up` back, if the program has cleared it unseen. */
void lp_debug_library_review(lp_tracer *tracer);

#endif
