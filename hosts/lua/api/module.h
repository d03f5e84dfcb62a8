/* The table that `require "lineprof"` gives, and its profiles' methods. */
#ifndef LINEPROF_LUA_API_MODULE_H
#define LINEPROF_LUA_API_MODULE_H

#include "code/natives.h"

void lp_push_module(lua_State *state);

/* Names the module's own functions, for the rows that they get. */
void lp_module_declare(lp_natives *natives);

#endif
