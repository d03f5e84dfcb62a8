/* Finding a state that is being set up, and telling whose it is. */
#ifndef LINEPROF_LUAJIT_VM_PRIVATE_H
#define LINEPROF_LUAJIT_VM_PRIVATE_H

#include "vm/api.h"

/* Whether it is from vm_new_private_state, and has had no hook set since. */
bool vm_is_private(lua_State *state);

/*
 * Returns the one of these words, on this thread's stack, that is a Lua thread
 * inside luaopen_package; or NULL. It trusts none of them.
 */
lua_State *vm_find_opening_state(void *const *words, size_t count);

#endif
