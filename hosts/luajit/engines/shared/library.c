#include "engines/shared/library.h"

#include "vm/compiler.h"
#include "vm/portable.h"

/* Replaces the value on top with its field, and runs no metamethod. */
static void take_field(lua_State *state, const char *name) {
  if (lua_istable(state, -1)) {
    lua_pushstring(state, name);
    lua_rawget(state, -2);
  } else {
    lua_pushnil(state);
  }
  lua_remove(state, -2);
}

/* The registry keeps the function, which the program may drop meanwhile. */
bool lp_stand_in_for(lua_State *state, lp_stand_in *stand_in) {
  lua_pushvalue(state, LUA_REGISTRYINDEX);
  take_field(state, "_LOADED");
  take_field(state, stand_in->library);
  bool has_library = !lua_isnil(state, -1);
  take_field(state, stand_in->name);
  lua_pushvalue(state, -1);
  vm_register(state, stand_in);
  lua_CFunction original = vm_redirect(state, stand_in->replacement);
  if (original != NULL && original != stand_in->replacement) {
    stand_in->original = original;
  }
  lua_pop(state, 1);
  return has_library;
}

void lp_step_aside(lua_State *state, const lp_stand_in *stand_in) {
  vm_push_registered(state, stand_in);
  if (lua_tocfunction(state, -1) == stand_in->replacement) {
    vm_redirect(state, stand_in->original);
  }
  lua_pop(state, 1);
}
