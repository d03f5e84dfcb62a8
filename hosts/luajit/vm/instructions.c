#include "vm/instructions.h"

#include "vm/mirror.h"
#include "vm/shapes.h"

static vm_place at_operand(vm_operand_kind kind, int index) {
  return (vm_place){.base = {kind, index}};
}

static vm_place in_register(int index) {
  return at_operand(VM_REGISTER, index);
}

static vm_place field_of(vm_place table, vm_operand_kind kind, int index) {
  return (vm_place){table.base, true, {kind, index}};
}

static vm_place child_of(const vm_function *function, int constant) {
  return constant < function->constant_count &&
                 function->constants[constant].kind == VM_OTHER_CONSTANT
             ? at_operand(VM_CHILD, (int)function->constants[constant].integer)
             : (vm_place){0};
}

static vm_effect copying(vm_place to, vm_place from, const char *event) {
  return (vm_effect){.to = to, .from = from, .event = event};
}

static vm_effect effect_on_table(uint32_t code) {
  int opcode = raw_opcode(code);
  bool is_global = opcode == RAW_GGET || opcode == RAW_GSET;
  vm_operand_kind kind =
      opcode == RAW_TGETS || opcode == RAW_TSETS   ? VM_CONSTANT
      : opcode == RAW_TGETV || opcode == RAW_TSETV ? VM_REGISTER
                                                   : VM_NOTHING;
  vm_place field = is_global
                       ? field_of((vm_place){0}, VM_CONSTANT, raw_d(code))
                       : field_of(in_register(raw_b(code)), kind, raw_c(code));
  return opcode == RAW_GSET || opcode >= RAW_TSETV
             ? copying(field, in_register(raw_a(code)), "__newindex")
             : copying(in_register(raw_a(code)), field, "__index");
}

vm_effect vm_effect_of(const vm_function *function, int at) {
  uint32_t code = function->code[at];
  int opcode = raw_opcode(code);
  vm_place a = in_register(raw_a(code));
  if (opcode >= RAW_GGET && opcode <= RAW_TSETR) {
    return effect_on_table(code);
  }
  if (opcode >= RAW_CALLM && opcode <= RAW_CALLT) {
    return (vm_effect){.to = a, .calls = true};
  }
  switch (opcode) {
  case RAW_MOV:
    return copying(a, in_register(raw_d(code)), NULL);
  case RAW_KSTR:
    return copying(a, at_operand(VM_CONSTANT, raw_d(code)), NULL);
  case RAW_UGET:
    return copying(a, at_operand(VM_UPVALUE, raw_d(code)), NULL);
  case RAW_USETV:
    return copying(at_operand(VM_UPVALUE, raw_a(code)),
                   in_register(raw_d(code)), NULL);
  case RAW_FNEW:
    return copying(a, child_of(function, raw_d(code)), NULL);
  case RAW_LEN:
    return (vm_effect){.to = a, .event = "__len"};
  case RAW_CAT:
    return (vm_effect){.to = a, .event = "__concat"};
  case RAW_ITERC:
    return (vm_effect){.to = a, .event = "for iterator"};
  default:
    break;
  }
  bool sets_a = (opcode > RAW_MOV && opcode < RAW_USETV) ||
                (opcode > RAW_FNEW && opcode <= RAW_VARG) || opcode > RAW_JMP;
  return sets_a ? (vm_effect){.to = a} : (vm_effect){0};
}

static bool is_loop(int opcode) {
  return opcode == RAW_FORL || opcode == RAW_IFORL || opcode == RAW_ITERL ||
         opcode == RAW_IITERL || opcode == RAW_LOOP || opcode == RAW_ILOOP;
}

vm_range vm_range_of_trace(const vm_function *function, int at) {
  if (at < 0) {
    return (vm_range){0, function->size - 1};
  }
  at += raw_opcode(function->code[at]) == RAW_ITERN && at + 1 < function->size;
  uint32_t code = function->code[at];
  int target = is_loop(raw_opcode(code)) ? at + raw_jump(code) : at;
  if (target < 0 || target > function->size) {
    return (vm_range){at, at};
  }
  /* A `while` or `repeat` names the instruction after it. */
  return target > at ? (vm_range){at, target - 1} : (vm_range){target, at};
}

bool vm_is_blacklisted(const vm_function *function, int at) {
  /* The header's opcode comes after seven more in the newest builds. */
  enum { HEADER = RAW_JMP + 2, NEWER_HEADER = HEADER + 7 };
  int opcode = raw_opcode(function->code[at]);
  if (at < 0) {
    return opcode == HEADER || opcode == NEWER_HEADER;
  }
  return opcode == RAW_IFORL || opcode == RAW_IITERL || opcode == RAW_ILOOP;
}

const char *vm_explain_opcode(int opcode) {
  switch (opcode) {
  case RAW_FNEW:
    return "creating a closure is never compiled; define the function outside "
           "the hot code (NYI: bytecode FNEW)";
  case RAW_UCLO:
    return "leaving the scope of a local that a closure has captured is never "
           "compiled; keep closures out of the hot code (NYI: bytecode UCLO)";
  case RAW_VARG:
    return "`...` of unknown length is not compiled here; use named parameters "
           "or select(i, ...) (NYI: bytecode VARG)";
  case RAW_TSETM:
    return "a table built from `...` or from a call's results is not compiled "
           "here; name the values (NYI: bytecode TSETM)";
  case RAW_ITERN:
  case RAW_ISNEXT:
    return "this LuaJIT does not compile a loop over pairs; use ipairs or a "
           "numeric loop (NYI: bytecode ITERN)";
  default:
    return NULL;
  }
}
