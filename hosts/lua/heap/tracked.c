#include "heap/tracked.h"

#include <string.h>

typedef struct lp_shard lp_shard;

enum { FIRST_CAPACITY = 8 };

/* The high half chose the blocks, so among those it is far from even. */
static uint32_t hash_of(uintptr_t address) {
  return (uint32_t)lp_mix_address(address);
}

static lp_shard *shard_of(lp_tracked_table *table, uintptr_t address) {
  return &table->shards[hash_of(address) % LP_SHARD_COUNT];
}

static size_t home_of(const lp_shard *shard, uintptr_t address) {
  return (size_t)((uint64_t)hash_of(address) * shard->capacity >> 32);
}

static size_t next(const lp_shard *shard, size_t index) {
  return index + 1 < shard->capacity ? index + 1 : 0;
}

static size_t distance(const lp_shard *shard, size_t from, size_t to) {
  return to >= from ? to - from : to + shard->capacity - from;
}

/* Returns the index of the address, or else of the free entry for it. */
static size_t find(const lp_shard *shard, uintptr_t address) {
  size_t index = home_of(shard, address);
  while (shard->entries[index].address != address &&
         shard->entries[index].address != 0) {
    index = next(shard, index);
  }
  return index;
}

bool lp_tracked_add(lp_tracked_table *table, lp_tracked block) {
  lp_shard *shard = shard_of(table, block.address);
  if (shard->count * 4 >= shard->capacity * 3) {
    return false;
  }
  lp_tracked *entry = &shard->entries[find(shard, block.address)];
  shard->count += entry->address == 0;
  *entry = block;
  return true;
}

void lp_tracked_grow(lp_tracked_table *table, uintptr_t address,
                     lineprof_recorder *recorder) {
  lp_shard *shard = shard_of(table, address);
  size_t capacity = shard->capacity ? shard->capacity * 3 / 2 : FIRST_CAPACITY;
  size_t size = capacity * sizeof(lp_tracked);
  lp_shard grown = {lineprof_resize(recorder, NULL, size), capacity,
                    shard->count};
  if (grown.entries == NULL) {
    return;
  }
  memset(grown.entries, 0, size);
  for (size_t index = 0; index < shard->capacity; index++) {
    lp_tracked block = shard->entries[index];
    if (block.address != 0) {
      grown.entries[find(&grown, block.address)] = block;
    }
  }
  lineprof_resize(recorder, shard->entries, 0);
  *shard = grown;
}

/* Later entries move back into the gap, so no search ever ends too soon. */
static void close_gap(lp_shard *shard, size_t gap) {
  for (size_t index = next(shard, gap); shard->entries[index].address != 0;
       index = next(shard, index)) {
    size_t home = home_of(shard, shard->entries[index].address);
    if (distance(shard, home, index) >= distance(shard, gap, index)) {
      shard->entries[gap] = shard->entries[index];
      gap = index;
    }
  }
  shard->entries[gap].address = 0;
  shard->count--;
}

lp_tracked lp_tracked_remove(lp_tracked_table *table, uintptr_t address) {
  lp_shard *shard = shard_of(table, address);
  if (shard->count == 0) {
    return (lp_tracked){0};
  }
  size_t index = find(shard, address);
  lp_tracked block = shard->entries[index];
  if (block.address != 0) {
    close_gap(shard, index);
  }
  return block;
}

void lp_tracked_clear(lp_tracked_table *table, lineprof_recorder *recorder) {
  for (size_t index = 0; index < LP_SHARD_COUNT; index++) {
    lineprof_resize(recorder, table->shards[index].entries, 0);
    table->shards[index] = (lp_shard){0};
  }
}
