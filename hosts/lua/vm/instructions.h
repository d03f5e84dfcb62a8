/* What an instruction does, in terms that every version of Lua shares. */
#ifndef LINEPROF_LUA_VM_INSTRUCTIONS_H
#define LINEPROF_LUA_VM_INSTRUCTIONS_H

#include "vm/function.h"

typedef enum vm_operand_kind {
  VM_NOTHING, /* or anything else: a result, a number as a key */
  VM_REGISTER,
  VM_CONSTANT,
  VM_UPVALUE,
  VM_CHILD /* a closure of that inner function */
} vm_operand_kind;

typedef struct vm_operand {
  vm_operand_kind kind;
  int index;
} vm_operand;

/* An operand, or one of its fields. */
typedef struct vm_place {
  vm_operand base;
  bool is_field;
  vm_operand key;
} vm_place;

/* Most instructions copy from one place to another. */
typedef struct vm_effect {
  vm_place to;
  vm_place from;
  bool calls;        /* the value in the register `to` */
  const char *event; /* or the name of a function that it may call unasked */
} vm_effect;

vm_effect vm_effect_of(const vm_function *function, int at);

/* Its successors, numbered from 1 as the recorder has them. */
lineprof_flow vm_flow_of(const vm_function *function, int at);

enum { VM_OPERANDS_SIZE = 128 };

/* Returns the opcode's name, and spells the operands as luac does. */
const char *vm_disassemble(const vm_function *function, int at,
                           char operands[static VM_OPERANDS_SIZE]);

#endif
