/*
 * Compiled code reports no calls and no returns. So to see those of a function,
 * its parent is made to create a trampoline in its place: a function with the
 * same upvalues, source and first line, which calls the real one between two
 * C functions. It finds those through any string, and without them only calls.
 */
#ifndef LINEPROF_LUAJIT_VM_TRAMPOLINES_H
#define LINEPROF_LUAJIT_VM_TRAMPOLINES_H

#include "vm/function.h"

/* The field of a string that holds `begin(function)` and `finish(token, ...)`.
 */
#define VM_TRAMPOLINE_KEY "lineprof.span"

typedef struct vm_trampoline {
  const void **slot; /* among the parent's constants */
  const vm_proto *outer;
  const vm_proto *inner;
} vm_trampoline;

/*
 * Makes one for a function in a chunk that has yet to run, and pushes a value
 * that the caller must keep, as it must the chunk. It can raise a Lua error.
 */
vm_trampoline vm_make_trampoline(lua_State *state, const vm_proto *parent,
                                 const vm_proto *function);

/* While it is out, none of its closures may be called. */
void vm_put_trampoline(const vm_trampoline *trampoline, bool is_in);

/* Steps through the inner functions, from position 0; NULL past the last. */
const vm_proto *vm_child_of(const vm_proto *proto, size_t *position);

#endif
