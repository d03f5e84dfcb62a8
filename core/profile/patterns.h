/* How users name files and functions. */
#ifndef LINEPROF_PROFILE_PATTERNS_H
#define LINEPROF_PROFILE_PATTERNS_H

#include "base/arena.h"

/* A profile has real paths, so a glob's start is also tried as one. */
typedef struct lp_path_pattern {
  const char *glob;
  const char *real; /* what its longest start that exists leads to, or NULL */
  const char *rest; /* after that start and a slash; it may be empty */
} lp_path_pattern;

/* It borrows `glob`. Returns false when out of memory. */
bool lp_read_path_pattern(lp_path_pattern *pattern, const char *glob,
                          lp_arena *arena);

/*
 * Whether it matches a path, the end of it, or a directory in it. A label is
 * matched like a path.
 */
bool lp_path_matches(const lp_path_pattern *pattern, const char *path);

/* A function's name, a glob, or FILE:LINE. */
typedef struct lp_function_pattern {
  const char *text;
  lp_path_pattern file; /* its glob is NULL unless the text has the last form */
  long line;
} lp_function_pattern;

/* It borrows `text`. Returns false when out of memory. */
bool lp_read_function_pattern(lp_function_pattern *pattern, const char *text,
                              lp_arena *arena);

/* `path` is NULL for a function that has no source. */
bool lp_function_matches(const lp_function_pattern *pattern, const char *name,
                         const char *path, int first_line);

#endif
