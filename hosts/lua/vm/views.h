/* A thread and a frame, in a form that no version changes. */
#ifndef LINEPROF_LUA_VM_VIEWS_H
#define LINEPROF_LUA_VM_VIEWS_H

#include "vm/api.h"

typedef struct vm_thread_view {
  lua_State *address;
  const vm_global *global;
  bool is_active; /* it runs, or waits for one that it resumed */
  const vm_frame *top;
  const vm_frame *base; /* under the first call */
  lua_Hook hook;

  /* An address on the C stack that runs it; 0 outside any protected call. */
  uintptr_t protection;

  /* What that C stack holds while it runs, even outside a protected call. */
  const void *trace;

  bool has_yielded;
  const void *frames;
  const void *top_counter;
  const char *stack;
  const char *stack_end;
  ptrdiff_t handler;
} vm_thread_view;

/* The base frame has neither `proto` nor `native`. */
typedef struct vm_frame_view {
  const vm_frame *id;
  const vm_frame *below;
  const vm_proto *proto;
  lua_CFunction native;
  const void *saved_counter; /* just past the instruction that it last saved */
  int instruction;           /* that instruction, from 0 */
  bool runs_finalizer;       /* the frame above it is a finalizer's */
  bool is_marked;            /* a C function, by vm_mark_native */
  const void *slot;
} vm_frame_view;

#endif
