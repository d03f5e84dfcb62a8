/* Tells Lua 5.1's instructions from the operands that follow some of them. */
#include "vm/classic/format.h"
#include "vm/function.h"
#include "vm/version.h"

/* A closure has one for each upvalue, and a long list one for its offset. */
static int count_after(const vm_reader *reader, const raw_proto *proto,
                       uint32_t code) {
  if (raw_opcode_of(code) != RAW_CLOSURE ||
      raw_wide(code) >= proto->child_count) {
    return raw_opcode_of(code) == RAW_SETLIST && raw_c(code) == 0;
  }
  const void *address = NULL;
  raw_proto copy;
  /* In a copy the array's address may be anything, so it is a number here. */
  uintptr_t place =
      (uintptr_t)proto->children + (size_t)raw_wide(code) * sizeof address;
  const void *const *slot =
      vm_peek(reader, (const void *)place, &address, sizeof address);
  const raw_proto *child =
      slot != NULL ? vm_peek(reader, *slot, &copy, sizeof copy) : NULL;
  return child != NULL ? child->capture_count : 0;
}

/* What is not fetched takes the line before, or its own would seem unreached.
 */
bool raw_find_data_words(vm_reader *reader, const raw_proto *proto,
                         vm_function *function) {
  vm_data_word *words = function->data_words =
      vm_allocate(reader, function->size, sizeof *words);
  for (int at = 0; words != NULL && at < function->size; at++) {
    int last = at + count_after(reader, proto, function->code[at]);
    words[at] = (vm_data_word){0};
    if (at > 0 && raw_opcode_of(function->code[at - 1]) == RAW_TFORLOOP) {
      function->lines[at] = function->lines[at - 1];
    }
    for (; at < last && last < function->size; at++) {
      words[at + 1] = (vm_data_word){last - at, function->lines[last]};
      function->lines[at + 1] = function->lines[at];
    }
  }
  return words != NULL;
}
