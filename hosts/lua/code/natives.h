/* The rows of C functions, under the names that a Lua programmer knows. */
#ifndef LINEPROF_LUA_CODE_NATIVES_H
#define LINEPROF_LUA_CODE_NATIVES_H

#include "base/map.h"
#include "vm/stack.h"

/* Only the VM's thread changes these, with the session held. */
typedef struct lp_natives {
  lp_map rows;     /* a C function -> its lineprof_function */
  lp_map standard; /* a C function -> its name */
} lp_natives;

/* Learns the standard library from `scratch`, which must outlive `natives`. */
bool lp_natives_start(lp_natives *natives, lineprof_recorder *recorder,
                      lua_State *scratch);
void lp_natives_free(lp_natives *natives);

/* Gives one of the profiler's own functions a name, which is not copied. */
void lp_natives_declare(lp_natives *natives, lua_CFunction function,
                        const char *name);

/* Adds the function that `frame` runs. The session is locked. */
lineprof_function *lp_natives_add(lp_natives *natives, vm_reader *reader,
                                  const vm_thread_view *thread,
                                  const vm_frame_view *frame);

static inline bool lp_is_standard(const lp_natives *natives,
                                  lua_CFunction function) {
  return lp_map_find(&natives->standard, (uintptr_t)function, 0) != NULL;
}

#endif
