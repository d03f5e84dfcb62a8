/* The fields of an instruction in Lua 5.4 and 5.5. */
#ifndef LINEPROF_LUA_VM_MODERN_FORMAT_H
#define LINEPROF_LUA_VM_MODERN_FORMAT_H

#include "vm/mirror.h"

#define RAW_OPCODE_CONSTANT(name, operands) RAW_##name,
typedef enum raw_opcode {
  RAW_OPCODES(RAW_OPCODE_CONSTANT) RAW_OPCODE_COUNT
} raw_opcode;

static inline raw_opcode raw_opcode_of(uint32_t code) {
  return (raw_opcode)(code & 0x7f);
}

static inline int raw_a(uint32_t code) { return (int)(code >> 7 & 0xff); }
static inline int raw_k(uint32_t code) { return (int)(code >> 15 & 1); }
static inline int raw_b(uint32_t code) { return (int)(code >> 16 & 0xff); }
static inline int raw_c(uint32_t code) { return (int)(code >> 24); }
static inline int raw_wide(uint32_t code) { return (int)(code >> 15); }
static inline int raw_widest(uint32_t code) { return (int)(code >> 7); }
static inline int raw_jump(uint32_t code) {
  return raw_widest(code) - 0xffffff;
}

#endif
