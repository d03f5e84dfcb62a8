/* Finds Lua's program counter among the processor's registers. */
#ifndef LINEPROF_LUA_VM_REGISTERS_H
#define LINEPROF_LUA_VM_REGISTERS_H

#include "vm/api.h"
#include "vm/reader.h"

/*
 * Returns the instruction of `proto` that was running, from 0. The frame's
 * saved counter is exact in the slow operations, which may have put the
 * registers to other uses.
 */
int vm_running_instruction(vm_reader *reader, const vm_proto *proto,
                           const lineprof_registers *registers,
                           const void *saved_counter);

#endif
