/*
 * Lets the module load into any Lua for long enough to say that it needs 5.4.
 *
 * The dynamic loader refuses a module that uses a symbol which the program
 * lacks, unless every use of it is weak. So the build includes this header
 * first in each of the module's files.
 */
#ifndef LINEPROF_LUA_VM_VERSION_H
#define LINEPROF_LUA_VM_VERSION_H

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#if LUA_VERSION_NUM != 504
#error "lineprof needs Lua 5.4's headers; install them, and build against those"
#endif

/* What the module uses, and Lua 5.1, 5.3, 5.5 or LuaJIT lacks. */
#define VM_WEAK_SYMBOLS(each)                                                  \
  each(lua_callk) each(lua_ident) each(lua_newuserdatauv) each(lua_pcallk)     \
      each(lua_rawgetp) each(lua_rawsetp) each(lua_rotate) each(lua_toclose)   \
          each(lua_tointegerx) each(luaL_checkversion_) each(luaL_getsubtable) \
              each(luaL_loadbufferx) each(luaL_openlibs) each(luaL_setfuncs)   \
                  each(luaL_setmetatable) each(luaL_typeerror)

#define VM_WEAKEN(symbol)                                                      \
  extern __typeof__(symbol) symbol __attribute__((weak));
VM_WEAK_SYMBOLS(VM_WEAKEN)

/* Raises a Lua error, in any Lua, unless this is a 5.4 that has them all. */
void vm_require_version(lua_State *state);

#endif
