/*
 * Lua 5.4's instruction set: each opcode in order, with the operands that it
 * has. A, B and C are plain fields; b and c are signed; X and x are the wide
 * field, plain and signed; J is a jump; W is the widest; k is the flag. A digit
 * says which field names a constant: 1 for B, 2 for C, 3 for the wide one.
 */
#ifndef LINEPROF_LUA_VM_OPCODES_H
#define LINEPROF_LUA_VM_OPCODES_H

/* clang-format off */
#define VM_OPCODES(X)                                                          \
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

#define VM_OPCODE_CONSTANT(name, operands) VM_##name,
typedef enum vm_opcode {
  VM_OPCODES(VM_OPCODE_CONSTANT) VM_OPCODE_COUNT
} vm_opcode;

static inline vm_opcode vm_opcode_of(uint32_t code) {
  return (vm_opcode)(code & 0x7f);
}

static inline int vm_a(uint32_t code) { return (int)(code >> 7 & 0xff); }
static inline int vm_k(uint32_t code) { return (int)(code >> 15 & 1); }
static inline int vm_b(uint32_t code) { return (int)(code >> 16 & 0xff); }
static inline int vm_c(uint32_t code) { return (int)(code >> 24); }
static inline int vm_wide(uint32_t code) { return (int)(code >> 15); }
static inline int vm_widest(uint32_t code) { return (int)(code >> 7); }
static inline int vm_jump(uint32_t code) { return vm_widest(code) - 0xffffff; }

/* A test is always followed by the jump that it may take. */
static inline int vm_is_test(uint32_t code) {
  return vm_opcode_of(code) >= VM_EQ && vm_opcode_of(code) <= VM_TESTSET;
}

#endif
