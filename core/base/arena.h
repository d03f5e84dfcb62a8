/* Blocks that share one lifetime, from an allocator that the user can set. */
#ifndef LINEPROF_BASE_ARENA_H
#define LINEPROF_BASE_ARENA_H

#include <lineprof/lineprof.h>

typedef struct lp_arena {
  lineprof_allocator allocator;
  union lp_block *blocks;
} lp_arena;

/* NULL stands for the C library's allocator. */
lp_arena lp_arena_make(const lineprof_allocator *allocator);
void lp_arena_free(lp_arena *arena);

/* Each returns NULL when out of memory, and only then. Arrays start zeroed. */
void *lp_arena_array(lp_arena *arena, size_t count, size_t size);
char *lp_arena_bytes(lp_arena *arena, const char *bytes, size_t size);
char *lp_arena_string(lp_arena *arena, const char *string);
char *lp_arena_format(lp_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For a block with a lifetime of its own: like realloc, and size 0 frees. */
void *lp_resize(const lineprof_allocator *allocator, void *block, size_t size);

/* Reports a failed allocation, and returns false. */
bool lp_out_of_memory(lineprof_error *error);

#endif
