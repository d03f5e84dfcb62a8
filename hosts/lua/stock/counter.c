#include "stock/counter.h"

#include "vm/opcodes.h"

static bool holds_word(const lineprof_registers *registers, uint32_t word) {
  for (size_t index = 0; index < registers->count; index++) {
    if (registers->values[index] == word) {
      return true;
    }
  }
  return false;
}

/* Returns the instruction that jumps to `target`, or -1. */
static int find_jump_to(const vm_proto *proto, int target) {
  for (int at = 0; at < proto->instruction_count; at++) {
    uint32_t code = proto->instructions[at];
    vm_opcode opcode = vm_opcode_of(code);
    bool loops = opcode == VM_FORLOOP || opcode == VM_TFORLOOP;
    if ((opcode == VM_JMP && at + 1 + vm_jump(code) == target) ||
        (loops && at + 1 - vm_wide(code) == target) ||
        (opcode == VM_FORPREP && at + 2 + vm_wide(code) == target)) {
      return at;
    }
  }
  return -1;
}

/* Returns the index that a register points to, or -1. */
static int index_in(const vm_proto *proto, uintptr_t value) {
  uintptr_t offset = value - (uintptr_t)proto->instructions;
  bool inside = offset % sizeof(uint32_t) == 0 &&
                offset / sizeof(uint32_t) <= (size_t)proto->instruction_count;
  return inside ? (int)(offset / sizeof(uint32_t)) : -1;
}

/*
 * The counter is normally one past the running instruction, and the compiler
 * keeps stale copies of it too. The running instruction itself is usually in a
 * register, which tells them apart. Just after a jump, the counter is at the
 * target, and the instruction before that may never have run.
 */
int lp_find_instruction(const vm_proto *proto,
                        const lineprof_registers *registers,
                        const uint32_t *saved) {
  int first = -1;
  for (size_t index = 0; index < registers->count; index++) {
    int next = index_in(proto, registers->values[index]);
    if (next > 0 && holds_word(registers, proto->instructions[next - 1])) {
      return next - 1;
    }
    first = first <= 0 && next >= 0 ? next : first;
  }
  if (first < 0) {
    first = index_in(proto, (uintptr_t)saved);
  } else if (find_jump_to(proto, first) >= 0) {
    return first;
  }
  return first > 0 ? first - 1 : 0;
}
