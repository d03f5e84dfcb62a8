/*
 * How the VM's memory is read: in place by the thread that is running it, and
 * through checked copies by anyone else. A copy can be torn or stale, so
 * whatever reads through this checks each pointer's target and bounds each
 * walk.
 */
#ifndef LINEPROF_LUA_VM_READER_H
#define LINEPROF_LUA_VM_READER_H

#include <lineprof/lineprof.h>

typedef struct vm_reader {
  bool copies;
  lineprof_recorder *recorder; /* whose memory it uses; NULL: the C library's */
  union vm_block *blocks;
  size_t allocated;
} vm_reader;

/*
 * Returns the bytes at `address`, in place or in `buffer`; NULL if they cannot
 * be read. It is safe in a signal handler.
 */
static inline const void *vm_peek(const vm_reader *reader, const void *address,
                                  void *buffer, size_t size) {
  if (!reader->copies || address == NULL) {
    return address;
  }
  return lineprof_copy_memory(buffer, address, size) ? buffer : NULL;
}

/*
 * These two return NULL on failure, and otherwise an array that lasts until
 * vm_release. A negative count fails, and so does a reader's 256th MiB.
 */
const void *vm_fetch(vm_reader *reader, const void *address, int64_t count,
                     size_t size);
void *vm_allocate(vm_reader *reader, int64_t count, size_t size);

void vm_release(vm_reader *reader);

#endif
