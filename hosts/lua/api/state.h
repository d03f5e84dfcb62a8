/* What a wired Lua needs of a state, besides the public C functions. */
#ifndef LINEPROF_LUA_API_STATE_H
#define LINEPROF_LUA_API_STATE_H

#include "vm/api.h"

/* Starts recording if LINEPROF is on, once in a state's life. */
bool lp_follow_environment(lua_State *state, lineprof_error *error);

/* Puts the module in package.preload. It can raise a memory error. */
int lp_offer_module(lua_State *state);

#endif
