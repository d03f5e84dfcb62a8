#include "code/origin.h"

#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LABEL_LENGTH = 40 };

static uint64_t hash_word(uint64_t hash, uint64_t word) {
  return lineprof_hash(hash, &word, sizeof word);
}

static uint64_t hash_constant(uint64_t hash, const vm_value *value) {
  const vm_string *string = vm_as_string(value->tag, value->as);
  if (string != NULL) {
    return lineprof_hash(hash, string->bytes, vm_string_size(string));
  }
  bool number = value->tag == VM_INTEGER || value->tag == VM_FLOAT;
  return hash_word(hash_word(hash, value->tag),
                   number ? (uint64_t)value->as.integer : 0);
}

static uint64_t hash_name(uint64_t hash, const vm_string *name) {
  return name ? lineprof_hash(hash, name->bytes, vm_string_size(name)) : hash;
}

uint64_t lp_fingerprint(const vm_proto *proto) {
  uint64_t hash =
      hash_word((uint64_t)proto->first_line, (uint64_t)proto->last_line);
  hash = lineprof_hash(hash, proto->instructions,
                       (size_t)proto->instruction_count * sizeof(uint32_t));
  hash = lineprof_hash(hash, proto->line_steps, (size_t)proto->line_step_count);
  hash =
      lineprof_hash(hash, proto->line_anchors,
                    (size_t)proto->line_anchor_count * sizeof(vm_line_anchor));
  for (int index = 0; index < proto->constant_count; index++) {
    hash = hash_constant(hash, &proto->constants[index]);
  }
  for (int index = 0; index < proto->local_count; index++) {
    hash = hash_name(hash, proto->locals[index].name);
  }
  for (int index = 0; index < proto->upvalue_count; index++) {
    hash = hash_name(hash, proto->upvalues[index].name);
  }
  return hash;
}

uint64_t lp_tree_fingerprint(const vm_proto *proto) {
  uint64_t hash = lp_fingerprint(proto);
  for (int index = 0; index < proto->child_count; index++) {
    hash = hash_word(hash, lp_tree_fingerprint(proto->children[index]));
  }
  return hash;
}

static bool contains(const vm_proto *tree, int first_line,
                     uint64_t fingerprint) {
  if (tree->first_line == first_line && lp_fingerprint(tree) == fingerprint) {
    return true;
  }
  for (int index = 0; index < tree->child_count; index++) {
    if (contains(tree->children[index], first_line, fingerprint)) {
      return true;
    }
  }
  return false;
}

static const char *chunk_name(const vm_proto *proto) {
  return proto->source != NULL ? proto->source->bytes : "=(stripped)";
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

void lp_origin_name(lp_origin *origin, const vm_proto *proto) {
  const char *name = chunk_name(proto);
  const char *path = path_in(name);
  char directory[PATH_MAX];
  origin->text = origin->file_bytes = NULL;
  origin->compiled = NULL;
  origin->size = 0;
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

static bool try_text(lp_origin *origin, const vm_proto *proto, const char *text,
                     size_t size, lua_State *scratch) {
  size_t skipped = preamble_size(text, size);
  if (luaL_loadbufferx(scratch, text + skipped, size - skipped, "=", "t") ==
      LUA_OK) {
    const vm_closure *closure = lua_topointer(scratch, -1);
    const vm_proto *compiled = closure->proto;
    if (proto->first_line == 0
            ? lp_tree_fingerprint(compiled) == lp_tree_fingerprint(proto)
            : contains(compiled, proto->first_line, lp_fingerprint(proto))) {
      origin->text = text;
      origin->size = size;
      origin->compiled = compiled;
      return true;
    }
  }
  lua_pop(scratch, 1);
  return false;
}

static bool try_file(lp_origin *origin, const vm_proto *proto, const char *path,
                     lineprof_recorder *recorder, lua_State *scratch) {
  size_t size = 0;
  char *bytes = lineprof_read_source(recorder, path, &size);
  if (bytes == NULL || !try_text(origin, proto, bytes, size, scratch)) {
    lineprof_resize(recorder, bytes, 0);
    return false;
  }
  origin->file_bytes = bytes;
  return true;
}

/*
 * The program may have changed directory since it loaded the chunk. A chdir
 * leaves PWD as the shell set it.
 */
static bool try_first_directory(lp_origin *origin, const vm_proto *proto,
                                lineprof_recorder *recorder,
                                lua_State *scratch) {
  const char *path = path_in(chunk_name(proto));
  char joined[PATH_MAX];
  char resolved[PATH_MAX];
  if (path == NULL || path[0] == '/') {
    return false;
  }
  join(joined, getenv("PWD"), path);
  if (!realpath(joined, resolved) || strcmp(resolved, origin->name) == 0 ||
      !try_file(origin, proto, resolved, recorder, scratch)) {
    return false;
  }
  memcpy(origin->name, resolved, sizeof resolved);
  return origin->is_file = true;
}

static bool try_string(lp_origin *origin, const vm_proto *proto,
                       const vm_string *string, lua_State *scratch) {
  return string != NULL && try_text(origin, proto, string->bytes,
                                    vm_string_size(string), scratch);
}

void lp_origin_find(lp_origin *origin, const vm_proto *proto,
                    const vm_string *hint, lineprof_recorder *recorder,
                    lua_State *scratch) {
  const char *name = chunk_name(proto);
  bool may_be_text = name[0] != '@' && name[0] != '=';
  if (proto->source == NULL ||
      (origin->is_file &&
       try_file(origin, proto, origin->name, recorder, scratch)) ||
      try_first_directory(origin, proto, recorder, scratch)) {
    return;
  }
  /* Text that no file holds must not pass for that file's. */
  if (try_string(origin, proto, hint, scratch) ||
      (may_be_text && try_string(origin, proto, proto->source, scratch)) ||
      may_be_text) {
    name_as_label(origin, name);
  }
}

void lp_origin_release(lp_origin *origin, lineprof_recorder *recorder,
                       lua_State *scratch) {
  if (origin->compiled != NULL) {
    lua_pop(scratch, 1);
  }
  lineprof_resize(recorder, origin->file_bytes, 0);
}
