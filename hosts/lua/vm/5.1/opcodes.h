/* Lua 5.1's opcodes in order, with operands as classic/code.c spells them. */
#ifndef LINEPROF_LUA_VM_5_1_OPCODES_H
#define LINEPROF_LUA_VM_5_1_OPCODES_H

/* clang-format off */
#define RAW_OPCODES(X)                                                         \
  X(MOVE, "AB") X(LOADK, "AK") X(LOADBOOL, "ABC") X(LOADNIL, "AB")             \
  X(GETUPVAL, "AB") X(GETGLOBAL, "AK") X(GETTABLE, "ABc") X(SETGLOBAL, "AK")   \
  X(SETUPVAL, "AB") X(SETTABLE, "Abc") X(NEWTABLE, "ABC") X(SELF, "ABc")       \
  X(ADD, "Abc") X(SUB, "Abc") X(MUL, "Abc") X(DIV, "Abc") X(MOD, "Abc")        \
  X(POW, "Abc") X(UNM, "AB") X(NOT, "AB") X(LEN, "AB") X(CONCAT, "ABC")        \
  X(JMP, "J") X(EQ, "Abc") X(LT, "Abc") X(LE, "Abc") X(TEST, "ABC")            \
  X(TESTSET, "ABC") X(CALL, "ABC") X(TAILCALL, "ABC") X(RETURN, "AB")          \
  X(FORLOOP, "AJ") X(FORPREP, "AJ") X(TFORLOOP, "AC") X(SETLIST, "ABC")        \
  X(CLOSE, "A") X(CLOSURE, "AX") X(VARARG, "AB")
/* clang-format on */

/* The events of the opcodes from ADD on. */
#define RAW_OPERATORS "add", "sub", "mul", "div", "mod", "pow", "unm"

#endif
