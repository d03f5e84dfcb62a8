/* The name of the script that an interpreter runs, which names the profile. */
#ifndef LINEPROF_LUA_RECORDING_SCRIPT_H
#define LINEPROF_LUA_RECORDING_SCRIPT_H

#include "vm/api.h"

/* Returns a copy for the caller to free, or NULL if there is no script. */
char *lp_find_script(lua_State *state);

#endif
