/* Turns debug hook events into the recorder's. */
#ifndef LINEPROF_LUA_ENGINES_HOOK_TRACER_H
#define LINEPROF_LUA_ENGINES_HOOK_TRACER_H

#include "engines/hook/tracks.h"

/*
 * Lua gives a hook no context. But the tracer's count hook never fires, since
 * it is only there to count instructions, so its period can name the tracer.
 * This gives a tracer its period, for threads of that state.
 */
bool lp_tracer_register(lp_tracer *tracer, const vm_global *global);
void lp_tracer_unregister(const lp_tracer *tracer);

void lp_tracer_hook(lua_State *state, lua_Debug *event);

#endif
