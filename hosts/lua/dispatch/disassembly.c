#include "dispatch/disassembly.h"

#include "vm/opcodes.h"

#include <string.h>

enum { LONGEST_CONSTANT = 32, TEXT_SIZE = 128, FIELD_BIAS = 127 };

#define OPCODE_ROW(name, operands) {#name, operands},
static const struct {
  const char *name;
  const char *operands;
} opcodes[] = {VM_OPCODES(OPCODE_ROW)};

/* With printf, this would be most of the cost of a function's first call. */
static char *put_number(char *end, long long number) {
  char digits[24];
  size_t count = 0;
  *end++ = ' ';
  if (number < 0) {
    *end++ = '-';
  }
  do {
    long long digit = number % 10;
    digits[count++] = (char)('0' + (digit < 0 ? -digit : digit));
  } while ((number /= 10) != 0);
  while (count > 0) {
    *end++ = digits[--count];
  }
  return end;
}

static char *put_constant(char *end, const vm_value *value) {
  const vm_string *string = vm_as_string(value->tag, value->as);
  if (string != NULL) {
    size_t length = strnlen(string->bytes, LONGEST_CONSTANT);
    end = mempcpy(stpcpy(end, " ; \""), string->bytes, length);
    return stpcpy(end, length < vm_string_size(string) ? "...\"" : "\"");
  }
  if (value->tag == VM_FLOAT) {
    return end + snprintf(end, LONGEST_CONSTANT, " ; %.14g", value->as.number);
  }
  return value->tag == VM_INTEGER
             ? put_number(stpcpy(end, " ;"), value->as.integer)
             : end;
}

/* Instructions are numbered from 1, as luac does. */
static char *put_target(char *end, int target) {
  return put_number(stpcpy(end, " ; to"), target + 1);
}

static char *put_wide(char *end, uint32_t code, int at) {
  end = put_number(end, vm_wide(code));
  switch (vm_opcode_of(code)) {
  case VM_FORLOOP:
  case VM_TFORLOOP:
    return put_target(end, at + 1 - vm_wide(code));
  case VM_FORPREP:
    return put_target(end, at + 2 + vm_wide(code));
  case VM_TFORPREP:
    return put_target(end, at + 1 + vm_wide(code));
  default:
    return end;
  }
}

static char *put_operand(char *end, char operand, const vm_proto *proto,
                         int at) {
  uint32_t code = proto->instructions[at];
  switch (operand) {
  case 'A':
    return put_number(end, vm_a(code));
  case 'B':
  case 'b':
    return put_number(end, vm_b(code) - (operand == 'b' ? FIELD_BIAS : 0));
  case 'C':
  case 'c':
    return put_number(end, vm_c(code) - (operand == 'c' ? FIELD_BIAS : 0));
  case 'X':
    return put_wide(end, code, at);
  case 'x':
    return put_number(end, vm_wide(code) - 0xffff);
  case 'W':
    return put_number(end, vm_widest(code));
  case 'J':
    return put_target(put_number(end, vm_jump(code)), at + 1 + vm_jump(code));
  case 'k':
    return vm_k(code) ? stpcpy(end, " k") : end;
  case '1':
    return put_constant(end, &proto->constants[vm_b(code)]);
  case '2':
    return vm_opcode_of(code) == VM_SELF && !vm_k(code)
               ? end
               : put_constant(end, &proto->constants[vm_c(code)]);
  default:
    return put_constant(end, &proto->constants[vm_wide(code)]);
  }
}

void lp_disassemble(lineprof_recorder *recorder, const lp_code *code,
                    const vm_proto *proto) {
  for (int at = 0; at < code->size; at++) {
    vm_opcode opcode = vm_opcode_of(proto->instructions[at]);
    char text[TEXT_SIZE];
    char *end = text;
    for (const char *operand = opcodes[opcode].operands; *operand; operand++) {
      end = put_operand(end, *operand, proto, at);
    }
    *end = '\0';
    lineprof_instruction info = {opcodes[opcode].name, text + (end != text),
                                 code->lines[at]};
    lineprof_add_instruction(recorder, code->function, &info);
  }
}
