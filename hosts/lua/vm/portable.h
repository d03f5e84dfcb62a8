/* What the host needs of Lua's API, where the versions spell it differently. */
#ifndef LINEPROF_LUA_VM_PORTABLE_H
#define LINEPROF_LUA_VM_PORTABLE_H

#include "vm/api.h"

/*
 * Calls `function` with `data` as a light userdata, and returns Lua's status.
 * It leaves the stack as it was, and raises no error.
 */
int vm_protect(lua_State *state, lua_CFunction function, void *data);

/* The registry's value under an address. Each needs one more free slot. */
void vm_push_registered(lua_State *state, const void *key);
void vm_register(lua_State *state, const void *key);

void vm_push_globals(lua_State *state);

/* Pushes package.preload, or in a Lua 5.1 with no such library another table.
 */
void vm_push_preload(lua_State *state);

lua_State *vm_main_thread(lua_State *state);

/* Lua 5.1 lets no coroutine yield from under a C function. */
enum { VM_YIELDS_UNDER_C = LUA_VERSION_NUM > 501 };

/* Before 5.3, the interpreter sets `arg` only after its options have run. */
enum { VM_SETS_ARG_LATE = LUA_VERSION_NUM < 503 };

/* Defines `name` as the continuation that just calls `function`. */
#if LUA_VERSION_NUM > 502
#define VM_CONTINUATION(name, function)                                        \
  static int name(lua_State *state, int status, lua_KContext context) {        \
    (void)status;                                                              \
    (void)context;                                                             \
    return function(state);                                                    \
  }
#else
#define VM_CONTINUATION(name, function)                                        \
  static int name(lua_State *state) { return function(state); }
#endif

#if LUA_VERSION_NUM == 501
#define lua_callk(state, arguments, results, context, continuation)            \
  ((void)(continuation), lua_call(state, arguments, results))
#endif

#endif
