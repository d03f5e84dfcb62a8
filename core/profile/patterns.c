#include "profile/patterns.h"

#include "os/files.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* As a glob, a name such as "pages/[id]" would not match itself. */
static bool matches(const char *glob, const char *name) {
  return strcmp(glob, name) == 0 || fnmatch(glob, name, FNM_LEADING_DIR) == 0;
}

bool lp_read_path_pattern(lp_path_pattern *pattern, const char *glob,
                          lp_arena *arena) {
  char start[LP_PATH_SIZE];
  char real[LP_PATH_SIZE];
  *pattern = (lp_path_pattern){.glob = glob};
  for (size_t size = strnlen(glob, sizeof start - 1); size > 0; size--) {
    if (glob[size] != '/' && glob[size] != '\0') {
      continue;
    }
    memcpy(start, glob, size);
    start[size] = '\0';
    if (lp_real_path(start, real)) {
      pattern->rest = glob + size + strspn(glob + size, "/");
      return (pattern->real = lp_arena_string(arena, real)) != NULL;
    }
  }
  return true;
}

static bool matches_really(const lp_path_pattern *pattern, const char *path) {
  size_t size = pattern->real != NULL ? strlen(pattern->real) : 0;
  if (size == 0 || strncmp(path, pattern->real, size) != 0) {
    return false;
  }
  bool is_whole = *pattern->rest == '\0';
  return path[size] == '/' ? is_whole || matches(pattern->rest, path + size + 1)
                           : is_whole && path[size] == '\0';
}

bool lp_path_matches(const lp_path_pattern *pattern, const char *path) {
  const char *glob = pattern->glob;
  /* A longer name is a label, and trying each of its tails would be slow. */
  bool has_tails = strnlen(path, PATH_MAX) < PATH_MAX;
  /* "test*" means files, and not everything under /home/tester. */
  bool names_files = strpbrk(glob, "*?") != NULL && strchr(glob, '/') == NULL;
  for (const char *tail = path; tail != NULL;) {
    const char *slash = has_tails ? strchr(tail, '/') : NULL;
    if ((tail == path || slash == NULL || !names_files) &&
        matches(glob, tail)) {
      return true;
    }
    tail = slash == NULL ? NULL : slash + 1;
  }
  return matches_really(pattern, path);
}

bool lp_read_function_pattern(lp_function_pattern *pattern, const char *text,
                              lp_arena *arena) {
  const char *colon = strrchr(text, ':');
  *pattern = (lp_function_pattern){.text = text};
  if (colon == NULL || colon[1] == '\0' ||
      colon[1 + strspn(colon + 1, "0123456789")] != '\0') {
    return true;
  }
  pattern->line = strtol(colon + 1, NULL, 10);
  const char *file = lp_arena_bytes(arena, text, (size_t)(colon - text));
  return file != NULL && lp_read_path_pattern(&pattern->file, file, arena);
}

/* People know "parser.parse" and "Parser:parse" as "parse". */
static bool has_name(const char *name, const char *wanted) {
  const char *last = name;
  for (const char *next = name; *next != '\0'; next++) {
    last = *next == '.' || *next == ':' ? next + 1 : last;
  }
  return strcmp(name, wanted) == 0 || strcmp(last, wanted) == 0 ||
         fnmatch(wanted, name, 0) == 0;
}

bool lp_function_matches(const lp_function_pattern *pattern, const char *name,
                         const char *path, int first_line) {
  return has_name(name, pattern->text) ||
         (pattern->file.glob != NULL && path != NULL &&
          first_line == pattern->line && lp_path_matches(&pattern->file, path));
}
