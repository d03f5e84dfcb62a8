#include "vm/instructions.h"
#include "vm/version.h"

#include <string.h>

enum { LONGEST_CONSTANT = 32 };

#define ROW(name, operands) {#name, operands},

raw_row raw_row_of(size_t opcode) {
  static const raw_row rows[] = {RAW_OPCODES(ROW)};
  return opcode < sizeof rows / sizeof *rows ? rows[opcode]
                                             : (raw_row){"?", ""};
}

/* With printf, this would be most of the cost of a function's first call. */
static char *put_number(char *end, int64_t number) {
  char digits[24];
  size_t count = 0;
  if (number < 0) {
    *end++ = '-';
  }
  do {
    int64_t digit = number % 10;
    digits[count++] = (char)('0' + (digit < 0 ? -digit : digit));
  } while ((number /= 10) != 0);
  while (count > 0) {
    *end++ = digits[--count];
  }
  return end;
}

static char *put_constant(char *end, const vm_constant *constant) {
  if (constant->kind == VM_STRING) {
    size_t length = strnlen(constant->text.bytes, LONGEST_CONSTANT);
    end = mempcpy(stpcpy(end, " ; \""), constant->text.bytes, length);
    return stpcpy(end, length < constant->text.size ? "...\"" : "\"");
  }
  if (constant->kind == VM_FLOAT) {
    return end + snprintf(end, LONGEST_CONSTANT, " ; %.14g", constant->number);
  }
  return constant->kind == VM_INTEGER
             ? put_number(stpcpy(end, " ; "), constant->integer)
             : end;
}

const char *vm_disassemble(const vm_function *function, int at,
                           char operands[static VM_OPERANDS_SIZE]) {
  raw_spelling spelling = raw_spell(function, at);
  char *end = operands;
  for (int index = 0; index < spelling.number_count; index++) {
    end =
        put_number(stpcpy(end, index > 0 ? " " : ""), spelling.numbers[index]);
  }
  end = stpcpy(end, spelling.flag ? " k" : "");
  if (spelling.constant >= 0 && spelling.constant < function->constant_count) {
    end = put_constant(end, &function->constants[spelling.constant]);
  }
  if (spelling.target != 0) {
    end = put_number(stpcpy(end, " ; to "), spelling.target);
  }
  *end = '\0';
  return spelling.name;
}
