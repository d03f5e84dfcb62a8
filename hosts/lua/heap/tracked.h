/* Which of the heap's blocks are tracked, and a compact table of them. */
#ifndef LINEPROF_LUA_HEAP_TRACKED_H
#define LINEPROF_LUA_HEAP_TRACKED_H

#include <lineprof/lineprof.h>

/*
 * A smaller block is tracked with a chance in proportion to its size, and then
 * stands for this many bytes. A megabyte has a standard error of 2.7%, and the
 * table, which is at least half full after it grows, takes 4.2% of the heap.
 */
enum { LP_TRACKED_BYTES = 768 };

/* Allocators hand out evenly spaced addresses, which one product would keep. */
static inline uint64_t lp_mix_address(uintptr_t address) {
  uint64_t mixed = address * UINT64_C(0x9e3779b97f4a7c15);
  return (mixed ^ (mixed >> 32)) * UINT64_C(0xd6e8feb86659fd93);
}

static inline bool lp_is_tracked(const void *block, size_t size) {
  uint64_t chance = lp_mix_address((uintptr_t)block) >> 32;
  return (chance * LP_TRACKED_BYTES) >> 32 < size;
}

typedef struct lp_tracked {
  uintptr_t address; /* 0 for none */
  uint32_t holder;
  uint32_t birth;
} lp_tracked;

/* They grow one at a time, so that no pause is long and little is copied. */
enum { LP_SHARD_COUNT = 32 };

/* It starts zeroed. */
typedef struct lp_tracked_table {
  struct lp_shard {
    lp_tracked *entries;
    size_t capacity;
    size_t count;
  } shards[LP_SHARD_COUNT];
} lp_tracked_table;

/* Returns false if the table has to grow first. */
bool lp_tracked_add(lp_tracked_table *table, lp_tracked block);

/* Makes room for that address, unless memory has run out. */
void lp_tracked_grow(lp_tracked_table *table, uintptr_t address,
                     lineprof_recorder *recorder);

lp_tracked lp_tracked_remove(lp_tracked_table *table, uintptr_t address);
void lp_tracked_clear(lp_tracked_table *table, lineprof_recorder *recorder);

#endif
