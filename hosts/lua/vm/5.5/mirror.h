/* The private structures of Lua 5.5, as far as they are read. */
#ifndef LINEPROF_LUA_VM_5_5_MIRROR_H
#define LINEPROF_LUA_VM_5_5_MIRROR_H

#include "vm/5.5/opcodes.h"
#include "vm/modern/mirror.h"

enum { RAW_OLDEST_RELEASE = 0 };
enum { RAW_FRAME_IS_C = 1 << 15, RAW_FRAME_RUNS_FINALIZER = 1 << 24 };

typedef struct raw_table {
  RAW_HEADER;
  unsigned char flags;
  unsigned char log_node_count;
  unsigned array_size;
  void *array;
  raw_node *nodes;
  struct raw_table *metatable;
} raw_table;

/* A CallInfo. */
typedef struct raw_frame {
  RAW_FRAME_HEADER;
  uint32_t status; /* its low byte is one more than the results wanted */
} raw_frame;

/* The start of a global_State. */
typedef struct raw_global {
  lua_Alloc allocate;
  void *allocator_data;
  ptrdiff_t bytes_with_credit;
  ptrdiff_t credit;
  ptrdiff_t estimates[2];
  void *string_buckets;
  int string_counts[2];
  raw_value registry;
  raw_value nil;
  unsigned seed;
  unsigned char collector_settings[6];
  unsigned char collector_modes[4];
  unsigned char collector_stop;
  raw_object *objects;
  raw_object **sweep;
  raw_object *objects_with_finalizers;
} raw_global;

/* A lua_State. */
typedef struct raw_thread {
  RAW_HEADER;
  unsigned char allows_hook;
  unsigned char status;
  raw_value *top;
  raw_global *global;
  raw_frame *frame;
  raw_value *stack_end;
  raw_value *stack;
  void *upvalue_lists[4];
  void *error_jump;
  raw_frame base;
  lua_Hook hook;
  ptrdiff_t handler;
  uint32_t c_calls;
  int hooked_instruction;
  int frame_count;
  int hook_period;
  int hook_countdown;
  sig_atomic_t hook_mask;
} raw_thread;

static inline int64_t raw_heap_bytes(const raw_global *global) {
  return global->bytes_with_credit - global->credit;
}

static inline bool raw_is_lua(const raw_frame *frame) {
  return !(frame->status & RAW_FRAME_IS_C);
}

static inline void raw_want_one_of_all(raw_frame *frame) {
  frame->status |= (frame->status & 0xff) == 0 ? 2 : 0;
}

#endif
