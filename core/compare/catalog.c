#include "compare/catalog.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

typedef struct lp_catalog_entry {
  UT_hash_handle hh;
  int number;
  char key[];
} lp_catalog_entry;

int lp_catalog_find(const lp_catalog *catalog, lp_text key) {
  const lp_catalog_entry *entry = NULL;
  HASH_FIND(hh, catalog->entries, key.bytes, key.size, entry);
  return entry == NULL ? LP_NONE : entry->number;
}

static bool make_room(lp_catalog *catalog) {
  if (catalog->count < catalog->capacity || catalog->row_size == 0) {
    return true;
  }
  size_t capacity = 2 * catalog->capacity + 16;
  char *rows = reallocarray(catalog->rows, capacity, catalog->row_size);
  if (rows != NULL) {
    catalog->rows = rows;
    catalog->capacity = capacity;
  }
  return rows != NULL;
}

int lp_catalog_add(lp_catalog *catalog, lp_text key) {
  int known = lp_catalog_find(catalog, key);
  if (known != LP_NONE || catalog->count == INT_MAX || !make_room(catalog)) {
    return known;
  }
  lp_catalog_entry *entry =
      lp_arena_array(&catalog->arena, 1, sizeof *entry + key.size);
  if (entry == NULL) {
    return LP_NONE;
  }
  memcpy(entry->key, key.bytes, key.size);
  HASH_ADD_KEYPTR(hh, catalog->entries, entry->key, key.size, entry);
  if (entry->hh.tbl == NULL) {
    return LP_NONE;
  }
  entry->number = (int)catalog->count++;
  if (catalog->row_size > 0) {
    memset(lp_catalog_row(catalog, entry->number), 0, catalog->row_size);
  }
  return entry->number;
}

void *lp_catalog_copy(const lp_catalog *catalog, lp_arena *arena) {
  void *copy = lp_arena_array(arena, catalog->count, catalog->row_size);
  if (copy != NULL && catalog->rows != NULL) {
    memcpy(copy, catalog->rows, catalog->count * catalog->row_size);
  }
  return copy;
}

void lp_catalog_free(lp_catalog *catalog) {
  HASH_CLEAR(hh, catalog->entries);
  lp_arena_free(&catalog->arena);
  free(catalog->rows);
  *catalog = (lp_catalog){.row_size = catalog->row_size};
}
