#include "code/origin.h"

#include "vm/live.h"

#include <stdlib.h>
#include <string.h>

enum { LABEL_LENGTH = 40, MOST_CLUES = 8 };

/* A chdir leaves PWD as the shell set it. */
void lp_finder_start(lp_finder *finder, lineprof_recorder *recorder,
                     lua_State *scratch) {
  const char *directory = getenv("PWD");
  *finder = (lp_finder){.recorder = recorder, .scratch = scratch};
  snprintf(finder->first_directory, PATH_MAX, "%s", directory ? directory : "");
}

static bool contains(const vm_function *tree, const vm_function *function) {
  bool found = vm_placed_fingerprint(tree) == vm_placed_fingerprint(function);
  for (int index = 0; !found && index < tree->child_count; index++) {
    found = contains(&tree->children[index], function);
  }
  return found;
}

static bool resolve(const lp_finder *finder, const char *path, char *resolved) {
  const lp_elsewhere *elsewhere = finder->elsewhere;
  return elsewhere != NULL
             ? elsewhere->resolve(elsewhere->context, path, resolved)
             : realpath(path, resolved) != NULL;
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

void lp_origin_name(lp_origin *origin, const lp_finder *finder,
                    const vm_function *function) {
  const char *name = chunk_name(function);
  const char *path = path_in(name);
  char directory[PATH_MAX];
  origin->text = (vm_text){0};
  origin->file_bytes = NULL;
  origin->is_file = path != NULL && resolve(finder, path, origin->name);
  if (!origin->is_file && name[0] == '@') {
    origin->is_file = true;
    join(origin->name, resolve(finder, ".", directory) ? directory : NULL,
         path);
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

/* What any release's compiler makes alike of one text. */
static bool has_same_outline(const vm_function *one, const vm_function *other) {
  return one->first_line == other->first_line &&
         one->last_line == other->last_line &&
         one->parameter_count == other->parameter_count &&
         one->child_count == other->child_count &&
         one->local_count == other->local_count &&
         one->upvalue_count == other->upvalue_count;
}

/* Puts the function in the place of its counterpart, if it has one. */
static bool graft(vm_function *tree, const vm_function *function) {
  if (has_same_outline(tree, function)) {
    *tree = *function;
    return true;
  }
  for (int index = 0; index < tree->child_count; index++) {
    if (graft(&tree->children[index], function)) {
      return true;
    }
  }
  return false;
}

static void drop_compiled(lp_origin *origin, const lp_finder *finder) {
  vm_release(&origin->reader);
  lua_pop(finder->scratch, 1);
}

static bool try_text(lp_origin *origin, const lp_finder *finder,
                     const vm_function *function, vm_text text,
                     bool outline_is_enough) {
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
      (matches(&origin->compiled, function) ||
       (outline_is_enough && graft(&origin->compiled, function)))) {
    origin->text = text;
    return true;
  }
  drop_compiled(origin, finder);
  return false;
}

/*
 * Another release compiles some lines differently. There the proof is that the
 * file is older than the process.
 */
static bool try_file(lp_origin *origin, const lp_finder *finder,
                     const vm_function *function, const char *path) {
  const lp_elsewhere *elsewhere = finder->elsewhere;
  size_t size = 0;
  bool is_old = false;
  char *bytes = elsewhere != NULL
                    ? elsewhere->read(elsewhere->context, path, &size, &is_old)
                    : lineprof_read_source(finder->recorder, path, &size);
  if (!try_text(origin, finder, function, (vm_text){bytes, size},
                is_old && strcmp(elsewhere->release, LUA_RELEASE) != 0)) {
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
  if (!resolve(finder, joined, resolved) ||
      strcmp(resolved, origin->name) == 0 ||
      !try_file(origin, finder, function, resolved)) {
    return false;
  }
  memcpy(origin->name, resolved, sizeof resolved);
  return origin->is_file = true;
}

typedef struct hunt {
  lp_origin *origin;
  const lp_finder *finder;
  const vm_function *function;
  const char *clues[MOST_CLUES]; /* the longest first */
  size_t clue_count;
} hunt;

/* Only a plain word is sure to be spelled in the source as it is here. */
static void add_clue(hunt *self, vm_text word) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyz_"
                                "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  if (word.size == 0 || strspn(word.bytes, letters) != word.size ||
      strstr("_ENV self arg", word.bytes) != NULL) {
    return;
  }
  size_t at = self->clue_count;
  self->clue_count += at < MOST_CLUES;
  for (; at > 0 && strlen(self->clues[at - 1]) < word.size; at--) {
    if (at < MOST_CLUES) {
      self->clues[at] = self->clues[at - 1];
    }
  }
  if (at < MOST_CLUES) {
    self->clues[at] = word.bytes;
  }
}

static bool accept_text(void *context, const char *bytes, size_t size) {
  hunt *self = context;
  return try_text(self->origin, self->finder, self->function,
                  (vm_text){bytes, size}, false);
}

/* Lua keeps no text, but the application that loaded it often does. */
static bool try_memory(lp_origin *origin, const lp_finder *finder,
                       const vm_function *function) {
  const lp_elsewhere *elsewhere = finder->elsewhere;
  hunt self = {.origin = origin, .finder = finder, .function = function};
  for (int index = 0; index < function->local_count; index++) {
    add_clue(&self, function->locals[index].name);
  }
  for (int index = 0; index < function->upvalue_count; index++) {
    add_clue(&self, function->upvalue_names[index]);
  }
  for (int index = 0; index < function->constant_count; index++) {
    if (function->constants[index].kind == VM_STRING) {
      add_clue(&self, function->constants[index].text);
    }
  }
  if (self.clue_count == 0 && function->first_line > 0) {
    self.clues[self.clue_count++] = "function";
  }
  return self.clue_count > 0 &&
         elsewhere->search(elsewhere->context, self.clues, self.clue_count,
                           accept_text, &self);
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
  if (try_text(origin, finder, function, hint, false) ||
      (may_be_text &&
       try_text(origin, finder, function, function->source, false)) ||
      (finder->elsewhere != NULL && try_memory(origin, finder, function)) ||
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
