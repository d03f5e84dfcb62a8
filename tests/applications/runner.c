/* A plug-in for any version of Lua, which runs a script in a state of its own.
 */
#include "runner.h"

#include <lauxlib.h>
#include <lualib.h>

/* The state stays open, so that several are recorded at once. */
int run_script(const char *path) {
  static lua_State *state;
  state = luaL_newstate();
  luaL_openlibs(state);
  return luaL_dofile(state, path);
}
