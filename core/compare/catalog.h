/* Rows of one size, numbered as they first appear and found by a key. */
#ifndef LINEPROF_COMPARE_CATALOG_H
#define LINEPROF_COMPARE_CATALOG_H

#include "base/text.h"
#include "profile/profile.h"

/* It starts zeroed but for `row_size`, which is 0 if only numbers are needed.
 */
typedef struct lp_catalog {
  size_t row_size;
  size_t count;
  size_t capacity;
  char *rows; /* adding a row can move them all */
  struct lp_catalog_entry *entries;
  lp_arena arena;
} lp_catalog;

/* Numbers as a key. Those that a key does not need stay zero. */
typedef struct lp_key {
  int64_t parts[5];
} lp_key;

static inline lp_text lp_key_bytes(const lp_key *key) {
  return (lp_text){(const char *)key->parts, sizeof key->parts};
}

/* Returns the number of a key's row, or LP_NONE. */
int lp_catalog_find(const lp_catalog *catalog, lp_text key);

/*
 * Does the same, adding a zeroed row for a new key, which it copies. LP_NONE
 * means out of memory.
 */
int lp_catalog_add(lp_catalog *catalog, lp_text key);

static inline void *lp_catalog_row(const lp_catalog *catalog, int number) {
  return catalog->rows + (size_t)number * catalog->row_size;
}

/* Returns a copy of all the rows, or NULL when out of memory. */
void *lp_catalog_copy(const lp_catalog *catalog, lp_arena *arena);

void lp_catalog_free(lp_catalog *catalog);

#endif
