#include "report/names.h"

#include "base/text.h"
#include "os/files.h"
#include "profile/totals.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_LABEL = 36, LONGEST_BRIEF_PATH = 24 };

typedef struct entry {
  int source;
  lp_text name;
} entry;

static void find_directory(char directory[LP_PATH_SIZE]) {
  if (!lp_current_directory(directory)) {
    *directory = '\0';
  }
}

static const char *path_under(const char *directory, const char *path) {
  size_t length = strlen(directory);
  bool under = length > 0 && strncmp(path, directory, length) == 0 &&
               path[length] == '/';
  return under ? path + length + 1 : path;
}

const char *lp_relative_path(const char *path) {
  char directory[LP_PATH_SIZE];
  find_directory(directory);
  return path_under(directory, path);
}

static const char *cut_name(const lp_source *source, lp_arena *arena) {
  lp_text rest = lp_text_of(source->name);
  int limit = source->is_file ? LP_PATH_SIZE : LONGEST_LABEL;
  for (int count = 0; count < limit && rest.size > 0; count++) {
    lp_take_character(&rest);
  }
  if (rest.size == 0) {
    return *source->name == '\0' ? "(unnamed)" : source->name;
  }
  return lp_arena_format(arena, "%.*s...", (int)(rest.bytes - source->name),
                         source->name);
}

static size_t common_ending(lp_text left, lp_text right) {
  size_t count = 0;
  while (count < left.size && count < right.size &&
         left.bytes[left.size - count - 1] ==
             right.bytes[right.size - count - 1]) {
    count++;
  }
  return count;
}

static int byte_before(lp_text name, size_t ending) {
  return ending < name.size ? (unsigned char)name.bytes[name.size - ending - 1]
                            : -1;
}

/* Orders names from their ends, so that those most alike become neighbours. */
static int compare_endings(const void *left_entry, const void *right_entry) {
  const entry *left = left_entry;
  const entry *right = right_entry;
  size_t common = common_ending(left->name, right->name);
  int order = lp_compare(byte_before(left->name, common),
                         byte_before(right->name, common));
  return order ? order : lp_compare(left->source, right->source);
}

/* Returns the fewest last components that reach past a shared ending. */
static const char *unique_tail(lp_text name, size_t shared) {
  size_t start = shared < name.size ? name.size - shared - 1 : 0;
  while (start > 0 && name.bytes[start - 1] != '/') {
    start--;
  }
  return name.bytes + start;
}

static size_t count_equal_names(const entry *first, const entry *end) {
  const entry *next = first + 1;
  while (next < end && strcmp(next->name.bytes, first->name.bytes) == 0) {
    next++;
  }
  return (size_t)(next - first);
}

static lp_source_name shorten(lp_text name, size_t shared,
                              const char *directory) {
  const char *path = path_under(directory, name.bytes);
  const char *tail = unique_tail(name, shared);
  bool whole = path != name.bytes && strlen(path) <= LONGEST_BRIEF_PATH;
  return (lp_source_name){path, whole || tail < path ? path : tail};
}

static bool add_number(lp_source_name *name, size_t number, lp_arena *arena) {
  name->path = lp_arena_format(arena, "%s#%zu", name->path, number);
  name->brief = lp_arena_format(arena, "%s#%zu", name->brief, number);
  return name->path != NULL && name->brief != NULL;
}

static bool name_sorted(const lineprof_profile *profile, const entry *entries,
                        lp_source_name *names, lp_arena *arena) {
  char directory[LP_PATH_SIZE];
  find_directory(directory);
  const entry *end = entries + profile->source_count;
  size_t before = 0;
  for (const entry *group = entries; group < end;) {
    size_t count = count_equal_names(group, end);
    size_t after =
        group + count < end ? common_ending(group->name, group[count].name) : 0;
    for (size_t index = 0; index < count; index++) {
      lp_source_name *name = &names[group[index].source];
      *name =
          profile->sources[group[index].source].is_file
              ? shorten(group->name, before > after ? before : after, directory)
              : (lp_source_name){group->name.bytes, group->name.bytes};
      if (count > 1 && !add_number(name, index + 1, arena)) {
        return false;
      }
    }
    before = after;
    group += count;
  }
  return true;
}

lp_source_name *lp_name_sources(const lineprof_profile *profile,
                                lp_arena *arena) {
  size_t count = profile->source_count;
  lp_source_name *names = lp_arena_array(arena, count, sizeof *names);
  entry *entries = lp_arena_array(arena, count, sizeof *entries);
  if (names == NULL || entries == NULL) {
    return NULL;
  }
  for (size_t index = 0; index < count; index++) {
    const char *name = cut_name(&profile->sources[index], arena);
    if (name == NULL) {
      return NULL;
    }
    entries[index] = (entry){(int)index, lp_text_of(name)};
  }
  qsort(entries, count, sizeof *entries, compare_endings);
  return name_sorted(profile, entries, names, arena) ? names : NULL;
}
