/* A toy bytecode machine for a tiny Forth, to show how lineprof is embedded. */
#ifndef TOY_H
#define TOY_H

#include <stdbool.h>

enum { MAX_CODE = 4096, MAX_FUNCTIONS = 64, MAX_DEPTH = 256, MAX_WORD = 32 };

/* Each opcode, and the word that compiles to it. */
/* clang-format off */
#define TOY_OPCODES(X)                                                         \
  X(PUSH, "") X(CALL, "") X(RETURN, ";") X(IF, "if") X(UNTIL, "until")         \
  X(ADD, "+") X(SUBTRACT, "-") X(LESS, "<") X(DUP, "dup") X(DROP, "drop")      \
  X(SWAP, "swap") X(PRINT, ".") X(SLEEP, "ms")
/* clang-format on */

#define TOY_ENUMERATE(name, word) name,
typedef enum toy_opcode { TOY_OPCODES(TOY_ENUMERATE) OPCODE_COUNT } toy_opcode;

typedef struct toy_instruction {
  toy_opcode opcode;
  int operand; /* a number, a function, or the instruction to jump to */
  int function;
  int line;
  bool starts_line; /* only such an instruction is ever jumped to */
} toy_instruction;

typedef struct toy_function {
  char name[MAX_WORD];
  int first_line;
  int last_line;
  int entry; /* its first instruction */
} toy_function;

typedef struct toy_stack {
  int calls[MAX_DEPTH]; /* the CALL instructions that wait */
  int depth;
} toy_stack;

typedef struct toy_machine {
  const char *path;
  toy_instruction code[MAX_CODE];
  int code_size;
  toy_function functions[MAX_FUNCTIONS];
  int function_count;
  toy_stack stack;
  unsigned values[MAX_DEPTH]; /* arithmetic wraps around */
  int height;
} toy_machine;

/* Prints the problem and ends the process. */
_Noreturn void toy_fail(const toy_machine *toy, int line, const char *problem);

void toy_compile(toy_machine *toy, const char *path);

#endif
