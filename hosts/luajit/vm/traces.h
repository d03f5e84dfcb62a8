/* From a place in compiled code to the calls that it stands for. */
#ifndef LINEPROF_LUAJIT_VM_TRACES_H
#define LINEPROF_LUAJIT_VM_TRACES_H

#include "vm/calls.h"

#include <stdatomic.h>

enum { VM_MOST_TRACES = 1 << 16 };

typedef struct raw_extent {
  uintptr_t code;
  uint32_t code_size;
  uint32_t stack_bytes;
} raw_extent;

/*
 * Where each trace lies, for the moments when LuaJIT does not say which one
 * runs. It only suggests a trace, so it may be out of date. Only `count` needs
 * to start as zero.
 */
typedef struct vm_extents {
  atomic_uint count;
  raw_extent by_number[VM_MOST_TRACES];
} vm_extents;

/* For the VM's thread, when a trace has been compiled. */
void vm_note_trace(vm_extents *extents, const vm_global *global,
                   unsigned number);

/* ---- For the rest of the seam ------------------------------------------ */

typedef struct raw_spot {
  raw_trace trace;
  uintptr_t offset; /* in its machine code */
  raw_overlay overlay;
} raw_spot;

/* Each of these fills in `trace` and `offset`, or fails. */

/*
 * The processor is at `address`, in a trace or in something that one called.
 * Both it and `stack_pointer` may be 0. `extents` may be NULL.
 */
bool raw_find_spot(const vm_cursor *cursor, const vm_extents *extents,
                   int number, uintptr_t address, uintptr_t stack_pointer,
                   raw_spot *spot);
bool raw_take_spot(const vm_cursor *cursor, raw_exit exit, raw_spot *spot);

/* Moves to the innermost call at the spot, which must outlast the walk. */
bool raw_enter_spot(vm_cursor *cursor, raw_spot *spot,
                    const raw_value *trace_base);

#endif
