/* Lua's heap: its allocator, and the threads and functions that come and go. */
#ifndef LINEPROF_LUA_VM_BLOCKS_H
#define LINEPROF_LUA_VM_BLOCKS_H

#include "vm/live.h"

/* What the allocator sees, which depends on how Lua was compiled. */
typedef struct vm_sizes {
  size_t proto;
  size_t thread;
  size_t thread_offset; /* of the lua_State within its block */
  size_t state;
  size_t global_offset; /* of the global_State within a state's first block */
} vm_sizes;

static inline lua_Alloc vm_allocator_of(const vm_global *global) {
  return RAW_GLOBAL(global)->allocate;
}

static inline void *vm_allocator_data(const vm_global *global) {
  return RAW_GLOBAL(global)->allocator_data;
}

/* Its data stays. */
static inline void vm_set_allocator(vm_global *global, lua_Alloc allocate) {
  RAW_GLOBAL(global)->allocate = allocate;
}

static inline int64_t vm_heap_bytes(const vm_global *global) {
  return raw_heap_bytes(RAW_GLOBAL(global));
}

/* A classic Lua cannot tell that from any other finalizer of the main thread.
 */
bool vm_may_be_closing(const lua_State *main);

typedef enum vm_block_kind {
  VM_PLAIN_BLOCK,
  VM_PROTO_BLOCK,
  VM_THREAD_BLOCK,
  VM_STATE_BLOCK,  /* if the next call confirms it, by vm_global_in */
  VM_UNKNOWN_BLOCK /* until the next call, which can ask vm_kind_of_newest */
} vm_block_kind;

/*
 * What a new block is for. Lua passes the object's type in place of the old
 * size, but 5.1 does not, so there only the size gives a hint.
 */
static inline vm_block_kind vm_kind_of_block(const vm_sizes *sizes,
                                             size_t old_size, size_t size) {
  if (LUA_VERSION_NUM == 501) {
    return size == sizes->state                            ? VM_STATE_BLOCK
           : size == sizes->proto || size == sizes->thread ? VM_UNKNOWN_BLOCK
                                                           : VM_PLAIN_BLOCK;
  }
  if (old_size == RAW_THREAD_TYPE) {
    return size > sizes->thread ? VM_STATE_BLOCK : VM_THREAD_BLOCK;
  }
  return old_size == RAW_PROTO_TYPE ? VM_PROTO_BLOCK : VM_PLAIN_BLOCK;
}

/* What the block is, if it is the last object that the state has made. */
vm_block_kind vm_kind_of_newest(const vm_reader *reader,
                                const vm_global *global, const vm_sizes *sizes,
                                const char *block);

/* The state that has just been made in the block, or NULL. */
vm_global *vm_global_in(const vm_sizes *sizes, char *block);

/* Whether a block of the right size, about to be freed, may be such a thing. */
static inline bool vm_may_be_proto(const void *block) {
  return ((const raw_object *)block)->type == RAW_PROTO_TYPE;
}

static inline bool vm_may_be_thread(const void *address) {
  return ((const raw_object *)address)->type == RAW_THREAD_TYPE;
}

/* Calls `visit` for each thread but the main one, in a walk over the heap. */
void vm_each_thread(const lua_State *main,
                    void (*visit)(void *context, lua_State *thread),
                    void *context);

/* The last object that may have been given a finalizer, or NULL, as a key. */
static inline const void *vm_newest_finalizable(const vm_global *global) {
#if LUA_VERSION_NUM == 501
  return RAW_GLOBAL(global)->main->next;
#else
  return RAW_GLOBAL(global)->objects_with_finalizers;
#endif
}

/* Calls `visit` with the metatables of the newest `count` such objects. */
void vm_each_finalizable(const vm_global *global, size_t count,
                         void (*visit)(void *context, const vm_table *table),
                         void *context);

#endif
