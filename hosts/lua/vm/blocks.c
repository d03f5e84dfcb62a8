#include "vm/blocks.h"

#include "vm/collector.h"

bool vm_may_be_closing(const lua_State *main) {
  const raw_thread *thread = RAW_THREAD(main);
#if LUA_VERSION_NUM == 501
  return !thread->allows_hook && thread->hook == NULL;
#elif VM_IS_CLASSIC
  return !thread->allows_hook && !thread->global->collector_runs;
#else
  enum { STOPPED_TO_CLOSE = 4 };
  return thread->global->collector_stop & STOPPED_TO_CLOSE;
#endif
}

vm_block_kind vm_kind_of_newest(const vm_reader *reader,
                                const vm_global *global, const vm_sizes *sizes,
                                const char *block) {
  const char *address = NULL;
  raw_object copy;
  const char *const *newest =
      vm_peek(reader, &RAW_GLOBAL(global)->objects, &address, sizeof address);
  const raw_object *object =
      newest != NULL &&
              (*newest == block || *newest == block + sizes->thread_offset)
          ? vm_peek(reader, *newest, &copy, sizeof copy)
          : NULL;
  if (object != NULL && vm_may_be_proto(object)) {
    return VM_PROTO_BLOCK;
  }
  return object != NULL && vm_may_be_thread(object) ? VM_THREAD_BLOCK
                                                    : VM_PLAIN_BLOCK;
}

vm_global *vm_global_in(const vm_sizes *sizes, char *block) {
  vm_global *global = (vm_global *)(block + sizes->global_offset);
  raw_thread copy;
  /* A block that only had the size may be anything, or freed by now. */
  if (LUA_VERSION_NUM == 501 &&
      !(lineprof_copy_memory(&copy, block + sizes->thread_offset,
                             sizeof copy) &&
        copy.type == RAW_THREAD_TYPE && copy.global == RAW_GLOBAL(global) &&
        copy.stack == NULL)) {
    return NULL;
  }
  return global;
}

void vm_each_thread(const lua_State *main,
                    void (*visit)(void *context, lua_State *thread),
                    void *context) {
  for (raw_object *object = RAW_THREAD(main)->global->objects; object != NULL;
       object = object->next) {
    if (object->type == RAW_THREAD_TYPE && (lua_State *)object != main) {
      visit(context, (lua_State *)object);
    }
  }
}

void vm_each_finalizable(const vm_global *global, size_t count,
                         void (*visit)(void *context, const vm_table *table),
                         void *context) {
  const raw_object *object = vm_newest_finalizable(global);
  for (; object != NULL && count > 0; object = object->next, count--) {
    const raw_table *metatable =
        object->type == LUA_TTABLE ? ((const raw_table *)object)->metatable
                                   : ((const raw_userdata *)object)->metatable;
    /* Lua 5.1 lists dead ones too, and frees their metatables before them. */
    if (LUA_VERSION_NUM != 501 || !vm_is_garbage(global, object)) {
      visit(context, (const vm_table *)metatable);
    }
  }
}
