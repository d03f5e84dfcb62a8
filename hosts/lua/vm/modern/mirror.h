/* The private structures that Lua 5.4 and 5.5 share. */
#ifndef LINEPROF_LUA_VM_MODERN_MIRROR_H
#define LINEPROF_LUA_VM_MODERN_MIRROR_H

#include "vm/objects.h"

#include <signal.h>

/* Type tags with their variant and "collectable" bits. */
enum {
  RAW_BOOLEAN = 0xff, /* none: true and false are tags */
  RAW_INTEGER = 0x03,
  RAW_FLOAT = 0x13,
  RAW_SHORT_STRING = 0x44,
  RAW_LONG_STRING = 0x54,
  RAW_TABLE = 0x45,
  RAW_LUA_CLOSURE = 0x46,
  RAW_LIGHT_FUNCTION = 0x16,
  RAW_C_CLOSURE = 0x66,
  RAW_COLLECTABLE = 0x40,
  RAW_PROTO_TYPE = LUA_NUMTYPES + 1
};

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

typedef struct raw_userdata {
  RAW_HEADER;
  unsigned short value_count;
  size_t size;
  struct raw_table *metatable;
} raw_userdata;

typedef struct raw_line_anchor {
  int instruction;
  int line;
} raw_line_anchor;

typedef struct raw_proto {
  RAW_HEADER;
  unsigned char parameter_count;
  unsigned char flags; /* the low two bits say that it takes varargs */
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

/* The start of a CallInfo. */
#define RAW_FRAME_HEADER                                                       \
  raw_value *function;                                                         \
  raw_value *top;                                                              \
  struct raw_frame *previous;                                                  \
  struct raw_frame *next;                                                      \
  union {                                                                      \
    struct {                                                                   \
      const uint32_t *next_instruction;                                        \
      volatile sig_atomic_t trap;                                              \
      int extra_arguments;                                                     \
    };                                                                         \
    struct {                                                                   \
      void (*continuation)(void);                                              \
      ptrdiff_t old_handler;                                                   \
      lua_KContext context;                                                    \
    };                                                                         \
  };                                                                           \
  int results

#endif
