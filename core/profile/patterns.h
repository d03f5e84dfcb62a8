/* How users name files and functions. */
#ifndef LINEPROF_PROFILE_PATTERNS_H
#define LINEPROF_PROFILE_PATTERNS_H

#include "base/arena.h"

/*
 * Whether a glob matches a path, the end of it, or a directory in it. A label
 * is matched like a path.
 */
bool lp_path_matches(const char *glob, const char *path);

/* A function's name, a glob, or FILE:LINE. */
typedef struct lp_function_pattern {
  const char *text;
  const char *file; /* NULL unless the text has the last form */
  long line;
} lp_function_pattern;

/* It borrows `text`. Returns false when out of memory. */
bool lp_read_function_pattern(lp_function_pattern *pattern, const char *text,
                              lp_arena *arena);

/* `path` is NULL for a function that has no source. */
bool lp_function_matches(const lp_function_pattern *pattern, const char *name,
                         const char *path, int first_line);

#endif
