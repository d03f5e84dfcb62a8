/* The private structures of Lua 5.1.5, as far as they are read. */
#ifndef LINEPROF_LUA_VM_5_1_MIRROR_H
#define LINEPROF_LUA_VM_5_1_MIRROR_H

#include "vm/5.1/opcodes.h"
#include "vm/classic/mirror.h"

enum { RAW_OLDEST_RELEASE = 5 };

typedef struct raw_proto {
  RAW_HEADER;
  RAW_PROTO_ARRAYS;
  raw_string *source;
  RAW_PROTO_COUNTS;
  raw_object *gray;
  unsigned char capture_count; /* its upvalues, even with no names for them */
  unsigned char parameter_count;
} raw_proto;

/* A table as Redis has it. */
typedef struct raw_lockable_table {
  RAW_HEADER;
  unsigned char flags;
  int is_read_only;
  unsigned char log_node_count;
  raw_table *metatable;
  raw_value *array;
  raw_node *nodes;
  raw_node *last_free;
} raw_lockable_table;

/* A CallInfo. */
typedef struct raw_frame {
  raw_value *registers;
  raw_value *function;
  raw_value *top;
  const uint32_t *next_instruction; /* the top frame's is in its thread */
  int wanted;
  int tail_calls;
} raw_frame;

/* The start of a global_State. */
typedef struct raw_global {
  void *string_buckets;
  int string_counts[2];
  lua_Alloc allocate;
  void *allocator_data;
  unsigned char current_white;
  unsigned char collector_phase;
  int swept_strings;
  raw_object *objects; /* then the main thread, and after it every userdata */
  void *lists[5];
  size_t buffer[3];
  size_t threshold;
  size_t bytes;
  size_t estimates[2];
  int collector_settings[2];
  lua_CFunction panic;
  raw_value registry;
  raw_object *main;
} raw_global;

/* A lua_State. */
typedef struct raw_thread {
  RAW_HEADER;
  unsigned char status;
  raw_value *top;
  raw_value *registers;
  raw_global *global;
  raw_frame *frame;
  const uint32_t *next_instruction;
  raw_value *stack_end;
  raw_value *stack;
  raw_frame *frames_end;
  raw_frame *frames;
  int sizes[2];
  unsigned short c_calls[2];
  unsigned char hook_mask;
  unsigned char allows_hook;
  int hook_period;
  int hook_countdown;
  lua_Hook hook;
  raw_value environments[2];
  void *upvalue_lists[2];
  void *error_jump;
  ptrdiff_t handler;
} raw_thread;

static inline int64_t raw_heap_bytes(const raw_global *global) {
  return (int64_t)global->bytes;
}

#endif
