/* The private structures of Lua 5.2.4, as far as they are read. */
#ifndef LINEPROF_LUA_VM_5_2_MIRROR_H
#define LINEPROF_LUA_VM_5_2_MIRROR_H

#include "vm/5.2/opcodes.h"
#include "vm/classic/mirror.h"

enum { RAW_OLDEST_RELEASE = 4 };

/* No flag tells of a finalizer. */
enum { RAW_FRAME_IS_LUA = 1 << 0, RAW_FRAME_RUNS_FINALIZER = 0 };

typedef struct raw_proto {
  RAW_HEADER;
  RAW_PROTO_ARRAYS;
  raw_closure *cached;
  raw_string *source;
  RAW_PROTO_COUNTS;
  raw_object *gray;
  unsigned char parameter_count;
} raw_proto;

/* A CallInfo. */
typedef struct raw_frame {
  raw_value *function;
  raw_value *top;
  struct raw_frame *previous;
  struct raw_frame *next;
  short wanted;
  unsigned char status;
  ptrdiff_t yielded_function;
  union {
    struct {
      raw_value *registers;
      const uint32_t *next_instruction;
    };
    struct {
      int context;
      void (*continuation)(void);
    };
  };
} raw_frame;

typedef struct raw_global {
  RAW_GLOBAL_HEADER;
  int swept_strings;
  raw_object *objects;
  raw_object *objects_with_finalizers;
} raw_global;

/* A lua_State. */
typedef struct raw_thread {
  RAW_HEADER;
  unsigned char status;
  raw_value *top;
  raw_global *global;
  raw_frame *frame;
  uintptr_t hooked_counter;
  raw_value *stack_end;
  raw_value *stack;
  int stack_size;
  unsigned short c_calls[2];
  unsigned char hook_mask;
  unsigned char allows_hook;
  int hook_period;
  int hook_countdown;
  lua_Hook hook;
  void *upvalue_lists[2];
  void *error_jump;
  ptrdiff_t handler;
  raw_frame base;
} raw_thread;

static inline int64_t raw_heap_bytes(const raw_global *global) {
  return global->paid_bytes + global->debt;
}

static inline bool raw_is_lua(const raw_frame *frame) {
  return frame->status & RAW_FRAME_IS_LUA;
}

#endif
