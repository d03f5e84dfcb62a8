#include "base/arena.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/*
 * Every block is its own allocation, so that sanitizers see its bounds and a
 * test can fail any one of them.
 */
typedef union lp_block {
  union lp_block *next;
  max_align_t alignment;
} lp_block;

void *lp_resize(const lineprof_allocator *allocator, void *block, size_t size) {
  if (block == NULL && size == 0) {
    return NULL;
  }
  if (allocator->resize != NULL) {
    return allocator->resize(allocator->context, block, size);
  }
  if (size == 0) {
    free(block);
    return NULL;
  }
  return realloc(block, size);
}

lp_arena lp_arena_make(const lineprof_allocator *allocator) {
  lp_arena arena = {0};
  if (allocator != NULL) {
    arena.allocator = *allocator;
  }
  return arena;
}

void lp_arena_free(lp_arena *arena) {
  /* The arena may live in one of its own blocks. */
  lp_arena copy = *arena;
  arena->blocks = NULL;
  while (copy.blocks != NULL) {
    lp_block *next = copy.blocks->next;
    lp_resize(&copy.allocator, copy.blocks, 0);
    copy.blocks = next;
  }
}

void *lp_arena_array(lp_arena *arena, size_t count, size_t size) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2) {
    return NULL;
  }
  lp_block *block = lp_resize(&arena->allocator, NULL, sizeof *block + bytes);
  if (block == NULL) {
    return NULL;
  }
  block->next = arena->blocks;
  arena->blocks = block;
  return memset(block + 1, 0, bytes);
}

char *lp_arena_bytes(lp_arena *arena, const char *bytes, size_t size) {
  char *copy = lp_arena_array(arena, size + 1, 1);
  return copy == NULL ? NULL : memcpy(copy, bytes, size);
}

char *lp_arena_string(lp_arena *arena, const char *string) {
  return lp_arena_bytes(arena, string, strlen(string));
}

char *lp_arena_format(lp_arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  char *text = length < 0 ? NULL : lp_arena_array(arena, (size_t)length + 1, 1);
  if (text != NULL) {
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
  }
  return text;
}

bool lp_out_of_memory(lineprof_error *error) {
  return lineprof_fail(
      error, LINEPROF_ERROR_MEMORY,
      "out of memory; free some, or raise the process's limit");
}
