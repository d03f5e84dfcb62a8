/*
 * A hash table from two words to two words, for look-ups on the hot path: a hit
 * usually costs one multiplication and one cache line.
 */
#ifndef LINEPROF_LUA_BASE_MAP_H
#define LINEPROF_LUA_BASE_MAP_H

#include <lineprof/lineprof.h>

typedef struct lp_entry {
  uintptr_t key; /* never 0, which marks a free entry */
  uintptr_t second_key;
  union {
    void *pointers[2];
    int64_t numbers[2];
  };
} lp_entry;

typedef struct lp_map {
  lp_entry *entries;
  size_t mask; /* the number of entries, less one */
  size_t count;
  lineprof_recorder *recorder; /* for its allocator */
} lp_map;

void lp_map_start(lp_map *map, lineprof_recorder *recorder);

/* Leaves an empty map, which can be used again. */
void lp_map_clear(lp_map *map);

/*
 * Adds a zeroed entry for keys that are not there, or returns NULL. Adding and
 * removing move other entries.
 */
lp_entry *lp_map_add(lp_map *map, uintptr_t key, uintptr_t second_key);
void lp_map_remove(lp_map *map, lp_entry *entry);

static inline size_t lp_map_home(const lp_map *map, uintptr_t key,
                                 uintptr_t second_key) {
  uint64_t mixed =
      (key + (uint64_t)second_key * 9) * UINT64_C(0x9e3779b97f4a7c15);
  return (size_t)(mixed >> 36) & map->mask;
}

static inline lp_entry *lp_map_find(const lp_map *map, uintptr_t key,
                                    uintptr_t second_key) {
  for (size_t index = lp_map_home(map, key, second_key);;
       index = (index + 1) & map->mask) {
    lp_entry *entry = &map->entries[index];
    if (__builtin_expect(entry->key == key && entry->second_key == second_key,
                         1)) {
      return entry;
    }
    if (entry->key == 0) {
      return NULL;
    }
  }
}

/* The first pointer of an entry, or NULL. */
static inline void *lp_map_get(const lp_map *map, uintptr_t key,
                               uintptr_t second_key) {
  const lp_entry *entry = lp_map_find(map, key, second_key);
  return entry != NULL ? entry->pointers[0] : NULL;
}

/* Sets the first pointer, and returns the entry or NULL. */
lp_entry *lp_map_put(lp_map *map, uintptr_t key, uintptr_t second_key,
                     void *pointer);

/*
 * Makes room for one more element in an array, or returns false. `array` is
 * the address of its pointer.
 */
bool lp_make_room(lineprof_recorder *recorder, void *array, size_t count,
                  size_t *capacity, size_t size);

#endif
