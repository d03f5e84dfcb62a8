/* Finds Lua's program counter among the processor's registers. */
#ifndef LINEPROF_LUA_STOCK_COUNTER_H
#define LINEPROF_LUA_STOCK_COUNTER_H

#include "vm/layout.h"

/*
 * Returns the instruction of `proto` that was running, from 0. `saved` is the
 * frame's saved counter, which is exact in the slow operations that may have
 * put the registers to other uses.
 */
int lp_find_instruction(const vm_proto *proto,
                        const lineprof_registers *registers,
                        const uint32_t *saved);

#endif
