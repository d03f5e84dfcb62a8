/* The names by which a program knows a C function. */
#ifndef LINEPROF_LUA_CODE_ALIASES_H
#define LINEPROF_LUA_CODE_ALIASES_H

#include "code/names.h"
#include "vm/stack.h"

/* Fails if no module, global or registered metatable holds the function. */
bool lp_alias_in_tables(vm_reader *reader, const vm_global *global,
                        lua_CFunction function, char name[static LP_NAME_SIZE]);

/*
 * Names the function of `frame` as its caller does, or else by its place in the
 * file at `path`, which is loaded at `base`.
 */
void lp_alias_by_call(vm_reader *reader, const vm_thread_view *thread,
                      const vm_frame_view *frame, const char *path,
                      uintptr_t base, char name[static LP_NAME_SIZE]);

#endif
