/*
 * Lua 5.4's instruction set: each opcode in order, with the operands that it
 * has. A, B and C are plain fields; b and c are signed; X and x are the wide
 * field, plain and signed; J is a jump; W is the widest; k is the flag. A digit
 * says which field names a constant: 1 for B, 2 for C, 3 for the wide one.
 */
#ifndef LINEPROF_LUA_VM_5_4_OPCODES_H
#define LINEPROF_LUA_VM_5_4_OPCODES_H

/* clang-format off */
#define RAW_OPCODES(X)                                                          \
  X(MOVE, "AB") X(LOADI, "Ax") X(LOADF, "Ax") X(LOADK, "AX3") X(LOADKX, "A")   \
  X(LOADFALSE, "A") X(LFALSESKIP, "A") X(LOADTRUE, "A") X(LOADNIL, "AB")       \
  X(GETUPVAL, "AB") X(SETUPVAL, "AB") X(GETTABUP, "ABC2") X(GETTABLE, "ABC")   \
  X(GETI, "ABC") X(GETFIELD, "ABC2") X(SETTABUP, "ABCk1") X(SETTABLE, "ABCk")  \
  X(SETI, "ABCk") X(SETFIELD, "ABCk1") X(NEWTABLE, "ABC") X(SELF, "ABCk2")     \
  X(ADDI, "ABc") X(ADDK, "ABC2") X(SUBK, "ABC2") X(MULK, "ABC2")               \
  X(MODK, "ABC2") X(POWK, "ABC2") X(DIVK, "ABC2") X(IDIVK, "ABC2")             \
  X(BANDK, "ABC2") X(BORK, "ABC2") X(BXORK, "ABC2") X(SHRI, "ABc")             \
  X(SHLI, "ABc") X(ADD, "ABC") X(SUB, "ABC") X(MUL, "ABC") X(MOD, "ABC")       \
  X(POW, "ABC") X(DIV, "ABC") X(IDIV, "ABC") X(BAND, "ABC") X(BOR, "ABC")      \
  X(BXOR, "ABC") X(SHL, "ABC") X(SHR, "ABC") X(MMBIN, "ABC")                   \
  X(MMBINI, "AbCk") X(MMBINK, "ABCk1") X(UNM, "AB") X(BNOT, "AB") X(NOT, "AB") \
  X(LEN, "AB") X(CONCAT, "AB") X(CLOSE, "A") X(TBC, "A") X(JMP, "J")           \
  X(EQ, "ABk") X(LT, "ABk") X(LE, "ABk") X(EQK, "ABk1") X(EQI, "Abk")          \
  X(LTI, "Abk") X(LEI, "Abk") X(GTI, "Abk") X(GEI, "Abk") X(TEST, "Ak")        \
  X(TESTSET, "ABk") X(CALL, "ABC") X(TAILCALL, "ABCk") X(RETURN, "ABCk")       \
  X(RETURN0, "") X(RETURN1, "A") X(FORLOOP, "AX") X(FORPREP, "AX")             \
  X(TFORPREP, "AX") X(TFORCALL, "AC") X(TFORLOOP, "AX") X(SETLIST, "ABC")      \
  X(CLOSURE, "AX") X(VARARG, "AC") X(VARARGPREP, "A") X(EXTRAARG, "W")
/* clang-format on */

#include <stdint.h>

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
static inline int raw_jump(uint32_t code) { return raw_widest(code) - 0xffffff; }

static inline int raw_is_tail_call(uint32_t code) {
  return raw_opcode_of(code) == RAW_TAILCALL;
}

#endif
