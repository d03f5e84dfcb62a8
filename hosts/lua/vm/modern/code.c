/* How Lua 5.4 and 5.5 encode instructions and lines. */
#include "vm/modern/format.h"
#include "vm/places.h"
#include "vm/version.h"

enum { ANCHORED_LINE = -0x80, FIELD_BIAS = 127, WIDE_BIAS = 0xffff };

static void decode_lines(const raw_proto *proto, const signed char *steps,
                         const raw_line_anchor *anchors, int *lines) {
  bool stripped = proto->line_step_count < proto->instruction_count;
  unsigned line = stripped ? 0 : (unsigned)proto->first_line;
  int anchor = 0;
  for (int at = 0; at < proto->instruction_count; at++) {
    if (!stripped && steps[at] != ANCHORED_LINE) {
      line += (unsigned)steps[at];
    } else if (anchor < proto->line_anchor_count) {
      line = (unsigned)anchors[anchor++].line;
    }
    lines[at] = (int)line;
  }
  /* No hook sees the instruction that sets varargs up, so it has no line. */
  if ((proto->flags & 3) && proto->instruction_count > 1) {
    lines[0] = lines[1];
  }
}

bool raw_read_lines(vm_reader *reader, const raw_proto *proto,
                    vm_function *function) {
  const signed char *steps =
      vm_fetch(reader, proto->line_steps, proto->line_step_count, 1);
  const raw_line_anchor *anchors = vm_fetch(
      reader, proto->line_anchors, proto->line_anchor_count, sizeof *anchors);
  if (steps == NULL || anchors == NULL) {
    return false;
  }
  uint64_t hash = lineprof_hash(function->fingerprint, steps,
                                (size_t)proto->line_step_count);
  function->fingerprint = lineprof_hash(
      hash, anchors, (size_t)proto->line_anchor_count * sizeof *anchors);
  decode_lines(proto, steps, anchors, function->lines);
  return true;
}

/* ---- Successors -------------------------------------------------------- */

/* Numbered from 1, or 0 for an instruction that has none. */
static int target_of(uint32_t code, int at) {
  switch (raw_opcode_of(code)) {
  case RAW_JMP:
    return at + 2 + raw_jump(code);
  case RAW_FORLOOP:
  case RAW_TFORLOOP:
    return at + 2 - raw_wide(code);
  case RAW_FORPREP:
    return at + 3 + raw_wide(code);
  case RAW_TFORPREP:
    return at + 2 + raw_wide(code);
  default:
    return 0;
  }
}

static lineprof_flow flow_of(uint32_t code, uint32_t next, int at) {
  raw_opcode opcode = raw_opcode_of(code);
  int target = target_of(code, at);
  /* A test runs the jump after it, which is fetched only if the test yields. */
  if (opcode >= RAW_EQ && opcode <= RAW_TESTSET) {
    return (lineprof_flow){
        .skipped = 1, .target = target_of(next, at + 1), .through = at + 2};
  }
  switch (opcode) {
  case RAW_JMP:
    return (lineprof_flow){.target = target,
                           .flags = LINEPROF_FLOW_ALWAYS_JUMPS};
  case RAW_LFALSESKIP:
    return (lineprof_flow){.target = at + 3,
                           .flags = LINEPROF_FLOW_ALWAYS_JUMPS};
  case RAW_TFORPREP:
    return (lineprof_flow){.through = target};
  case RAW_TFORCALL:
    return (lineprof_flow){.skipped = 1};
  case RAW_TFORLOOP:
  case RAW_EXTRAARG:
    return (lineprof_flow){.target = target,
                           .flags = LINEPROF_FLOW_NOT_FETCHED};
  case RAW_VARARGPREP:
    return (lineprof_flow){.flags = LINEPROF_FLOW_PROLOGUE};
  case RAW_CLOSE:
  case RAW_RETURN: /* after a `__close` has yielded, these run again */
    return (lineprof_flow){.target = at + 1};
  default:
    return (lineprof_flow){.skipped = raw_opcode_of(next) == RAW_EXTRAARG,
                           .target = target};
  }
}

lineprof_flow vm_flow_of(const vm_function *function, int at) {
  lineprof_flow flow =
      flow_of(function->code[at], raw_code_at(function, at + 1), at);
  flow.line = function->lines[at];
  return flow;
}

/* ---- Effects ----------------------------------------------------------- */

static vm_place in_either(uint32_t code) {
  return raw_k(code) ? in_constant(raw_c(code)) : in_register(raw_c(code));
}

static vm_effect load(uint32_t code, vm_place from) {
  return loading(raw_a(code), from);
}

static vm_effect store(uint32_t code, vm_place table, vm_place key) {
  return storing(field_of(table, key), in_either(code));
}

/* From 5.5 on, a method's name is always a constant. */
static vm_place method_name(uint32_t code) {
  return LUA_VERSION_NUM >= 505 ? in_constant(raw_c(code)) : in_either(code);
}

static const char *event_of(uint32_t code) {
  /* Lua's numbers for these events start at 6. */
  static const char *const operators[] = {"add", "sub",  "mul",  "mod",
                                          "pow", "div",  "idiv", "band",
                                          "bor", "bxor", "shl",  "shr"};
  static const char *const events[RAW_OPCODE_COUNT] = {
      [RAW_UNM] = "unm",     [RAW_BNOT] = "bnot",
      [RAW_LEN] = "len",     [RAW_CONCAT] = "concat",
      [RAW_CLOSE] = "close", [RAW_RETURN] = "close",
      [RAW_EQ] = "eq",       [RAW_LT] = "lt",
      [RAW_LTI] = "lt",      [RAW_GTI] = "lt",
      [RAW_LE] = "le",       [RAW_LEI] = "le",
      [RAW_GEI] = "le",      [RAW_TFORCALL] = "for iterator"};
  raw_opcode opcode = raw_opcode_of(code);
  size_t index = (size_t)raw_c(code) - 6;
  if (opcode >= RAW_MMBIN && opcode <= RAW_MMBINK) {
    return index < sizeof operators / sizeof *operators ? operators[index]
                                                        : NULL;
  }
  return opcode < RAW_OPCODE_COUNT ? events[opcode] : NULL;
}

vm_effect vm_effect_of(const vm_function *function, int at) {
  uint32_t code = function->code[at];
  int a = raw_a(code), b = raw_b(code), c = raw_c(code);
  const vm_place number = {0};
  switch (raw_opcode_of(code)) {
  case RAW_MOVE:
    return load(code, in_register(b));
  case RAW_LOADK:
    return load(code, in_constant(raw_wide(code)));
  case RAW_GETUPVAL:
    return load(code, in_upvalue(b));
  case RAW_GETTABUP:
    return load(code, field_of(in_upvalue(b), in_constant(c)));
  case RAW_GETTABLE:
    return load(code, field_of(in_register(b), in_register(c)));
  case RAW_GETI:
    return load(code, field_of(in_register(b), number));
  case RAW_GETFIELD:
    return load(code, field_of(in_register(b), in_constant(c)));
  case RAW_SELF:
    return load(code, field_of(in_register(b), method_name(code)));
  case RAW_CLOSURE:
    return load(code, (vm_place){.base = {VM_CHILD, raw_wide(code)}});
  case RAW_SETUPVAL:
    return (vm_effect){.to = in_upvalue(b), .from = in_register(a)};
  case RAW_SETTABUP:
    return store(code, in_upvalue(a), in_constant(b));
  case RAW_SETTABLE:
    return store(code, in_register(a), in_register(b));
  case RAW_SETI:
    return store(code, in_register(a), number);
  case RAW_SETFIELD:
    return store(code, in_register(a), in_constant(b));
  case RAW_CALL:
  case RAW_TAILCALL:
    return (vm_effect){.to = in_register(a), .calls = true};
  case RAW_JMP:
  case RAW_EXTRAARG:
    return (vm_effect){0};
  default:
    return (vm_effect){.to = in_register(a), .event = event_of(code)};
  }
}

/* ---- Spelling ---------------------------------------------------------- */

/*
 * A, B and C are plain fields; b and c are signed; v and w are B and C split
 * unevenly; X and x are the wide field, plain and signed; J is a jump; W is the
 * widest; k is the flag. A digit says which field names a constant: 1 for B, 2
 * for C, 3 for the wide one.
 */
static int number_of(char operand, uint32_t code) {
  switch (operand) {
  case 'A':
    return raw_a(code);
  case 'B':
  case 'b':
    return raw_b(code) - (operand == 'b' ? FIELD_BIAS : 0);
  case 'C':
  case 'c':
    return raw_c(code) - (operand == 'c' ? FIELD_BIAS : 0);
  case 'X':
  case 'x':
    return raw_wide(code) - (operand == 'x' ? WIDE_BIAS : 0);
  case 'v':
    return raw_b(code) & 0x3f;
  case 'w':
    return (int)(code >> 22);
  case 'J':
    return raw_jump(code);
  default:
    return raw_widest(code);
  }
}

raw_spelling raw_spell(const vm_function *function, int at) {
  uint32_t code = function->code[at];
  raw_opcode opcode = raw_opcode_of(code);
  raw_row row = raw_row_of(opcode);
  raw_spelling spelling = {
      .name = row.name, .constant = -1, .target = target_of(code, at)};
  for (const char *operand = row.operands; *operand; operand++) {
    if (*operand == 'k') {
      spelling.flag = raw_k(code);
    } else if (*operand > '3') {
      spelling.numbers[spelling.number_count++] = number_of(*operand, code);
    } else if (opcode != RAW_SELF ||
               method_name(code).base.kind == VM_CONSTANT) {
      spelling.constant = number_of("BCX"[*operand - '1'], code);
    }
  }
  return spelling;
}
