/* Lua 5.2's opcodes in order, with operands as classic/code.c spells them. */
#ifndef LINEPROF_LUA_VM_5_2_OPCODES_H
#define LINEPROF_LUA_VM_5_2_OPCODES_H

/* clang-format off */
#define RAW_OPCODES(X)                                                         \
  X(MOVE, "AB") X(LOADK, "AK") X(LOADKX, "A") X(LOADBOOL, "ABC")               \
  X(LOADNIL, "AB") X(GETUPVAL, "AB") X(GETTABUP, "ABc") X(GETTABLE, "ABc")     \
  X(SETTABUP, "Abc") X(SETUPVAL, "AB") X(SETTABLE, "Abc") X(NEWTABLE, "ABC")   \
  X(SELF, "ABc") X(ADD, "Abc") X(SUB, "Abc") X(MUL, "Abc") X(DIV, "Abc")       \
  X(MOD, "Abc") X(POW, "Abc") X(UNM, "AB") X(NOT, "AB") X(LEN, "AB")           \
  X(CONCAT, "ABC") X(JMP, "AJ") X(EQ, "Abc") X(LT, "Abc") X(LE, "Abc")         \
  X(TEST, "AC") X(TESTSET, "ABC") X(CALL, "ABC") X(TAILCALL, "ABC")            \
  X(RETURN, "AB") X(FORLOOP, "AJ") X(FORPREP, "AJ") X(TFORCALL, "AC")          \
  X(TFORLOOP, "AJ") X(SETLIST, "ABC") X(CLOSURE, "AX") X(VARARG, "AB")         \
  X(EXTRAARG, "W")
/* clang-format on */

/* The events of the opcodes from ADD on. */
#define RAW_OPERATORS "add", "sub", "mul", "div", "mod", "pow", "unm"

#endif
