/* The Lua module, whose opener is in lineprof/lua.h. */
#ifndef LINEPROF_LUA_MODULE_H
#define LINEPROF_LUA_MODULE_H

#include "code/natives.h"

/* Names the module's own functions, for the rows that they get. */
void lp_module_declare(lp_natives *natives);

#endif
