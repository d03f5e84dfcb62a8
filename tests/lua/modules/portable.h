/* What the test modules use, where the versions of Lua spell it differently. */
#ifndef LINEPROF_TESTS_LUA_MODULES_PORTABLE_H
#define LINEPROF_TESTS_LUA_MODULES_PORTABLE_H

#include <lauxlib.h>
#include <lua.h>

static inline int push_library(lua_State *state, const luaL_Reg *entry) {
  for (lua_newtable(state); entry->name != NULL; entry++) {
    lua_pushcfunction(state, entry->func);
    lua_setfield(state, -2, entry->name);
  }
  return 1;
}

#if LUA_VERSION_NUM == 501
/* LuaJIT loads these modules too, and lacks it. */
#pragma weak lua_setlevel
#endif

/* Drops what the thread yields or returns. */
static inline int resume(lua_State *thread, lua_State *from) {
#if LUA_VERSION_NUM == 501
  if (lua_setlevel != NULL) {
    lua_setlevel(from, thread);
  }
  int status = lua_resume(thread, 0);
  int results = lua_gettop(thread);
#elif LUA_VERSION_NUM < 504
  int status = lua_resume(thread, from, 0);
  int results = lua_gettop(thread);
#else
  int results = 0;
  int status = lua_resume(thread, from, 0, &results);
#endif
  lua_pop(thread, status <= LUA_YIELD ? results : 0);
  return status;
}

#if LUA_VERSION_NUM > 502
static inline int return_nothing(lua_State *state, int status,
                                 lua_KContext context) {
  (void)state;
  (void)status;
  (void)context;
  return 0;
}
#elif LUA_VERSION_NUM == 502
static inline int return_nothing(lua_State *state) {
  (void)state;
  return 0;
}
#else
#define lua_yieldk(state, results, context, next) lua_yield(state, results)
#define lua_callk(state, arguments, results, context, next)                    \
  lua_call(state, arguments, results)
#endif

#endif
