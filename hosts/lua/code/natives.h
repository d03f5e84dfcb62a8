/* The rows of C functions, under the names that a Lua programmer knows. */
#ifndef LINEPROF_LUA_CODE_NATIVES_H
#define LINEPROF_LUA_CODE_NATIVES_H

#include "map.h"
#include "vm/layout.h"

typedef struct lp_natives {
  lp_map rows;     /* a C function -> its lineprof_function */
  lp_map standard; /* a C function -> its name */
  lua_CFunction get_hook;
  lua_CFunction set_hook;
} lp_natives;

/* Learns the standard library from `scratch`, which must outlive `natives`. */
bool lp_natives_start(lp_natives *natives, lineprof_recorder *recorder,
                      lua_State *scratch);
void lp_natives_free(lp_natives *natives);

/* Gives one of the profiler's own functions a name, which is not copied. */
void lp_natives_declare(lp_natives *natives, lua_CFunction function,
                        const char *name);

/* Adds the function that `frame` runs. The session is locked. */
lineprof_function *lp_natives_add(lp_natives *natives, vm_thread *thread,
                                  const vm_frame *frame);

static inline bool lp_is_standard(const lp_natives *natives,
                                  lua_CFunction function) {
  return lp_map_find(&natives->standard, (uintptr_t)function, 0) != NULL;
}

#endif
