#include "system/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

/* A block divides a page, so it can be read if any of its bytes can. */
enum { BLOCK = 1024, BLOCK_COUNT = 2048, LARGEST_CACHED = 4 * BLOCK };

bool remote_copy(long task, void *to, uintptr_t from, size_t size) {
  struct iovec here = {to, size};
  struct iovec there = {(void *)from, size};
  return process_vm_readv((pid_t)task, &here, 1, &there, 1, 0) == (ssize_t)size;
}

/* The system call stops at the first piece that it cannot read. */
void remote_gather(long task, void *to, const uintptr_t *from, size_t count,
                   size_t size) {
  struct iovec there[REMOTE_MOST_GATHERED];
  for (size_t index = 0; index < count; index++) {
    there[index] = (struct iovec){(void *)from[index], size};
  }
  for (size_t done = 0; done < count;) {
    struct iovec here = {(char *)to + done * size, (count - done) * size};
    ssize_t copied =
        process_vm_readv((pid_t)task, &here, 1, there + done, count - done, 0);
    done += copied > 0 ? (size_t)copied / size : 0;
    if (done < count) {
      memset((char *)to + done++ * size, 0, size);
    }
  }
}

/* Blocks are numbered as they are copied. */
struct remote_cache {
  long task;
  uint64_t latest;
  uint64_t last_forgotten;
  uint64_t last_vouched;
  uint64_t doubts;
  struct block {
    uintptr_t address;
    uint64_t number;
    char bytes[BLOCK];
  } blocks[BLOCK_COUNT];
};

remote_cache *remote_cache_new(void) { return calloc(1, sizeof(remote_cache)); }

void remote_cache_free(remote_cache *cache) { free(cache); }

void remote_cache_begin(remote_cache *cache, long task) {
  cache->task = task;
  cache->last_forgotten = cache->latest;
}

void remote_cache_vouch(remote_cache *cache) {
  cache->last_vouched = cache->latest;
}

const uint64_t *remote_cache_doubts(const remote_cache *cache) {
  return &cache->doubts;
}

static const char *find_block(remote_cache *cache, uintptr_t address) {
  struct block *block = &cache->blocks[address / BLOCK % BLOCK_COUNT];
  if (block->address != address || block->number <= cache->last_forgotten) {
    bool copied = remote_copy(cache->task, block->bytes, address, BLOCK);
    block->address = address;
    block->number = copied ? ++cache->latest : 0;
  }
  cache->doubts += block->number == 0 || block->number > cache->last_vouched;
  return block->number != 0 ? block->bytes : NULL;
}

bool remote_cache_copy_anew(void *context, void *to, const void *from,
                            size_t size) {
  remote_cache *cache = context;
  cache->doubts++;
  return remote_copy(cache->task, to, (uintptr_t)from, size);
}

bool remote_cache_copy(void *cache, void *to, const void *from, size_t size) {
  uintptr_t address = (uintptr_t)from;
  if (size > LARGEST_CACHED) {
    return remote_cache_copy_anew(cache, to, from, size);
  }
  for (size_t part = 0; size > 0; address += part, size -= part) {
    size_t offset = address % BLOCK;
    const char *bytes = find_block(cache, address - offset);
    if (bytes == NULL) {
      return false;
    }
    part = size < BLOCK - offset ? size : BLOCK - offset;
    to = mempcpy(to, bytes + offset, part);
  }
  return true;
}
