/* More about a function that has been read. */
#ifndef LINEPROF_LUAJIT_VM_SHAPES_H
#define LINEPROF_LUAJIT_VM_SHAPES_H

#include "vm/function.h"

/* A fingerprint of only what stripping leaves: no lines, and no names. */
uint64_t vm_shape_of(const vm_function *function);
bool vm_is_stripped(const vm_function *function);

/* Instructions, both included. */
typedef struct vm_range {
  int first;
  int last;
} vm_range;

/*
 * What a trace that starts at an instruction is meant to cover: the loop there,
 * or at -1 the function. For any other it is that instruction alone.
 */
vm_range vm_range_of_trace(const vm_function *function, int at);

/* Whether the compiler no longer tries to start a trace there. */
bool vm_is_blacklisted(const vm_function *function, int at);

/* Why the compiler refuses an opcode, in a user's words; or NULL. */
const char *vm_explain_opcode(int opcode);

#endif
