/* The private structures of Lua 5.3.6, as far as they are read. */
#ifndef LINEPROF_LUA_VM_5_3_MIRROR_H
#define LINEPROF_LUA_VM_5_3_MIRROR_H

#include "vm/5.3/opcodes.h"
#include "vm/classic/mirror.h"

#include <signal.h>

enum { RAW_OLDEST_RELEASE = 6 };
enum { RAW_FRAME_IS_LUA = 1 << 1, RAW_FRAME_RUNS_FINALIZER = 1 << 8 };

typedef struct raw_proto {
  RAW_HEADER;
  unsigned char parameter_count;
  unsigned char is_vararg;
  unsigned char register_count;
  RAW_PROTO_COUNTS;
  RAW_PROTO_ARRAYS;
  raw_closure *cached;
  raw_string *source;
} raw_proto;

/* A CallInfo. */
typedef struct raw_frame {
  raw_value *function;
  raw_value *top;
  struct raw_frame *previous;
  struct raw_frame *next;
  union {
    struct {
      raw_value *registers;
      const uint32_t *next_instruction;
    };
    struct {
      void (*continuation)(void);
      ptrdiff_t old_handler;
      lua_KContext context;
    };
  };
  ptrdiff_t yielded_function;
  short wanted;
  unsigned short status;
} raw_frame;

typedef struct raw_global {
  RAW_GLOBAL_HEADER;
  raw_object *objects;
  raw_object **sweep;
  raw_object *objects_with_finalizers;
} raw_global;

/* A lua_State. */
typedef struct raw_thread {
  RAW_HEADER;
  unsigned short frame_count;
  unsigned char status;
  raw_value *top;
  raw_global *global;
  raw_frame *frame;
  uintptr_t hooked_counter;
  raw_value *stack_end;
  raw_value *stack;
  void *upvalue_lists[3];
  void *error_jump;
  raw_frame base;
  lua_Hook hook;
  ptrdiff_t handler;
  int stack_size;
  int hook_period;
  int hook_countdown;
  unsigned short c_calls[2];
  sig_atomic_t hook_mask;
  unsigned char allows_hook;
} raw_thread;

static inline int64_t raw_heap_bytes(const raw_global *global) {
  return global->paid_bytes + global->debt;
}

static inline bool raw_is_lua(const raw_frame *frame) {
  return frame->status & RAW_FRAME_IS_LUA;
}

#endif
