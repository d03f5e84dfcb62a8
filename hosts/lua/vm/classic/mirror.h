/* The private structures that Lua 5.1, 5.2 and 5.3 share. */
#ifndef LINEPROF_LUA_VM_CLASSIC_MIRROR_H
#define LINEPROF_LUA_VM_CLASSIC_MIRROR_H

#include "vm/objects.h"

/* Type tags. From 5.2 on they have variant and "collectable" bits. */
enum {
  RAW_HAS_VARIANTS = LUA_VERSION_NUM > 501,
  RAW_COLLECTABLE = RAW_HAS_VARIANTS ? 0x40 : 0,
  RAW_BOOLEAN = LUA_TBOOLEAN,
  RAW_FLOAT = LUA_TNUMBER,
  RAW_INTEGER = 0x13,
  RAW_SHORT_STRING = LUA_TSTRING | RAW_COLLECTABLE,
  RAW_LONG_STRING = 0x54,
  RAW_TABLE = LUA_TTABLE | RAW_COLLECTABLE,
  RAW_LUA_CLOSURE = LUA_TFUNCTION | RAW_COLLECTABLE,
  RAW_LIGHT_FUNCTION = 0x16,
  RAW_C_CLOSURE = 0x66,
  RAW_PROTO_TYPE = LUA_TTHREAD + 1
};

typedef struct raw_value {
  raw_payload as;
  int tag;
} raw_value;

typedef struct raw_node {
  raw_payload value;
  int value_tag;
  raw_payload key;
  int key_tag;
#if LUA_VERSION_NUM == 503
  int next;
#else
  struct raw_node *next;
#endif
} raw_node;

typedef struct raw_table {
  RAW_HEADER;
  unsigned char flags;
  unsigned char log_node_count;
#if LUA_VERSION_NUM == 501
  struct raw_table *metatable;
  raw_value *array;
  raw_node *nodes;
  raw_node *last_free;
#else
  int array_size;
  raw_value *array;
  raw_node *nodes;
  raw_node *last_free;
  struct raw_table *metatable;
#endif
} raw_table;

typedef struct raw_userdata {
  RAW_HEADER;
  raw_table *metatable;
} raw_userdata;

/* The two runs of fields that each version's Proto has. */
#define RAW_PROTO_ARRAYS                                                       \
  raw_value *constants;                                                        \
  uint32_t *instructions;                                                      \
  struct raw_proto **children;                                                 \
  int *lines;                                                                  \
  raw_local *locals;                                                           \
  raw_upvalue *upvalues

#define RAW_PROTO_COUNTS                                                       \
  int upvalue_count;                                                           \
  int constant_count;                                                          \
  int instruction_count;                                                       \
  int line_count;                                                              \
  int child_count;                                                             \
  int local_count;                                                             \
  int first_line;                                                              \
  int last_line

/* The start of a global_State, from 5.2 on. */
#define RAW_GLOBAL_HEADER                                                      \
  lua_Alloc allocate;                                                          \
  void *allocator_data;                                                        \
  ptrdiff_t paid_bytes;                                                        \
  ptrdiff_t debt;                                                              \
  size_t estimates[2];                                                         \
  void *string_buckets;                                                        \
  int string_counts[2];                                                        \
  raw_value registry;                                                          \
  unsigned seed;                                                               \
  unsigned char collector_modes[3];                                            \
  unsigned char collector_runs

#endif
