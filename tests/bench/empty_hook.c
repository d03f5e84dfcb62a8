/* A hook that does nothing: the least that any hook-based profiler costs. */
#include <lineprof/lineprof.h>

#include <lua.h>

static void ignore(lua_State *state, lua_Debug *event) {
  (void)state;
  (void)event;
}

LINEPROF_API int luaopen_empty_hook(lua_State *state);

int luaopen_empty_hook(lua_State *state) {
  lua_sethook(state, ignore, LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE, 0);
  return 0;
}
