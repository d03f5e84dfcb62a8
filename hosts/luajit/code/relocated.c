#include "code/relocated.h"

#include "code/places.h"
#include "vm/live.h"
#include "vm/shapes.h"

#include <stdlib.h>
#include <unistd.h>

/* Each closing brace costs a compilation, which mostly fails early. */
enum { MOST_BRACES = 2000 };

typedef struct search {
  lp_map *found;
  lp_chunks *chunks;
  const vm_function *wanted;
  const lp_block_name *block; /* NULL: the chunk is a whole file */
  char path[PATH_MAX];
  vm_text text;
} search;

static uintptr_t name_key(const vm_function *function) {
  return lineprof_hash(0, function->source.bytes, function->source.size) | 1;
}

static uint64_t content_key(const vm_function *function) {
  return vm_is_stripped(function) ? vm_shape_of(function)
                                  : function->fingerprint;
}

lp_code *lp_recall_relocated(const lp_map *found, const vm_function *function) {
  return lp_map_get(found, name_key(function), content_key(function));
}

static bool contains(const vm_function *tree, const vm_function *function) {
  bool found =
      content_key(function) ==
      (vm_is_stripped(function) ? vm_shape_of(tree) : tree->fingerprint);
  for (int index = 0; !found && index < tree->child_count; index++) {
    found = contains(&tree->children[index], function);
  }
  return found;
}

/* Equal blocks in one file must not pass for each other. */
static void move_down(vm_function *function, int lines) {
  function->first_line += lines + (function->first_line == 0);
  function->last_line += lines;
  function->fingerprint += (uint64_t)lines << 32;
  for (int at = 0; at < function->size; at++) {
    function->lines[at] += lines;
  }
  for (int index = 0; index < function->child_count; index++) {
    move_down(&function->children[index], lines);
  }
}

/* With no lines to tell them apart, functions of one shape stay unknown. */
static void index_tree(const search *self, const vm_function *function,
                       int moved) {
  uintptr_t name = name_key(self->wanted);
  lp_code *code = lp_chunks_find(self->chunks, function->address);
  uint64_t shape = vm_shape_of(function);
  const lp_entry *twin = lp_map_find(self->found, name, shape);
  lp_map_put(self->found, name, shape,
             twin == NULL || twin->pointers[0] == code ? code : NULL);
  lp_map_put(self->found, name, function->fingerprint - ((uint64_t)moved << 32),
             code);
  for (int index = 0; index < function->child_count; index++) {
    index_tree(self, &function->children[index], moved);
  }
}

static void add_tree(const search *self, vm_function *tree) {
  const lp_block_name *block = self->block;
  lineprof_source *source =
      lineprof_add_source(self->chunks->recorder, self->path, true,
                          self->text.bytes, self->text.size);
  if (block != NULL) {
    move_down(tree, block->line - 1);
  }
  lp_chunks_add_under(self->chunks, source, tree,
                      block != NULL ? block->directive : "main chunk");
  index_tree(self, tree, block != NULL ? block->line - 1 : 0);
  lp_map_clear(&self->chunks->protos);
}

/* Says in `compiles` whether the code is a chunk at all. */
static bool try_code(const search *self, vm_text code, bool *compiles) {
  lua_State *scratch = self->chunks->finder.scratch;
  vm_reader reader = {.recorder = self->chunks->recorder};
  vm_function tree;
  /* Bytecode is no text, and LuaJIT trusts it blindly. */
  if (memchr(code.bytes, LUA_SIGNATURE[0], code.size > 0) != NULL) {
    return *compiles = false;
  }
  *compiles = luaL_loadbuffer(scratch, code.bytes, code.size, "=") == LUA_OK;
  bool matches = *compiles &&
                 vm_read_tree(&reader, vm_proto_at(scratch, -1), &tree) &&
                 contains(&tree, self->wanted);
  if (matches) {
    add_tree(self, &tree);
  }
  vm_release(&reader);
  lua_pop(scratch, 1);
  return matches;
}

/* The block ends at the first closing brace that leaves a whole chunk. */
static bool try_braces(const search *self, const char *opening) {
  bool compiles = false;
  const char *closing = opening;
  for (int count = 0; !compiles && count < MOST_BRACES &&
                      (closing = strchr(closing + 1, '}')) != NULL;
       count++) {
    vm_text code = {opening + 1, (size_t)(closing - opening - 1)};
    if (try_code(self, code, &compiles)) {
      return true;
    }
    /* A comment may hold a brace, and what comes before it still compiles. */
    const char *line = memrchr(opening, '\n', code.size + 1);
    line = line != NULL ? line : opening;
    compiles &= memmem(line, (size_t)(closing - line), "--", 2) == NULL;
  }
  return false;
}

static bool try_block(const search *self) {
  const char *line = self->text.bytes;
  for (int number = 1; line != NULL && number < self->block->line; number++) {
    line = strchr(line, '\n');
    line = line != NULL ? line + 1 : NULL;
  }
  for (; line != NULL && *line != '\0' && *line != '\n'; line++) {
    if (*line == '{' && try_braces(self, line)) {
      return true;
    }
  }
  return false;
}

static bool try_file(void *context, const char *path) {
  search *self = context;
  lineprof_recorder *recorder = self->chunks->recorder;
  char *bytes =
      realpath(path, self->path) != NULL
          ? lineprof_read_source(recorder, self->path, &self->text.size)
          : NULL;
  bool compiles = false;
  self->text.bytes = bytes;
  bool found = bytes != NULL &&
               (self->block != NULL ? try_block(self)
                                    : try_code(self, self->text, &compiles));
  lineprof_resize(recorder, bytes, 0);
  return found;
}

bool lp_seek_relocated(lp_map *found, lp_chunks *chunks,
                       const vm_function *function) {
  const char *name = function->source.bytes;
  lp_block_name block;
  search self = {.found = found, .chunks = chunks, .wanted = function};
  if (lp_map_find(found, name_key(function), content_key(function))) {
    return true;
  }
  if (lp_parse_block_name(name, &block)) {
    self.block = &block;
    return lp_search_configuration(&block, try_file, &self);
  }
  if (name[0] != '@') {
    return false;
  }
  if (access(name + 1, R_OK) == 0) {
    return vm_is_stripped(function) && try_file(&self, name + 1);
  }
  return name[1] != '/' && lp_search_modules(name + 1, try_file, &self);
}
