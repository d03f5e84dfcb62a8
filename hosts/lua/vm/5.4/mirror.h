/* The private structures of Lua 5.4.4 to 5.4.9, as far as they are read. */
#ifndef LINEPROF_LUA_VM_5_4_MIRROR_H
#define LINEPROF_LUA_VM_5_4_MIRROR_H

#include "vm/5.4/opcodes.h"
#include "vm/modern/mirror.h"

enum { RAW_OLDEST_RELEASE = 4 };
enum { RAW_FRAME_IS_C = 1 << 1, RAW_FRAME_RUNS_FINALIZER = 1 << 7 };

typedef struct raw_table {
  RAW_HEADER;
  unsigned char flags;
  unsigned char log_node_count;
  unsigned array_limit;
  raw_value *array;
  raw_node *nodes;
  raw_node *last_free;
  struct raw_table *metatable;
} raw_table;

/* A CallInfo. */
typedef struct raw_frame {
  RAW_FRAME_HEADER;
  short wanted;
  unsigned short status;
} raw_frame;

/* The start of a global_State. */
typedef struct raw_global {
  lua_Alloc allocate;
  void *allocator_data;
  ptrdiff_t paid_bytes;
  ptrdiff_t debt;
  size_t estimates[2];
  struct {
    void *buckets;
    int counts[2];
  } strings;
  raw_value registry;
  raw_value nil;
  unsigned seed;
  unsigned char collector_modes[6];
  unsigned char collector_stop;
  unsigned char collector_settings[4];
  raw_object *objects;
  raw_object **sweep;
  raw_object *objects_with_finalizers;
} raw_global;

/* A lua_State. */
typedef struct raw_thread {
  RAW_HEADER;
  unsigned char status;
  unsigned char allows_hook;
  unsigned short frame_count;
  raw_value *top;
  raw_global *global;
  raw_frame *frame;
  raw_value *stack_end;
  raw_value *stack;
  void *upvalue_lists[4];
  void *error_jump; /* on the C stack of whoever runs it */
  raw_frame base;
  lua_Hook hook;
  ptrdiff_t handler;
  uint32_t c_calls;
  int hooked_instruction;
  int hook_period;
  int hook_countdown;
  sig_atomic_t hook_mask;
} raw_thread;

static inline int64_t raw_heap_bytes(const raw_global *global) {
  return global->paid_bytes + global->debt;
}

static inline bool raw_is_lua(const raw_frame *frame) {
  return !(frame->status & RAW_FRAME_IS_C);
}

static inline void raw_want_one_of_all(raw_frame *frame) {
  frame->wanted = (short)(frame->wanted == LUA_MULTRET ? 1 : frame->wanted);
}

#endif
