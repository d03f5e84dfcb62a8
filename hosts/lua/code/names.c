#include "code/names.h"

#include "vm/opcodes.h"

#include <string.h>

/* How far to look for where a register is set or stored. */
enum { REACH = 64, LONGEST_CHAIN = 6 };

static const char *text_of(const vm_string *string) {
  return string != NULL ? string->bytes : "";
}

static const char *constant_name(const vm_proto *proto, int index) {
  const vm_value *value = &proto->constants[index];
  return text_of(vm_as_string(value->tag, value->as));
}

static const char *upvalue_name(const vm_proto *proto, int index) {
  return text_of(proto->upvalues[index].name);
}

static void advance(lp_namer *namer, int instruction) {
  const vm_proto *proto = namer->proto;
  while (namer->active_count > 0 &&
         proto->locals[namer->active[namer->active_count - 1]].end <=
             instruction) {
    namer->active_count--;
  }
  for (; namer->next_local < proto->local_count &&
         proto->locals[namer->next_local].start <= instruction;
       namer->next_local++) {
    if (proto->locals[namer->next_local].end > instruction &&
        namer->active_count < LP_MAX_REGISTERS) {
      namer->active[namer->active_count++] = namer->next_local;
    }
  }
}

static const char *local_name(const lp_namer *namer, int slot) {
  return slot < namer->active_count
             ? text_of(namer->proto->locals[namer->active[slot]].name)
             : NULL;
}

static void append(char *name, const char *separator, const char *part) {
  size_t used = strlen(name);
  snprintf(name + used, LP_NAME_SIZE - used, "%s%s", used ? separator : "",
           part);
}

static bool is_word(const char *key) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyz_"
                                "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  return key[strspn(key, letters)] == '\0' && (*key < '0' || *key > '9');
}

/* Spells a key as the source must: handlers["."], and not "handlers..". */
static void append_key(char *name, const char *separator, const char *key) {
  if (name[0] == '\0' || is_word(key)) {
    append(name, separator, key);
  } else {
    append(name, "[\"", key);
    append(name, "", "\"]");
  }
}

static bool is_store(vm_opcode opcode) {
  return opcode == VM_SETUPVAL || opcode == VM_SETLIST ||
         (opcode >= VM_SETTABUP && opcode <= VM_SETFIELD);
}

/* The latest instruction before `before` that sets a register, or -1. */
static int find_setter(const vm_proto *proto, int before, int slot) {
  for (int at = before - 1; at >= 0 && at >= before - REACH; at--) {
    uint32_t code = proto->instructions[at];
    vm_opcode opcode = vm_opcode_of(code);
    if (vm_a(code) == slot && !is_store(opcode) && opcode != VM_EXTRAARG) {
      return at;
    }
  }
  return -1;
}

/* A key that is too long, or too late among the constants, is in a register. */
static const char *key_in_register(const lp_namer *namer, int before,
                                   int slot) {
  const vm_proto *proto = namer->proto;
  int at = local_name(namer, slot) ? -1 : find_setter(proto, before, slot);
  bool constant = at >= 0 && vm_opcode_of(proto->instructions[at]) == VM_LOADK;
  return constant ? constant_name(proto, vm_wide(proto->instructions[at])) : "";
}

static void name_upvalue_table(const vm_proto *proto, int index, char *name) {
  if (strcmp(upvalue_name(proto, index), "_ENV") != 0) {
    append(name, "", upvalue_name(proto, index));
  }
}

/* Spells the table in a register, such as "a.b", if it has a name. */
static void name_table(const lp_namer *namer, int before, int slot, int chain,
                       char *name) {
  const vm_proto *proto = namer->proto;
  const char *local = local_name(namer, slot);
  if (local != NULL) {
    append(name, "", strcmp(local, "_ENV") != 0 ? local : "");
    return;
  }
  int at = chain < LONGEST_CHAIN ? find_setter(proto, before, slot) : -1;
  uint32_t code = at >= 0 ? proto->instructions[at] : VM_NEWTABLE;
  switch (vm_opcode_of(code)) {
  case VM_GETUPVAL:
    name_upvalue_table(proto, vm_b(code), name);
    break;
  case VM_GETTABUP:
    name_upvalue_table(proto, vm_b(code), name);
    append_key(name, ".", constant_name(proto, vm_c(code)));
    break;
  case VM_GETFIELD:
    name_table(namer, at, vm_b(code), chain + 1, name);
    append_key(name, ".", constant_name(proto, vm_c(code)));
    break;
  case VM_GETTABLE:
    if (*key_in_register(namer, at, vm_c(code)) != '\0') {
      name_table(namer, at, vm_b(code), chain + 1, name);
      append_key(name, ".", key_in_register(namer, at, vm_c(code)));
    }
    break;
  default:
    break;
  }
}

static const char *separator_for(const vm_proto *function) {
  bool method = function->parameter_count > 0 && function->local_count > 0 &&
                strcmp(text_of(function->locals[0].name), "self") == 0;
  return method ? ":" : ".";
}

/* Returns whether the instruction at `at` stores the register anywhere. */
static bool name_store(const lp_namer *namer, int at, int slot,
                       const char *separator, char *name) {
  const vm_proto *proto = namer->proto;
  uint32_t code = proto->instructions[at];
  vm_opcode opcode = vm_opcode_of(code);
  if (opcode == VM_SETUPVAL && vm_a(code) == slot) {
    append(name, "", upvalue_name(proto, vm_b(code)));
    return true;
  }
  if (opcode == VM_MOVE && vm_b(code) == slot) {
    const char *local = local_name(namer, vm_a(code));
    append(name, "", local != NULL ? local : "");
    return true;
  }
  if (opcode < VM_SETTABUP || opcode > VM_SETFIELD || vm_k(code) ||
      vm_c(code) != slot) {
    return false;
  }
  const char *key = opcode == VM_SETI ? ""
                    : opcode == VM_SETTABLE
                        ? key_in_register(namer, at, vm_b(code))
                        : constant_name(proto, vm_b(code));
  if (*key != '\0' && opcode == VM_SETTABUP) {
    name_upvalue_table(proto, vm_a(code), name);
  } else if (*key != '\0') {
    name_table(namer, at, vm_a(code), 0, name);
  }
  append_key(name, separator, key);
  return true;
}

/* Whether the instruction uses the register up, as an argument for one. */
static bool consumes(uint32_t code, int slot) {
  vm_opcode opcode = vm_opcode_of(code);
  bool is_jump = opcode == VM_JMP || opcode == VM_EXTRAARG;
  return !is_jump && vm_a(code) <= slot &&
         (opcode == VM_SETLIST || !is_store(opcode));
}

/* The local that a `local` statement, which starts at `at`, puts there. */
static const char *coming_local(const lp_namer *namer, int at, int slot) {
  const vm_proto *proto = namer->proto;
  int index = namer->next_local + slot - namer->active_count;
  if (index >= proto->local_count || proto->locals[index].start != at) {
    return NULL;
  }
  /* A generic `for` keeps its iterator in a hidden local. */
  const char *name = text_of(proto->locals[index].name);
  return name[0] == '(' ? "" : name;
}

void lp_name_closure(lp_namer *namer, int instruction,
                     char name[static LP_NAME_SIZE]) {
  const vm_proto *proto = namer->proto;
  uint32_t code = proto->instructions[instruction];
  const char *separator = separator_for(proto->children[vm_wide(code)]);
  int slot = vm_a(code);
  name[0] = '\0';
  advance(namer, instruction);
  const char *local = local_name(namer, slot);
  for (int at = instruction + 1;
       !local && at < proto->instruction_count && at < instruction + REACH;
       at++) {
    if (!(local = coming_local(namer, at, slot)) &&
        (name_store(namer, at, slot, separator, name) ||
         consumes(proto->instructions[at], slot))) {
      return;
    }
  }
  append(name, "", local != NULL ? local : "");
}
