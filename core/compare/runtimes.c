#include "compare/runtimes.h"

#include "base/text.h"

#include <string.h>

bool lp_share_language(const lineprof_profile *one,
                       const lineprof_profile *other) {
  return one->language != NULL && other->language != NULL &&
         strcmp(one->language, other->language) == 0;
}

static bool is_same(lp_text one, lp_text other) {
  return one.size == other.size &&
         memcmp(one.bytes, other.bytes, one.size) == 0;
}

static lp_text version_of(const char *runtime) {
  size_t size = strcspn(runtime, ".");
  if (runtime[size] == '.') {
    size += 1 + strcspn(runtime + size + 1, ".");
  }
  return (lp_text){runtime, size};
}

bool lp_share_instructions(const lineprof_profile *first,
                           const lineprof_profile *second) {
  return is_same(version_of(first->runtime), version_of(second->runtime));
}

/* After the last name, `*list` is NULL. */
static lp_text take_name(const char **list) {
  const char *start = *list;
  const char *end = strstr(start, LP_RUNTIME_SEPARATOR);
  *list = end != NULL ? end + strlen(LP_RUNTIME_SEPARATOR) : NULL;
  return end != NULL ? (lp_text){start, (size_t)(end - start)}
                     : lp_text_of(start);
}

static bool is_listed(const char *list, lp_text name) {
  bool found = false;
  while (!found && list != NULL) {
    found = is_same(take_name(&list), name);
  }
  return found;
}

/* A file can hold a list of any length, and each name is sought in it. */
enum { LONGEST_LIST = 1000 };

const char *lp_join_runtimes(const char *list, const char *others,
                             lp_arena *arena) {
  while (list != NULL && others != NULL && strlen(list) < LONGEST_LIST) {
    lp_text name = take_name(&others);
    if (!is_listed(list, name)) {
      list = lp_arena_format(arena, "%s" LP_RUNTIME_SEPARATOR "%.*s", list,
                             (int)name.size, name.bytes);
    }
  }
  return list;
}
