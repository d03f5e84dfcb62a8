/* Lua 5.5's opcodes in order, with operands as modern/code.c spells them. */
#ifndef LINEPROF_LUA_VM_5_5_OPCODES_H
#define LINEPROF_LUA_VM_5_5_OPCODES_H

/* clang-format off */
#define RAW_OPCODES(X)                                                         \
  X(MOVE, "AB") X(LOADI, "Ax") X(LOADF, "Ax") X(LOADK, "AX3") X(LOADKX, "A")   \
  X(LOADFALSE, "A") X(LFALSESKIP, "A") X(LOADTRUE, "A") X(LOADNIL, "AB")       \
  X(GETUPVAL, "AB") X(SETUPVAL, "AB") X(GETTABUP, "ABC2") X(GETTABLE, "ABC")   \
  X(GETI, "ABC") X(GETFIELD, "ABC2") X(SETTABUP, "ABCk1") X(SETTABLE, "ABCk")  \
  X(SETI, "ABCk") X(SETFIELD, "ABCk1") X(NEWTABLE, "Avwk") X(SELF, "ABC2")     \
  X(ADDI, "ABc") X(ADDK, "ABC2") X(SUBK, "ABC2") X(MULK, "ABC2")               \
  X(MODK, "ABC2") X(POWK, "ABC2") X(DIVK, "ABC2") X(IDIVK, "ABC2")             \
  X(BANDK, "ABC2") X(BORK, "ABC2") X(BXORK, "ABC2") X(SHLI, "ABc")             \
  X(SHRI, "ABc") X(ADD, "ABC") X(SUB, "ABC") X(MUL, "ABC") X(MOD, "ABC")       \
  X(POW, "ABC") X(DIV, "ABC") X(IDIV, "ABC") X(BAND, "ABC") X(BOR, "ABC")      \
  X(BXOR, "ABC") X(SHL, "ABC") X(SHR, "ABC") X(MMBIN, "ABC") X(MMBINI, "AbCk") \
  X(MMBINK, "ABCk1") X(UNM, "AB") X(BNOT, "AB") X(NOT, "AB") X(LEN, "AB")      \
  X(CONCAT, "AB") X(CLOSE, "A") X(TBC, "A") X(JMP, "J") X(EQ, "ABk")           \
  X(LT, "ABk") X(LE, "ABk") X(EQK, "ABk1") X(EQI, "Abk") X(LTI, "Abk")         \
  X(LEI, "Abk") X(GTI, "Abk") X(GEI, "Abk") X(TEST, "Ak") X(TESTSET, "ABk")    \
  X(CALL, "ABC") X(TAILCALL, "ABCk") X(RETURN, "ABCk") X(RETURN0, "")          \
  X(RETURN1, "A") X(FORLOOP, "AX") X(FORPREP, "AX") X(TFORPREP, "AX")          \
  X(TFORCALL, "AC") X(TFORLOOP, "AX") X(SETLIST, "Avwk") X(CLOSURE, "AX")      \
  X(VARARG, "ABCk") X(GETVARG, "ABC") X(ERRNNIL, "AX") X(VARARGPREP, "A")       \
  X(EXTRAARG, "W")
/* clang-format on */

#endif
