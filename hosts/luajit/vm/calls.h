/*
 * The one walk down the calls of a thread, and on through those that resumed
 * it. All of this is safe in a signal handler.
 */
#ifndef LINEPROF_LUAJIT_VM_CALLS_H
#define LINEPROF_LUAJIT_VM_CALLS_H

#include "vm/mirror.h"
#include "vm/reader.h"
#include "vm/views.h"

/* A frame, in a form that outlasts it. */
typedef struct vm_call {
  const vm_proto *proto; /* also set for a native that is made of bytecode */
  lua_CFunction native;
  uint32_t stamp;  /* tells prototypes apart that have had one address */
  int size;        /* of its code */
  int instruction; /* from 0; or -1 if it is unknown */
  uint8_t repeats; /* for whoever keeps a run of equal calls */
  bool is_stripped;
  bool is_trampoline;
  bool is_finalizer; /* the collector called it */
  bool is_never_compiled;
} vm_call;

/* Slots that a trace has yet to write to the stack. */
typedef struct raw_overlay {
  const raw_value *start;
  size_t count;
  raw_value values[UINT8_MAX + 1];
  const raw_trace *trace; /* a copy */
} raw_overlay;

typedef struct vm_cursor {
  vm_call call;
  lua_State *thread;
  size_t place; /* of the call on that thread's stack; it rises with depth */
  bool torn;
  bool ended;

  const vm_reader *reader;
  const raw_overlay *overlay;
  raw_thread state; /* a copy of `thread` */
  const raw_thread *main;
  const raw_value *base;
  raw_value link;
  bool seeks_finalizer;
} vm_cursor;

/* For a thread that has called a hook or a C function. */
void vm_start_in_place(vm_cursor *cursor, const vm_reader *reader,
                       lua_State *thread);

/* For any reader, and only that thread's calls. Torn unless it has yielded. */
void vm_start_suspended(vm_cursor *cursor, const vm_reader *reader,
                        const vm_global *global, lua_State *thread);

static inline bool vm_has_call(const vm_cursor *cursor) {
  return !cursor->torn && !cursor->ended;
}

void vm_step_down(vm_cursor *cursor);

/* Whether this is the outermost call of the main thread. */
bool vm_is_first_call(const vm_cursor *cursor);

/* The FFI's own functions, whose time is that of the line that uses them. */
bool vm_is_foreign(const vm_call *call);
bool vm_calls_foreign_code(const vm_call *call);

/* Describes a prototype, as a call at no instruction. */
bool vm_read_call(const vm_reader *reader, const vm_proto *proto,
                  vm_call *call);

/* For code/natives.h, which names a C function by its caller. May be NULL. */
vm_frame_view vm_view_of(const vm_call *call, const vm_call *caller);

/* ---- For the rest of the seam ------------------------------------------ */

static inline lua_CFunction raw_native_of(const raw_function *function) {
  return function->number == RAW_C_FUNCTION
             ? function->address
             : raw_native_numbered(function->number);
}

static inline const uint32_t *raw_code_of(const vm_call *call) {
  return (const uint32_t *)((const raw_proto *)call->proto + 1) + 1;
}

bool raw_read_callable(const vm_reader *reader, raw_value value, vm_call *call);

/* Sets `instruction` if the counter is in the call's code. */
bool raw_take_counter(vm_call *call, const void *counter);

/* Fails unless the thread is intact, and runs or waits for another. */
bool raw_choose_thread(vm_cursor *cursor, lua_State *thread);

/* Each fails if there is no such frame. `counter` may be NULL. */
bool raw_move_to(vm_cursor *cursor, const raw_value *base, const void *counter);
bool raw_move_to_saved(vm_cursor *cursor);

#endif
