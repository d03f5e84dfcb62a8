/* What the search for source text needs when the code is another process's. */
#ifndef LINEPROF_LUA_CODE_ELSEWHERE_H
#define LINEPROF_LUA_CODE_ELSEWHERE_H

#include <lineprof/lineprof.h>

typedef bool lp_text_test(void *context, const char *bytes, size_t size);

/* Paths are as that process sees them. */
typedef struct lp_elsewhere {
  void *context;
  const char *release; /* such as "Lua 5.4.6", or "" */

  /* Like realpath. */
  bool (*resolve)(void *context, const char *path, char *resolved);

  /*
   * Like lineprof_read_source. `is_old` says that the file has not changed
   * since the process started.
   */
  char *(*read)(void *context, const char *path, size_t *size, bool *is_old);

  /*
   * Offers texts in its memory that hold all the words, until `accepts` takes
   * one. That one lasts until the next search.
   */
  bool (*search)(void *context, const char *const *words, size_t count,
                 lp_text_test *accepts, void *test_context);
} lp_elsewhere;

#endif
