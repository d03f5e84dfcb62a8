/* The fields of an instruction in Lua 5.1 to 5.3. */
#ifndef LINEPROF_LUA_VM_CLASSIC_FORMAT_H
#define LINEPROF_LUA_VM_CLASSIC_FORMAT_H

#include "vm/mirror.h"

#define RAW_OPCODE_CONSTANT(name, operands) RAW_##name,
typedef enum raw_opcode {
  RAW_OPCODES(RAW_OPCODE_CONSTANT) RAW_OPCODE_COUNT
} raw_opcode;

static inline raw_opcode raw_opcode_of(uint32_t code) {
  return (raw_opcode)(code & 0x3f);
}

static inline int raw_a(uint32_t code) { return (int)(code >> 6 & 0xff); }
static inline int raw_b(uint32_t code) { return (int)(code >> 23); }
static inline int raw_c(uint32_t code) { return (int)(code >> 14 & 0x1ff); }
static inline int raw_wide(uint32_t code) { return (int)(code >> 14); }
static inline int raw_widest(uint32_t code) { return (int)(code >> 6); }
static inline int raw_jump(uint32_t code) { return raw_wide(code) - 0x1ffff; }

#endif
