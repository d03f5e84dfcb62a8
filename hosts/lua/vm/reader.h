/*
 * How the VM's memory is read: in place by the thread that is running it, and
 * through checked copies by anyone else. A copy can be torn or stale, so
 * whatever reads through this checks each pointer's target and bounds each
 * walk.
 */
#ifndef LINEPROF_LUA_VM_READER_H
#define LINEPROF_LUA_VM_READER_H

#include <lineprof/lineprof.h>

/* The memory of another process. */
typedef struct vm_memory {
  bool (*copy)(void *context, void *to, const void *from, size_t size);
  void *context;
  size_t most_bytes; /* that one reader may hold */
} vm_memory;

typedef struct vm_reader {
  bool copies;
  const vm_memory *memory;     /* that it copies from; NULL: this process's */
  lineprof_recorder *recorder; /* whose memory it uses; NULL: the C library's */
  union vm_block *blocks;
  size_t allocated;
} vm_reader;

/*
 * Returns the bytes at `address`, in place or in `buffer`; NULL if they cannot
 * be read. In this process's memory, it is safe in a signal handler.
 */
static inline const void *vm_peek(const vm_reader *reader, const void *address,
                                  void *buffer, size_t size) {
  if (!reader->copies || address == NULL) {
    return address;
  }
  const vm_memory *memory = reader->memory;
  bool copied = memory != NULL
                    ? memory->copy(memory->context, buffer, address, size)
                    : lineprof_copy_memory(buffer, address, size);
  return copied ? buffer : NULL;
}

/*
 * These two return NULL on failure, and otherwise an array that lasts until
 * vm_release. A negative count fails, and so does a copy past 256 MiB in all,
 * or past the memory's `most_bytes`.
 */
const void *vm_fetch(vm_reader *reader, const void *address, int64_t count,
                     size_t size);
void *vm_allocate(vm_reader *reader, int64_t count, size_t size);

/* Counts an array that someone else will make against the same limit. */
bool vm_reserve(vm_reader *reader, int64_t count, size_t size);

void vm_release(vm_reader *reader);

#endif
