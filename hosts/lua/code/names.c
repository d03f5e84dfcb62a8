#include "code/names.h"

#include <string.h>

/* How far to look for where a register is set or stored. */
enum { REACH = 64, LONGEST_CHAIN = 6 };

static const char *text_of(vm_text text) {
  return text.bytes != NULL ? text.bytes : "";
}

static const char *constant_name(const vm_function *function, int index) {
  bool is_string = index < function->constant_count &&
                   function->constants[index].kind == VM_STRING;
  return is_string ? function->constants[index].text.bytes : "";
}

static const char *upvalue_name(const vm_function *function, int index) {
  return index < function->upvalue_count
             ? text_of(function->upvalue_names[index])
             : "";
}

static void advance(lp_namer *namer, int instruction) {
  const vm_local *locals = namer->function->locals;
  while (namer->active_count > 0 &&
         locals[namer->active[namer->active_count - 1]].end <= instruction) {
    namer->active_count--;
  }
  for (; namer->next_local < namer->function->local_count &&
         locals[namer->next_local].start <= instruction;
       namer->next_local++) {
    if (locals[namer->next_local].end > instruction &&
        namer->active_count < LP_MAX_REGISTERS) {
      namer->active[namer->active_count++] = namer->next_local;
    }
  }
}

/* NULL unless the operand is a local or an upvalue. */
static const char *variable_name(const lp_namer *namer, vm_operand operand) {
  if (operand.kind == VM_UPVALUE) {
    return upvalue_name(namer->function, operand.index);
  }
  return operand.kind == VM_REGISTER && operand.index < namer->active_count
             ? text_of(
                   namer->function->locals[namer->active[operand.index]].name)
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

static bool is_register(vm_place place, int slot) {
  return !place.is_field && place.base.kind == VM_REGISTER &&
         place.base.index == slot;
}

/* Moves `at` back to where a register was last set, and returns from what. */
static vm_place find_source(const lp_namer *namer, int *at,
                            vm_operand operand) {
  for (int earliest = *at - REACH;
       operand.kind == VM_REGISTER && --*at >= 0 && *at >= earliest;) {
    vm_effect effect = vm_effect_of(namer->function, *at);
    if (is_register(effect.to, operand.index)) {
      return effect.from;
    }
  }
  return (vm_place){0};
}

/* A key that is too long, or too late among the constants, is in a register. */
static const char *key_name(const lp_namer *namer, int at, vm_operand key) {
  if (key.kind == VM_REGISTER && variable_name(namer, key) == NULL) {
    vm_place source = find_source(namer, &at, key);
    key = source.is_field ? key : source.base;
  }
  return key.kind == VM_CONSTANT ? constant_name(namer->function, key.index)
                                 : "";
}

/* Spells the table that instruction `at` uses, such as "a.b", if it can. */
static void name_table(const lp_namer *namer, int at, vm_operand table,
                       int chain, char *name) {
  const char *variable = variable_name(namer, table);
  if (variable != NULL || chain == LONGEST_CHAIN) {
    append(name, "", variable && strcmp(variable, "_ENV") != 0 ? variable : "");
    return;
  }
  vm_place source = find_source(namer, &at, table);
  const char *key = source.is_field ? key_name(namer, at, source.key) : "";
  if (*key != '\0') {
    name_table(namer, at, source.base, chain + 1, name);
    append_key(name, ".", key);
  } else if (!source.is_field && source.base.kind == VM_UPVALUE) {
    name_table(namer, at, source.base, chain + 1, name);
  }
}

static const char *separator_for(const vm_function *function) {
  bool method = function->parameter_count > 0 && function->local_count > 0 &&
                strcmp(text_of(function->locals[0].name), "self") == 0;
  return method ? ":" : ".";
}

static void name_place(const lp_namer *namer, int at, vm_place place,
                       const char *separator, char *name) {
  const char *word = place.is_field ? key_name(namer, at, place.key)
                                    : variable_name(namer, place.base);
  if (place.is_field && *word != '\0') {
    name_table(namer, at, place.base, 0, name);
  }
  append_key(name, separator, word != NULL ? word : "");
}

/* Whether the instruction uses the register up, as an argument for one. */
static bool consumes(vm_effect effect, int slot) {
  return !effect.to.is_field && effect.to.base.kind == VM_REGISTER &&
         effect.to.base.index <= slot;
}

/* The local that a `local` statement, which starts at `at`, puts there. */
static const char *coming_local(const lp_namer *namer, int at, int slot) {
  const vm_function *function = namer->function;
  int index = namer->next_local + slot - namer->active_count;
  if (index >= function->local_count || function->locals[index].start != at) {
    return NULL;
  }
  /* A generic `for` keeps its iterator in a hidden local. */
  const char *name = text_of(function->locals[index].name);
  return name[0] == '(' ? "" : name;
}

/* Follows a value that `instruction` puts in a register to where it is kept. */
static void name_destination(const lp_namer *namer, int instruction,
                             vm_operand value, const char *separator,
                             char *name) {
  const char *local = variable_name(namer, value);
  for (int at = instruction + 1;
       !local && at < namer->function->size && at < instruction + REACH; at++) {
    vm_effect effect = vm_effect_of(namer->function, at);
    local = coming_local(namer, at, value.index);
    if (local == NULL && is_register(effect.from, value.index)) {
      name_place(namer, at, effect.to, separator, name);
      return;
    }
    if (local == NULL && consumes(effect, value.index)) {
      return;
    }
  }
  append(name, "", local != NULL ? local : "");
}

const vm_function *lp_name_closure(lp_namer *namer, int instruction,
                                   char name[static LP_NAME_SIZE]) {
  vm_effect effect = vm_effect_of(namer->function, instruction);
  if (effect.from.base.kind != VM_CHILD ||
      effect.from.base.index >= namer->function->child_count) {
    return NULL;
  }
  const vm_function *child = &namer->function->children[effect.from.base.index];
  name[0] = '\0';
  advance(namer, instruction);
  name_destination(namer, instruction, effect.to.base, separator_for(child),
                   name);
  return child;
}

const char *lp_name_callee(const vm_function *function, int instruction) {
  vm_effect effect = vm_effect_of(function, instruction);
  if (!effect.calls) {
    return effect.event != NULL ? effect.event : "";
  }
  lp_namer namer = {.function = function};
  advance(&namer, instruction);
  vm_place source = find_source(&namer, &instruction, effect.to.base);
  const char *name = source.is_field ? key_name(&namer, instruction, source.key)
                                     : variable_name(&namer, source.base);
  return name != NULL ? name : "";
}
