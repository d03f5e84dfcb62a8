/*
 * Lua's public API, and the handles by which the rest of the host knows what
 * is behind it.
 *
 * The module must load into any Lua for long enough to say which it needs. The
 * dynamic loader refuses a module that uses a symbol which the program lacks,
 * unless every use of it is weak. So no file includes Lua's headers but by this.
 */
#ifndef LINEPROF_LUA_VM_API_H
#define LINEPROF_LUA_VM_API_H

#include <lauxlib.h>
#include <lineprof/lineprof.h>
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
                  each(luaL_setmetatable) each(luaL_typeerror) each(lua_copy)

#define VM_WEAKEN(symbol)                                                      \
  extern __typeof__(symbol) symbol __attribute__((weak));
VM_WEAK_SYMBOLS(VM_WEAKEN)

#define VM_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* None of these is ever defined. */
typedef struct vm_global vm_global; /* what the threads of a state share */
typedef struct vm_frame vm_frame;   /* a call, for as long as it is active */
typedef struct vm_proto vm_proto;   /* a compiled function */
typedef struct vm_table vm_table;
typedef struct vm_string vm_string;

#endif
