#include "code/origin.h"

#include "vm/live.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LABEL_LENGTH = 40 };

/* A chdir leaves PWD as the shell set it. */
void lp_finder_start(lp_finder *finder, lineprof_recorder *recorder,
                     lua_State *scratch) {
  const char *directory = getenv("PWD");
  *finder = (lp_finder){.recorder = recorder, .scratch = scratch};
  snprintf(finder->first_directory, PATH_MAX, "%s", directory ? directory : "");
}

static bool contains(const vm_function *tree, const vm_function *function) {
  bool found = tree->fingerprint == function->fingerprint;
  for (int index = 0; !found && index < tree->child_count; index++) {
    found = contains(&tree->children[index], function);
  }
  return found;
}

static const char *chunk_name(const vm_function *function) {
  return function->source.bytes ? function->source.bytes : "=(stripped)";
}

/* The path that a chunk's name may be, or NULL. Embedders pass bare ones. */
static const char *path_in(const char *name) {
  if (name[0] == '@') {
    return name + 1;
  }
  return name[0] == '=' || strchr(name, '\n') != NULL ? NULL : name;
}

static void join(char *joined, const char *directory, const char *path) {
  bool absolute = path[0] == '/' || directory == NULL;
  if (snprintf(joined, PATH_MAX, "%s%s%s", absolute ? "" : directory,
               absolute ? "" : "/", path) >= PATH_MAX) {
    memcpy(joined + PATH_MAX - 4, "...", 4);
  }
}

static void name_as_label(lp_origin *origin, const char *name) {
  int length = (int)strcspn(name, "\r\n");
  bool cut = length > LABEL_LENGTH || name[length] != '\0';
  origin->is_file = false;
  if (name[0] == '=' || name[0] == '@') {
    snprintf(origin->name, 256, "%s", name + 1);
  } else {
    snprintf(origin->name, sizeof origin->name, "[string \"%.*s%s\"]",
             length > LABEL_LENGTH ? LABEL_LENGTH : length, name,
             cut ? "..." : "");
  }
}

void lp_origin_name(lp_origin *origin, const vm_function *function) {
  const char *name = chunk_name(function);
  const char *path = path_in(name);
  char directory[PATH_MAX];
  origin->text = (vm_text){0};
  origin->file_bytes = NULL;
  origin->is_file = path != NULL && realpath(path, origin->name) != NULL;
  if (!origin->is_file && name[0] == '@') {
    origin->is_file = true;
    join(origin->name, getcwd(directory, sizeof directory), path);
  } else if (!origin->is_file) {
    name_as_label(origin, name);
  }
}

/* Skips what luaL_loadfile does, and keeps the numbers of the lines. */
static size_t preamble_size(const char *text, size_t size) {
  size_t skipped = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  if (skipped < size && text[skipped] == '#') {
    const char *end = memchr(text, '\n', size);
    skipped = end != NULL ? (size_t)(end - text) : size;
  }
  return skipped;
}

static bool matches(const vm_function *compiled, const vm_function *function) {
  return function->first_line == 0
             ? compiled->tree_fingerprint == function->tree_fingerprint
             : contains(compiled, function);
}

static void drop_compiled(lp_origin *origin, const lp_finder *finder) {
  vm_release(&origin->reader);
  lua_pop(finder->scratch, 1);
}

static bool try_text(lp_origin *origin, const lp_finder *finder,
                     const vm_function *function, vm_text text) {
  size_t skipped = text.bytes ? preamble_size(text.bytes, text.size) : 0;
  /* Bytecode is no text, and Lua trusts it blindly. */
  if (text.bytes == NULL ||
      (skipped < text.size && text.bytes[skipped] == LUA_SIGNATURE[0])) {
    return false;
  }
  origin->reader = (vm_reader){.recorder = finder->recorder};
  if (luaL_loadbuffer(finder->scratch, text.bytes + skipped,
                      text.size - skipped, "=") == LUA_OK &&
      vm_read_tree(&origin->reader, vm_proto_at(finder->scratch, -1),
                   &origin->compiled) &&
      matches(&origin->compiled, function)) {
    origin->text = text;
    return true;
  }
  drop_compiled(origin, finder);
  return false;
}

static bool try_file(lp_origin *origin, const lp_finder *finder,
                     const vm_function *function, const char *path) {
  size_t size = 0;
  char *bytes = lineprof_read_source(finder->recorder, path, &size);
  if (!try_text(origin, finder, function, (vm_text){bytes, size})) {
    lineprof_resize(finder->recorder, bytes, 0);
    return false;
  }
  origin->file_bytes = bytes;
  return true;
}

/* The program may have changed directory since it loaded the chunk. */
static bool try_first_directory(lp_origin *origin, const lp_finder *finder,
                                const vm_function *function) {
  const char *path = path_in(chunk_name(function));
  char joined[PATH_MAX];
  char resolved[PATH_MAX];
  if (path == NULL || path[0] == '/' || finder->first_directory[0] == '\0') {
    return false;
  }
  join(joined, finder->first_directory, path);
  if (!realpath(joined, resolved) || strcmp(resolved, origin->name) == 0 ||
      !try_file(origin, finder, function, resolved)) {
    return false;
  }
  memcpy(origin->name, resolved, sizeof resolved);
  return origin->is_file = true;
}

void lp_origin_find(lp_origin *origin, const lp_finder *finder,
                    const vm_function *function, vm_text hint) {
  const char *name = chunk_name(function);
  bool may_be_text = name[0] != '@' && name[0] != '=';
  if (function->source.bytes == NULL ||
      (origin->is_file && try_file(origin, finder, function, origin->name)) ||
      try_first_directory(origin, finder, function)) {
    return;
  }
  /* Text that no file holds must not pass for that file's. */
  if (try_text(origin, finder, function, hint) ||
      (may_be_text && try_text(origin, finder, function, function->source)) ||
      may_be_text) {
    name_as_label(origin, name);
  }
}

void lp_origin_release(lp_origin *origin, const lp_finder *finder) {
  if (origin->text.bytes != NULL) {
    drop_compiled(origin, finder);
  }
  origin->text = (vm_text){0};
  origin->file_bytes = lineprof_resize(finder->recorder, origin->file_bytes, 0);
}
