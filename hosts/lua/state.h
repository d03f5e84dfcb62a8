/* What the public C functions and the module share about a state. */
#ifndef LINEPROF_LUA_STATE_H
#define LINEPROF_LUA_STATE_H

#include "recording.h"

/* Where in the registry an attached state keeps the module's opener. */
#define LP_OPENER_KEY "lineprof.opener"

/* Starts recording if LINEPROF is on, once in a state's life. */
bool lp_follow_environment(lua_State *state, lineprof_error *error);

/* Puts the module in package.preload. It can raise a memory error. */
int lp_offer_module(lua_State *state);

#endif
