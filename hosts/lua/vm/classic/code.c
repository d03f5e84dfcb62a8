/* How Lua 5.1 to 5.3 encode instructions and lines. */
#include "vm/classic/format.h"
#include "vm/places.h"
#include "vm/version.h"

#include <string.h>

/* In B and C, the numbers from here on are those of constants. */
enum { FIRST_CONSTANT = 256 };

bool raw_read_lines(vm_reader *reader, const raw_proto *proto,
                    vm_function *function) {
  const int *lines =
      vm_fetch(reader, proto->lines, proto->line_count, sizeof *lines);
  size_t size = (size_t)function->size * sizeof *lines;
  if (lines == NULL) {
    return false;
  }
  if (proto->line_count < function->size) {
    memset(function->lines, 0, size);
  } else {
    memcpy(function->lines, lines, size);
  }
  function->fingerprint =
      lineprof_hash(function->fingerprint, function->lines, size);
#if LUA_VERSION_NUM == 501
  return raw_find_data_words(reader, proto, function);
#else
  return true;
#endif
}

static vm_data_word data_word_at(const vm_function *function, int at) {
  return function->data_words != NULL ? function->data_words[at]
                                      : (vm_data_word){0};
}

/* ---- Successors -------------------------------------------------------- */

/* Numbered from 1, or 0 for an instruction that has none. */
static int target_of(uint32_t code, int at) {
  bool jumps = strchr(raw_row_of(raw_opcode_of(code)).operands, 'J') != NULL;
  return jumps ? at + 2 + raw_jump(code) : 0;
}

/* It runs the jump after it, which is fetched only if the test yields. */
static bool is_test(raw_opcode opcode) {
  return (opcode >= RAW_EQ && opcode <= RAW_TESTSET) ||
         (LUA_VERSION_NUM == 501 && opcode == RAW_TFORLOOP);
}

static lineprof_flow flow_of(uint32_t code, uint32_t next, int at) {
  int target = target_of(code, at);
  if (is_test(raw_opcode_of(code))) {
    return (lineprof_flow){
        .skipped = 1, .target = target_of(next, at + 1), .through = at + 2};
  }
  switch (raw_opcode_of(code)) {
  case RAW_LOADBOOL:
    return raw_c(code) == 0
               ? (lineprof_flow){0}
               : (lineprof_flow){.target = at + 3,
                                 .flags = LINEPROF_FLOW_ALWAYS_JUMPS};
#if LUA_VERSION_NUM > 501
  case RAW_TFORCALL:
  case RAW_LOADKX:
    return (lineprof_flow){.skipped = 1};
  case RAW_SETLIST:
    return (lineprof_flow){.skipped = raw_c(code) == 0};
  case RAW_TFORLOOP:
  case RAW_EXTRAARG:
    return (lineprof_flow){.target = target,
                           .flags = LINEPROF_FLOW_NOT_FETCHED};
#endif
  default:
    return (lineprof_flow){.target = target};
  }
}

lineprof_flow vm_flow_of(const vm_function *function, int at) {
  vm_data_word word = data_word_at(function, at);
  if (word.left > 0) {
    return (lineprof_flow){.line = word.line,
                           .skipped = word.left - 1,
                           .flags = LINEPROF_FLOW_NOT_FETCHED};
  }
  lineprof_flow flow =
      flow_of(function->code[at], raw_code_at(function, at + 1), at);
  flow.line = function->lines[at];
  return flow;
}

/* ---- Effects ----------------------------------------------------------- */

static vm_place in_either(int field) {
  return field >= FIRST_CONSTANT ? in_constant(field - FIRST_CONSTANT)
                                 : in_register(field);
}

static const char *event_of(raw_opcode opcode) {
  static const char *const operators[] = {RAW_OPERATORS};
  static const char *const events[RAW_OPCODE_COUNT] = {
      [RAW_LEN] = "len", [RAW_CONCAT] = "concat",
      [RAW_EQ] = "eq",   [RAW_LT] = "lt",
      [RAW_LE] = "le",   [RAW_FORPREP + 1] = "for iterator"};
  if (opcode >= RAW_ADD && opcode < RAW_NOT) {
    return operators[opcode - RAW_ADD];
  }
  return opcode < RAW_OPCODE_COUNT ? events[opcode] : NULL;
}

static vm_effect effect_of(uint32_t code) {
  int a = raw_a(code), b = raw_b(code), c = raw_c(code);
  switch (raw_opcode_of(code)) {
  case RAW_MOVE:
    return loading(a, in_register(b));
  case RAW_LOADK:
    return loading(a, in_constant(raw_wide(code)));
  case RAW_GETUPVAL:
    return loading(a, in_upvalue(b));
#if LUA_VERSION_NUM == 501
  case RAW_GETGLOBAL:
    return loading(a, field_of((vm_place){0}, in_constant(raw_wide(code))));
  case RAW_SETGLOBAL:
    return storing(field_of((vm_place){0}, in_constant(raw_wide(code))),
                   in_register(a));
#else
  case RAW_GETTABUP:
    return loading(a, field_of(in_upvalue(b), in_either(c)));
  case RAW_SETTABUP:
    return storing(field_of(in_upvalue(a), in_either(b)), in_either(c));
  case RAW_EXTRAARG:
#endif
  case RAW_JMP:
    return (vm_effect){0};
  case RAW_GETTABLE:
  case RAW_SELF:
    return loading(a, field_of(in_register(b), in_either(c)));
  case RAW_CLOSURE:
    return loading(a, (vm_place){.base = {VM_CHILD, raw_wide(code)}});
  case RAW_SETUPVAL:
    return (vm_effect){.to = in_upvalue(b), .from = in_register(a)};
  case RAW_SETTABLE:
    return storing(field_of(in_register(a), in_either(b)), in_either(c));
  case RAW_CALL:
  case RAW_TAILCALL:
    return (vm_effect){.to = in_register(a), .calls = true};
  case RAW_EQ:
  case RAW_LT:
  case RAW_LE: /* their A is the outcome that they want */
    return (vm_effect){.event = event_of(raw_opcode_of(code))};
  default:
    return (vm_effect){.to = in_register(a),
                       .event = event_of(raw_opcode_of(code))};
  }
}

vm_effect vm_effect_of(const vm_function *function, int at) {
  return data_word_at(function, at).left > 0 ? (vm_effect){0}
                                             : effect_of(function->code[at]);
}

/* ---- Spelling ---------------------------------------------------------- */

static int register_or_constant(int field) {
  return field >= FIRST_CONSTANT ? FIRST_CONSTANT - 1 - field : field;
}

/*
 * A, B and C are plain fields; b and c may name constants; X is the wide field,
 * and K that naming a constant; J is a jump; W is the widest. As luac has it,
 * constants count down from -1.
 */
static int number_of(char operand, uint32_t code) {
  switch (operand) {
  case 'A':
    return raw_a(code);
  case 'B':
    return raw_b(code);
  case 'C':
    return raw_c(code);
  case 'b':
    return register_or_constant(raw_b(code));
  case 'c':
    return register_or_constant(raw_c(code));
  case 'X':
    return raw_wide(code);
  case 'K':
    return -1 - raw_wide(code);
  case 'J':
    return raw_jump(code);
  default:
    return raw_widest(code);
  }
}

raw_spelling raw_spell(const vm_function *function, int at) {
  uint32_t code = function->code[at];
  if (data_word_at(function, at).left == 1 &&
      data_word_at(function, at - 1).left == 0 &&
      raw_opcode_of(function->code[at - 1]) == RAW_SETLIST) {
    return (raw_spelling){"(offset)", {(int)code}, 1, .constant = -1};
  }
  raw_row row = raw_row_of(raw_opcode_of(code));
  raw_spelling spelling = {
      .name = row.name, .constant = -1, .target = target_of(code, at)};
  for (const char *operand = row.operands; *operand; operand++) {
    int number = spelling.numbers[spelling.number_count++] =
        number_of(*operand, code);
    if (number < 0 && *operand != 'J' && spelling.constant < 0) {
      spelling.constant = -1 - number;
    }
  }
  return spelling;
}
