/* Reading a table through the API with no metamethod, allocation or error. */
#ifndef LINEPROF_LUA_VM_TABLES_H
#define LINEPROF_LUA_VM_TABLES_H

#include <lua.h>
#include <string.h>

/*
 * Pushes the key `name` and its value from the table on top, or two nils, and
 * returns the value's type. It searches, because making the key could fail.
 */
static inline int lp_push_field(lua_State *state, const char *name) {
  if (lua_istable(state, -1)) {
    for (lua_pushnil(state); lua_next(state, -2); lua_pop(state, 1)) {
      if (lua_type(state, -2) == LUA_TSTRING &&
          strcmp(lua_tostring(state, -2), name) == 0) {
        return lua_type(state, -1);
      }
    }
  }
  lua_pushnil(state);
  lua_pushnil(state);
  return LUA_TNIL;
}

#endif
