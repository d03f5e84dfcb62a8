/* Spells a function's instructions for the bytecode report. */
#ifndef LINEPROF_LUA_DISPATCH_DISASSEMBLY_H
#define LINEPROF_LUA_DISPATCH_DISASSEMBLY_H

#include "code/chunks.h"

void lp_disassemble(lineprof_recorder *recorder, const lp_code *code,
                    const vm_proto *proto);

#endif
