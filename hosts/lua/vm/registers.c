#include "vm/registers.h"

#include "vm/function.h"
#include "vm/version.h"

bool vm_registers_hold(const lineprof_registers *registers, uintptr_t word) {
  for (size_t index = 0; registers && index < registers->count; index++) {
    if (registers->values[index] == word) {
      return true;
    }
  }
  return false;
}

static bool is_jumped_to(const vm_function *function, int target) {
  for (int at = 0; at < function->size; at++) {
    if (raw_spell(function, at).target == target + 1) {
      return true;
    }
  }
  return false;
}

/* Returns the index that a register points to, or -1. */
static int index_in(const raw_proto *proto, uintptr_t value) {
  uintptr_t offset = value - (uintptr_t)proto->instructions;
  bool inside = offset % sizeof(uint32_t) == 0 &&
                offset / sizeof(uint32_t) <= (size_t)proto->instruction_count;
  return inside ? (int)(offset / sizeof(uint32_t)) : -1;
}

/* Lua's own code is a fraction of this size. */
vm_extent vm_own_machine_code(void) {
  enum { NEAR = 1 << 19 };
  return (vm_extent){(uintptr_t)lua_gettop - NEAR, (size_t)2 * NEAR};
}

/* And not, for one, in the C library's pow. */
static bool is_in_lua(const lineprof_registers *registers, vm_extent lua) {
  return registers->values[registers->count - 1] - lua.start < lua.size;
}

/*
 * The counter is normally one past the running instruction, and the compiler
 * keeps stale copies of it too. The running instruction itself is usually in a
 * register, which tells them apart.
 */
static int find_proven(const raw_proto *proto, const vm_function *function,
                       const lineprof_registers *registers) {
  for (size_t index = 0; index < registers->count; index++) {
    int next = index_in(proto, registers->values[index]);
    if (next > 0 && vm_registers_hold(registers, function->code[next - 1])) {
      return next;
    }
  }
  return -1;
}

/* A stale copy is from the last jump, or is the one that was last saved. */
static int find_likeliest(const raw_proto *proto, const vm_function *function,
                          const lineprof_registers *registers, int saved) {
  int first = -1;
  for (size_t index = 0; index < registers->count; index++) {
    int next = index_in(proto, registers->values[index]);
    if (next > 0 && next != saved && !is_jumped_to(function, next)) {
      return next;
    }
    first = first <= 0 && next >= 0 ? next : first;
  }
  return first;
}

/* Some builds keep the counter from before the fetch too, even over a call. */
static bool holds_next(const raw_proto *proto,
                       const lineprof_registers *registers, int index) {
  return index < proto->instruction_count &&
         vm_registers_hold(registers,
                           (uintptr_t)(proto->instructions + index + 1));
}

/*
 * Just after a jump, the counter is at the target, and the instruction before
 * that may never have run.
 */
static int search(const raw_proto *proto, const vm_function *function,
                  const lineprof_registers *registers, vm_extent lua,
                  uintptr_t saved_counter) {
  int next = find_proven(proto, function, registers);
  if (next > 0) {
    return next - 1;
  }
  int saved = index_in(proto, saved_counter);
  next = find_likeliest(proto, function, registers, saved);
  if (next < 0) {
    next = saved;
  } else if (is_in_lua(registers, lua) ? is_jumped_to(function, next)
                                       : holds_next(proto, registers, next)) {
    return next;
  }
  return next > 0 ? next - 1 : 0;
}

int vm_running_instruction(vm_reader *reader, const vm_proto *proto,
                           const lineprof_registers *registers, vm_extent lua,
                           const void *saved_counter) {
  raw_proto copy;
  const raw_proto *raw = vm_peek(reader, proto, &copy, sizeof copy);
  if (raw == NULL) {
    return 0;
  }
  vm_function function = {.size = raw->instruction_count};
  function.code =
      vm_fetch(reader, raw->instructions, function.size, sizeof(uint32_t));
  return function.code != NULL
             ? search(raw, &function, registers, lua, (uintptr_t)saved_counter)
             : 0;
}
