/*
 * Lua's public API, and the handles by which the rest of the host knows what
 * is behind it.
 *
 * The module must load into any Lua for long enough to say which it needs. The
 * dynamic loader refuses a module that uses a symbol which the program lacks,
 * unless every use of it is weak. So no file includes Lua's headers but by
 * this.
 */
#ifndef LINEPROF_LUA_VM_API_H
#define LINEPROF_LUA_VM_API_H

#include <lauxlib.h>
#include <lineprof/lineprof.h>
#include <lua.h>
#include <lualib.h>

#if LUA_VERSION_NUM < 501 || LUA_VERSION_NUM > 505
#error "lineprof needs the headers of Lua 5.1 to 5.5; build against those"
#endif

/* The family of versions before 5.4. */
#define VM_IS_CLASSIC (LUA_VERSION_NUM < 504)

#ifndef LUA_OK
#define LUA_OK 0
#endif

/* Not every version's header has it. NOLINTNEXTLINE(*-redundant-declaration) */
extern const char lua_ident[];

/* What the module uses, and another version or LuaJIT lacks. */
/* clang-format off */
#if LUA_VERSION_NUM == 501
#define VM_WEAK_SYMBOLS(each) each(lua_ident) each(lua_call) each(lua_cpcall)  \
  each(lua_insert) each(lua_newuserdata) each(lua_pcall) each(lua_remove)      \
  each(lua_replace) each(lua_tonumber) each(luaL_loadbuffer) each(luaL_openlibs)
#else
#define VM_WEAK_SYMBOLS(each) each(lua_ident) each(lua_callk) each(lua_pcallk) \
  each(lua_tonumberx) each(luaL_checkversion_) each(luaL_getsubtable)          \
  each(luaL_loadbufferx) VM_MORE_WEAK_SYMBOLS(each)
#endif
#if LUA_VERSION_NUM == 502
#define VM_MORE_WEAK_SYMBOLS(each) each(lua_insert) each(lua_newuserdata)      \
  each(lua_remove) each(lua_replace) each(luaL_openlibs)
#elif LUA_VERSION_NUM == 503
#define VM_MORE_WEAK_SYMBOLS(each) each(lua_copy) each(lua_newuserdata)        \
  each(lua_rotate) each(luaL_openlibs)
#elif LUA_VERSION_NUM == 504
#define VM_MORE_WEAK_SYMBOLS(each) each(lua_copy) each(lua_newuserdatauv)      \
  each(lua_rotate) each(luaL_openlibs)
#elif LUA_VERSION_NUM == 505
#define VM_MORE_WEAK_SYMBOLS(each) each(lua_copy) each(lua_newuserdatauv)      \
  each(lua_rotate) each(luaL_openselectedlibs)
#endif
/* clang-format on */

#define VM_WEAKEN(symbol)                                                      \
  extern __typeof__(symbol) symbol __attribute__((weak));
VM_WEAK_SYMBOLS(VM_WEAKEN)

/* Its address is taken, and a preloaded module may find no Lua at all. */
VM_WEAKEN(lua_gettop)

/* Only a check uses it, and does without if the program hides it. */
#if LUA_VERSION_NUM > 501
VM_WEAKEN(lua_absindex)
#endif

#define VM_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* None of these is ever defined. */
typedef struct vm_global vm_global; /* what the threads of a state share */
typedef struct vm_frame vm_frame;   /* a call, for as long as it is active */
typedef struct vm_proto vm_proto;   /* a compiled function */
typedef struct vm_table vm_table;
typedef struct vm_string vm_string;

#endif
