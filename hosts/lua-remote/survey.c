#include "survey.h"

#include "system/memory.h"

#include <string.h>

enum { PIECE = 64 << 10, OVERLAP = 64 };

typedef struct signs {
  bool has_core;
  bool has_jit;
  bool has_wiring;
  char release[12];
} signs;

static const char *find(const char *bytes, size_t size, const char *words) {
  return memmem(bytes, size, words, strlen(words));
}

/* From lua_ident, which starts in one of two ways. */
static void read_release(const char *bytes, size_t size, signs *found) {
  const char *at = find(bytes, size, "$LuaVersion: Lua 5.");
  at = at != NULL ? at : find(bytes, size, "$Lua: Lua 5.");
  if (at != NULL) {
    const char *number = strchr(at, '5');
    int length = (int)strspn(number, "0123456789.");
    if (length >= (int)strlen("5.1")) {
      snprintf(found->release, sizeof found->release, "Lua %.*s",
               length < 7 ? length : 7, number);
    }
  }
}

static void find_core(const char *bytes, size_t size, signs *found) {
  found->has_core |= !!find(bytes, size, "attempt to compare two %s values");
}

static void find_details(const char *bytes, size_t size, signs *found) {
  found->has_jit |= !!find(bytes, size, "LuaJIT 2.");
  found->has_wiring |= !!find(bytes, size, "LINEPROF_WITNESS");
  read_release(bytes, size, found);
}

typedef void searcher(const char *bytes, size_t size, signs *found);

static void search_mapping(const remote_mapping *mapping, long task,
                           searcher *search, signs *found) {
  char bytes[PIECE + OVERLAP + 1];
  for (uintptr_t at = mapping->start; at < mapping->end; at += PIECE) {
    size_t left = mapping->end - at;
    size_t size = left < PIECE + OVERLAP ? left : PIECE + OVERLAP;
    if (!remote_copy(task, bytes, at, size)) {
      return;
    }
    bytes[size] = '\0';
    search(bytes, size, found);
  }
}

/* Linkers put strings before the code, after it, or in its mapping. */
static void search_file(const remote_maps *maps, const remote_mapping *code,
                        long task, searcher *search, signs *found) {
  for (const remote_mapping *part = remote_first_of_file(maps, code);
       part < maps->items + maps->count && part->file == code->file; part++) {
    if (part->is_readable && !part->is_writable) {
      search_mapping(part, task, search, found);
    }
  }
}

static remote_finding judge_file(const remote_maps *maps,
                                 const remote_mapping *code, long task) {
  signs found = {0};
  search_file(maps, code, task, find_core, &found);
  if (found.has_core) {
    search_file(maps, code, task, find_details, &found);
  }
  remote_finding finding = {!found.has_core    ? REMOTE_NO_LUA
                            : found.has_wiring ? REMOTE_EQUIPPED_LUA
                            : found.has_jit    ? REMOTE_LUAJIT
                                               : REMOTE_STOCK_LUA,
                            ""};
  memcpy(finding.release, found.release, sizeof finding.release);
  return finding;
}

remote_finding remote_finding_of(const remote_survey *survey,
                                 const remote_mapping *mapping) {
  remote_finding finding = {0};
  const lp_entry *entry = mapping != NULL && mapping->file != 0
                              ? lp_map_find(survey, mapping->file, 0)
                              : NULL;
  if (entry != NULL) {
    memcpy(&finding, entry->numbers, sizeof finding);
  }
  return finding;
}

/* The loader maps a file in steps, of which the writable part is the last. */
static bool is_loaded(const remote_maps *maps, const remote_mapping *code) {
  const remote_mapping *part = code;
  while (part + 1 < maps->items + maps->count && part[1].file == code->file) {
    part++;
  }
  return part->is_writable;
}

/* A search that the process's end or an execve cut short proves nothing. */
static void learn(remote_survey *survey, const remote_maps *maps,
                  const remote_mapping *code, long task) {
  remote_finding finding = judge_file(maps, code, task);
  char byte = 0;
  lp_entry *entry = remote_copy(task, &byte, code->start, 1)
                        ? lp_map_add(survey, code->file, 0)
                        : NULL;
  if (entry != NULL) {
    _Static_assert(sizeof finding <= sizeof entry->numbers, "it must fit");
    memcpy(entry->numbers, &finding, sizeof finding);
  }
}

static bool is_our_module(const char *name) {
  return strcmp(name, "lineprof.so") == 0 ||
         strncmp(name, "liblineprof_lua", strlen("liblineprof_lua")) == 0;
}

remote_finding remote_survey_process(remote_survey *survey,
                                     const remote_maps *maps, long task) {
  remote_finding best = {0};
  bool has_module = false;
  for (size_t index = 0; index < maps->count; index++) {
    const remote_mapping *mapping = &maps->items[index];
    if (!mapping->is_code || mapping->file == 0) {
      continue;
    }
    if (!lp_map_find(survey, mapping->file, 0) && is_loaded(maps, mapping)) {
      learn(survey, maps, mapping, task);
    }
    remote_finding finding = remote_finding_of(survey, mapping);
    best = finding.kind > best.kind ? finding : best;
    has_module |= is_our_module(mapping->name);
  }
  if (has_module && best.kind == REMOTE_STOCK_LUA) {
    best.kind = REMOTE_EQUIPPED_LUA;
  }
  return best;
}
