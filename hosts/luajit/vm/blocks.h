/* LuaJIT's heap. */
#ifndef LINEPROF_LUAJIT_VM_BLOCKS_H
#define LINEPROF_LUAJIT_VM_BLOCKS_H

#include "vm/live.h"

/* Nothing here tells objects by their size. */
typedef int vm_sizes;

static inline int64_t vm_heap_bytes(const vm_global *global) {
  return (int64_t)RAW_GLOBAL(global)->heap_bytes;
}

/* For a block that is about to be freed. Builds add a few words to a thread. */
static inline bool vm_may_be_thread(const void *block, size_t size) {
  return size - sizeof(raw_thread) <= 4 * sizeof(void *) &&
         ((const raw_object *)block)->type == RAW_THREAD_TYPE;
}

/* A state that closes looks like one that runs any other finalizer. */
static inline bool vm_may_be_closing(const lua_State *main) {
  return RAW_THREAD(main)->global->hook_mask & RAW_FINALIZER_IS_RUNNING;
}

#endif
