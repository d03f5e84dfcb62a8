#include "vm/portable.h"

#include "vm/mirror.h"

int vm_protect(lua_State *state, lua_CFunction function, void *data) {
#if LUA_VERSION_NUM == 501
  int status = lua_cpcall(state, function, data);
#else
  lua_pushcfunction(state, function);
  lua_pushlightuserdata(state, data);
  int status = lua_pcall(state, 1, 0, 0);
#endif
  lua_pop(state, status != LUA_OK);
  return status;
}

void vm_push_registered(lua_State *state, const void *key) {
  lua_pushlightuserdata(state, (void *)key);
  lua_rawget(state, LUA_REGISTRYINDEX);
}

void vm_register(lua_State *state, const void *key) {
  lua_pushlightuserdata(state, (void *)key);
  lua_insert(state, -2);
  lua_rawset(state, LUA_REGISTRYINDEX);
}

#if LUA_VERSION_NUM == 501

void vm_push_globals(lua_State *state) {
  lua_pushvalue(state, LUA_GLOBALSINDEX);
}

void vm_push_preload(lua_State *state) {
  const char *const path[] = {"_LOADED", "package", "preload"};
  lua_pushvalue(state, LUA_REGISTRYINDEX);
  for (size_t step = 0; step < sizeof path / sizeof *path; step++) {
    lua_getfield(state, -1, path[step]);
    if (!lua_istable(state, -1)) {
      lua_pop(state, 1);
      lua_newtable(state);
    }
    lua_remove(state, -2);
  }
}

lua_State *vm_main_thread(lua_State *state) {
  return (lua_State *)RAW_THREAD(state)->global->main;
}

#else

void vm_push_globals(lua_State *state) {
  lua_rawgeti(state, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
}

void vm_push_preload(lua_State *state) {
  luaL_getsubtable(state, LUA_REGISTRYINDEX, "_PRELOAD");
}

lua_State *vm_main_thread(lua_State *state) {
  lua_rawgeti(state, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
  lua_State *main = lua_tothread(state, -1);
  lua_pop(state, 1);
  return main;
}

#endif
