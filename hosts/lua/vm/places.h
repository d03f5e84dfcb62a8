/* What each family's code.c builds its effects and flows from. */
#ifndef LINEPROF_LUA_VM_PLACES_H
#define LINEPROF_LUA_VM_PLACES_H

#include "vm/instructions.h"

static inline uint32_t raw_code_at(const vm_function *function, int at) {
  return at < function->size ? function->code[at] : 0;
}

static inline vm_place in_register(int index) {
  return (vm_place){.base = {VM_REGISTER, index}};
}

static inline vm_place in_upvalue(int index) {
  return (vm_place){.base = {VM_UPVALUE, index}};
}

static inline vm_place in_constant(int index) {
  return (vm_place){.base = {VM_CONSTANT, index}};
}

static inline vm_place field_of(vm_place table, vm_place key) {
  return (vm_place){table.base, true, key.base};
}

static inline vm_effect loading(int slot, vm_place from) {
  return (vm_effect){in_register(slot), from, false,
                     from.is_field ? "index" : NULL};
}

static inline vm_effect storing(vm_place field, vm_place from) {
  return (vm_effect){field, from, false, "newindex"};
}

#endif
