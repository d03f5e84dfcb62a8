/* Finds Lua's program counter among the processor's registers. */
#ifndef LINEPROF_LUA_VM_REGISTERS_H
#define LINEPROF_LUA_VM_REGISTERS_H

#include "vm/api.h"
#include "vm/reader.h"

/* Where Lua's machine code is, roughly. */
typedef struct vm_extent {
  uintptr_t start;
  size_t size;
} vm_extent;

vm_extent vm_own_machine_code(void);

/* `registers` may be NULL. It is safe in a signal handler. */
bool vm_registers_hold(const lineprof_registers *registers, uintptr_t word);

/*
 * Returns the instruction of `proto` that was running, from 0. The frame's
 * saved counter is exact in the slow operations, which may have put the
 * registers to other uses.
 */
int vm_running_instruction(vm_reader *reader, const vm_proto *proto,
                           const lineprof_registers *registers, vm_extent lua,
                           const void *saved_counter);

#endif
