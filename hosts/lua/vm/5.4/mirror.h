/*
 * The private structures of Lua 5.4.4 to 5.4.8, as far as the profiler reads
 * them, and what the rest of this folder asks about them.
 */
#ifndef LINEPROF_LUA_VM_5_4_MIRROR_H
#define LINEPROF_LUA_VM_5_4_MIRROR_H

#include "vm/5.4/opcodes.h"

#include <lua.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum { RAW_OLDEST_RELEASE = 4 };

/* Type tags with their variant and "collectable" bits. */
enum {
  RAW_INTEGER = 0x03,
  RAW_FLOAT = 0x13,
  RAW_SHORT_STRING = 0x44,
  RAW_LONG_STRING = 0x54,
  RAW_TABLE = 0x45,
  RAW_LUA_CLOSURE = 0x46,
  RAW_LIGHT_FUNCTION = 0x16,
  RAW_C_CLOSURE = 0x66,
  RAW_COLLECTABLE = 0x40,
  RAW_THREAD_TYPE = LUA_TTHREAD,
  RAW_PROTO_TYPE = LUA_NUMTYPES + 1 /* what an allocator is told of a new one */
};

enum {
  RAW_FRAME_IS_C = 1 << 1,
  RAW_FRAME_RUNS_FINALIZER = 1 << 7,
  RAW_FRAME_HAS_RESULTS = 1 << 8
};

enum { RAW_COLLECTOR_CLOSING = 4 };

#define RAW_HEADER                                                              \
  struct raw_object *next;                                                      \
  unsigned char type;                                                          \
  unsigned char marks

typedef struct raw_object {
  RAW_HEADER;
} raw_object;

/* Its bytes follow it. */
typedef struct raw_string {
  RAW_HEADER;
  unsigned char extra;
  unsigned char short_length;
  unsigned hash;
  size_t long_length;
} raw_string;

typedef union raw_payload {
  raw_string *string;
  struct raw_table *table;
  struct raw_closure *closure;
  lua_CFunction function;
  lua_Integer integer;
  lua_Number number;
} raw_payload;

typedef struct raw_value {
  raw_payload as;
  unsigned char tag;
} raw_value;

typedef struct raw_node {
  raw_payload value;
  unsigned char value_tag;
  unsigned char key_tag;
  int next;
  raw_payload key;
} raw_node;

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

typedef struct raw_userdata {
  RAW_HEADER;
  unsigned short value_count;
  size_t size;
  raw_table *metatable;
} raw_userdata;

typedef struct raw_upvalue {
  raw_string *name;
  unsigned char details[3];
} raw_upvalue;

typedef struct raw_local {
  raw_string *name;
  int start;
  int end;
} raw_local;

typedef struct raw_line_anchor {
  int instruction;
  int line;
} raw_line_anchor;

typedef struct raw_proto {
  RAW_HEADER;
  unsigned char parameter_count;
  unsigned char is_vararg;
  unsigned char register_count;
  int upvalue_count;
  int constant_count;
  int instruction_count;
  int line_step_count;
  int child_count;
  int local_count;
  int line_anchor_count;
  int first_line;
  int last_line;
  raw_value *constants;
  uint32_t *instructions;
  struct raw_proto **children;
  raw_upvalue *upvalues;
  signed char *line_steps;
  raw_line_anchor *line_anchors;
  raw_local *locals;
  raw_string *source;
  raw_object *gray;
} raw_proto;

typedef struct raw_closure {
  RAW_HEADER;
  unsigned char upvalue_count;
  raw_object *gray;
  union {
    raw_proto *proto;
    lua_CFunction function;
  };
} raw_closure;

/* A CallInfo. */
typedef struct raw_frame {
  raw_value *function;
  raw_value *top;
  struct raw_frame *previous;
  struct raw_frame *next;
  union {
    struct {
      const uint32_t *next_instruction;
      volatile sig_atomic_t trap;
      int extra_arguments;
    };
    struct {
      lua_KFunction continuation;
      ptrdiff_t old_handler;
      lua_KContext context;
    };
  };
  union {
    int results;
    unsigned short first_result;
  };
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
  raw_object *gray_lists[5];
  raw_object *objects_to_finalize;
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

static inline size_t raw_string_size(const raw_string *string) {
  bool is_short = (string->type | RAW_COLLECTABLE) == RAW_SHORT_STRING;
  return is_short ? string->short_length : string->long_length;
}

static inline bool raw_is_string(int tag) {
  return tag == RAW_SHORT_STRING || tag == RAW_LONG_STRING;
}

static inline bool raw_is_lua(const raw_frame *frame) {
  return !(frame->status & RAW_FRAME_IS_C);
}

static inline int64_t raw_heap_bytes(const raw_global *global) {
  return global->paid_bytes + global->debt;
}

#endif
