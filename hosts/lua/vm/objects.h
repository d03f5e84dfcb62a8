/* The private structures that every version of Lua has in the same form. */
#ifndef LINEPROF_LUA_VM_OBJECTS_H
#define LINEPROF_LUA_VM_OBJECTS_H

#include "vm/api.h"

enum { RAW_THREAD_TYPE = LUA_TTHREAD };

#define RAW_HEADER                                                             \
  struct raw_object *next;                                                     \
  unsigned char type;                                                          \
  unsigned char marks

typedef struct raw_object {
  RAW_HEADER;
} raw_object;

typedef union raw_payload {
  struct raw_string *string;
  struct raw_table *table;
  struct raw_closure *closure;
  lua_CFunction function;
  lua_Integer integer;
  lua_Number number;
  int boolean;
} raw_payload;

/* Its bytes follow it, or from 5.5 on may be elsewhere. */
typedef struct raw_string {
  RAW_HEADER;
  unsigned char extra;
  unsigned char short_length; /* from 5.3 on */
  unsigned hash;
  size_t length; /* from 5.3 on, only of a long one */
} raw_string;

typedef struct raw_local {
  raw_string *name;
  int start;
  int end;
} raw_local;

typedef struct raw_closure {
  RAW_HEADER;
#if LUA_VERSION_NUM == 501
  unsigned char is_native;
  raw_object *gray;
  struct raw_table *environment;
#else
  raw_object *gray;
#endif
  union {
    struct raw_proto *proto;
    lua_CFunction function;
  };
} raw_closure;

typedef struct raw_upvalue {
  raw_string *name;
#if LUA_VERSION_NUM > 501
  unsigned char details[3];
#endif
} raw_upvalue;

#define RAW_THREAD(state) ((raw_thread *)(state))
#define RAW_GLOBAL(global) ((raw_global *)(global))

#endif
