/* A compiled function and those inside it, in a form that no version changes.
 */
#ifndef LINEPROF_LUA_VM_FUNCTION_H
#define LINEPROF_LUA_VM_FUNCTION_H

#include "vm/values.h"

typedef struct vm_constant {
  enum { VM_OTHER_CONSTANT, VM_STRING, VM_INTEGER, VM_FLOAT } kind;
  union {
    vm_text text;
    int64_t integer;
    double number;
  };
} vm_constant;

typedef struct vm_local {
  vm_text name;
  int start; /* the first instruction in its scope */
  int end;   /* and the first after it */
} vm_local;

/* Lua 5.1 puts more operands after some instructions, with no opcode to tell.
 */
typedef struct vm_data_word {
  int left; /* of these words, with this one; 0 for an instruction */
  int line; /* the one that a line hook takes the last of them to be on */
} vm_data_word;

/* Instructions are numbered from 0. Stripped code has line 0, and no names. */
typedef struct vm_function {
  const vm_proto *address;
  vm_text source; /* the chunk's name */
  int first_line; /* 0 for a chunk's top level */
  int last_line;
  int parameter_count;

  /* Of what it does, and not of where it lies. Saved profiles hold these. */
  uint64_t fingerprint;
  uint64_t tree_fingerprint; /* with all the functions inside it */

  const uint32_t *code;
  int *lines;
  vm_data_word *data_words; /* may be NULL */
  vm_constant *constants;
  vm_local *locals;
  vm_text *upvalue_names;
  struct vm_function *children;
  int size; /* of `code` and `lines` */
  int constant_count;
  int local_count;
  int upvalue_count;
  int child_count;
} vm_function;

/* Equal functions on other lines can share a fingerprint, but not this. */
uint64_t vm_placed_fingerprint(const vm_function *function);

/*
 * What these read lasts until the reader is released, and in place only while
 * the function lives. The second leaves out the functions inside.
 */
bool vm_read_tree(vm_reader *reader, const vm_proto *proto,
                  vm_function *function);
bool vm_read_function(vm_reader *reader, const vm_proto *proto,
                      vm_function *function);

#endif
