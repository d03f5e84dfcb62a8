#include "base/map.h"

#include <string.h>

enum { FIRST_SIZE = 64 };

/* An empty map points here, so that a look-up needs no check. */
static lp_entry no_entries[1];

void lp_map_start(lp_map *map, lineprof_recorder *recorder) {
  *map = (lp_map){.entries = no_entries, .recorder = recorder};
}

void lp_map_clear(lp_map *map) {
  if (map->mask > 0) {
    lineprof_resize(map->recorder, map->entries, 0);
  }
  lp_map_start(map, map->recorder);
}

static lp_entry *free_entry(const lp_map *map, uintptr_t key,
                            uintptr_t second_key) {
  size_t index = lp_map_home(map, key, second_key);
  while (map->entries[index].key != 0) {
    index = (index + 1) & map->mask;
  }
  return &map->entries[index];
}

static bool grow(lp_map *map) {
  lp_map grown = *map;
  size_t size = map->mask > 0 ? (map->mask + 1) * 2 : FIRST_SIZE;
  grown.mask = size - 1;
  grown.entries = lineprof_resize(map->recorder, NULL, size * sizeof(lp_entry));
  if (grown.entries == NULL) {
    return false;
  }
  memset(grown.entries, 0, size * sizeof(lp_entry));
  for (size_t index = 0; index <= map->mask; index++) {
    const lp_entry *entry = &map->entries[index];
    if (entry->key != 0) {
      *free_entry(&grown, entry->key, entry->second_key) = *entry;
    }
  }
  lp_map_clear(map);
  *map = grown;
  return true;
}

lp_entry *lp_map_add(lp_map *map, uintptr_t key, uintptr_t second_key) {
  if (map->count * 3 >= map->mask && !grow(map)) {
    return NULL;
  }
  lp_entry *entry = free_entry(map, key, second_key);
  *entry = (lp_entry){.key = key, .second_key = second_key};
  map->count++;
  return entry;
}

lp_entry *lp_map_put(lp_map *map, uintptr_t key, uintptr_t second_key,
                     void *pointer) {
  lp_entry *entry = lp_map_find(map, key, second_key);
  if (entry != NULL || (entry = lp_map_add(map, key, second_key)) != NULL) {
    entry->pointers[0] = pointer;
  }
  return entry;
}

/* Later entries move back into the gap, so no search ever ends too soon. */
void lp_map_remove(lp_map *map, lp_entry *entry) {
  size_t gap = (size_t)(entry - map->entries);
  for (size_t index = (gap + 1) & map->mask; map->entries[index].key != 0;
       index = (index + 1) & map->mask) {
    const lp_entry *later = &map->entries[index];
    size_t home = lp_map_home(map, later->key, later->second_key);
    if (((index - home) & map->mask) >= ((index - gap) & map->mask)) {
      map->entries[gap] = *later;
      gap = index;
    }
  }
  map->entries[gap].key = 0;
  map->count--;
}

bool lp_make_room(lineprof_recorder *recorder, void *array, size_t count,
                  size_t *capacity, size_t size) {
  if (count < *capacity) {
    return true;
  }
  void *elements = NULL;
  memcpy(&elements, array, sizeof elements);
  elements = lineprof_resize(recorder, elements, (count * 2 + 8) * size);
  if (elements != NULL) {
    memcpy(array, &elements, sizeof elements);
    *capacity = count * 2 + 8;
  }
  return elements != NULL;
}
