#include "vm/reader.h"

#include <stdlib.h>

#define MAX_COPIED_BYTES ((size_t)256 << 20)

typedef union vm_block {
  union vm_block *next;
  max_align_t alignment;
} vm_block;

/* Stands for every empty array, whose address Lua leaves NULL. */
static max_align_t nothing;

static vm_block *resize(const vm_reader *reader, vm_block *block, size_t size) {
  if (reader->recorder != NULL) {
    return lineprof_resize(reader->recorder, block, size);
  }
  free(block);
  return size > 0 ? malloc(size) : NULL;
}

bool vm_reserve(vm_reader *reader, int64_t count, size_t size) {
  size_t most = reader->memory ? reader->memory->most_bytes : MAX_COPIED_BYTES;
  size_t room = reader->copies ? most - reader->allocated : SIZE_MAX;
  if (count < 0 || (uint64_t)count > room / size) {
    return false;
  }
  reader->allocated += (size_t)count * size;
  return true;
}

void *vm_allocate(vm_reader *reader, int64_t count, size_t size) {
  if (count == 0) {
    return &nothing;
  }
  vm_block *block =
      vm_reserve(reader, count, size)
          ? resize(reader, NULL, sizeof *block + (size_t)count * size)
          : NULL;
  if (block == NULL) {
    return NULL;
  }
  block->next = reader->blocks;
  reader->blocks = block;
  return block + 1;
}

const void *vm_fetch(vm_reader *reader, const void *address, int64_t count,
                     size_t size) {
  if (count == 0 || !reader->copies) {
    return count == 0 ? &nothing : address;
  }
  void *copy = vm_allocate(reader, count, size);
  return copy ? vm_peek(reader, address, copy, (size_t)count * size) : NULL;
}

void vm_release(vm_reader *reader) {
  while (reader->blocks != NULL) {
    vm_block *block = reader->blocks;
    reader->blocks = block->next;
    resize(reader, block, 0);
  }
  reader->allocated = 0;
}
