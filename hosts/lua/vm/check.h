/* Makes sure that the running Lua is the one that the mirror describes. */
#ifndef LINEPROF_LUA_VM_CHECK_H
#define LINEPROF_LUA_VM_CHECK_H

#include "vm/blocks.h"

/*
 * Fails with the cause unless this Lua has the version, the numbers and the
 * layout that the host was built for. It uses only a state of its own, and
 * must come before any other use of the program's.
 */
bool vm_check(vm_sizes *sizes, lineprof_error *error);

/*
 * Returns NULL if the module can run in this Lua, or the opener of another that
 * can. Otherwise it raises an error, in any Lua.
 */
lua_CFunction vm_require_version(lua_State *state);

/* Such as "Lua 5.4.6", for the Lua that is running and not its headers. */
void vm_name_release(char name[static 32]);

/* Opens a state of the profiler's own, which a wired Lua must not record. */
lua_State *vm_new_private_state(lua_Alloc allocate, void *data);
bool vm_is_opening_private_state(void);

#endif
