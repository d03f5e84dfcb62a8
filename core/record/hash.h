/*
 * uthash on the recorder's allocator. Its macros expect a `recorder` in scope.
 * When an insertion fails, the item's `hh.tbl` is NULL.
 */
#ifndef LINEPROF_RECORD_HASH_H
#define LINEPROF_RECORD_HASH_H

#include <stdint.h>
#include <string.h>

/* A word at a time, because most keys are two or three pointers. */
static inline unsigned lp_hash_words(const void *key, size_t size) {
  uint64_t hash = 0;
  for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
    uint64_t word = 0;
    memcpy(&word, (const char *)key + offset,
           size - offset < sizeof word ? size - offset : sizeof word);
    hash = (hash ^ hash >> 29 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
  }
  return (unsigned)(hash >> 32);
}

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, size, hash) ((hash) = lp_hash_words(key, size))
#define uthash_malloc(size) lineprof_resize(recorder, NULL, size)
#define uthash_free(block, size) lineprof_resize(recorder, block, 0)
#include <uthash.h>

#endif
