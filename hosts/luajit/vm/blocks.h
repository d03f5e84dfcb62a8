/* LuaJIT's heap. */
#ifndef LINEPROF_LUAJIT_VM_BLOCKS_H
#define LINEPROF_LUAJIT_VM_BLOCKS_H

#include "vm/live.h"

/* Nothing here tells objects by their size. */
typedef int vm_sizes;

static inline int64_t vm_heap_bytes(const vm_global *global) {
  return (int64_t)RAW_GLOBAL(global)->heap_bytes;
}

/* A state that closes looks like one that runs any other finalizer. */
static inline bool vm_may_be_closing(const lua_State *main) {
  return RAW_THREAD(main)->global->hook_mask & RAW_FINALIZER_IS_RUNNING;
}

#endif
