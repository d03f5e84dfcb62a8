#include "code/chunks.h"

#include "code/names.h"

#include <string.h>

/* The kinds of entry in `known`, which go into the first key. */
typedef enum fact {
  CHUNK_SOURCE,    /* a name and a chunk's fingerprint -> its source */
  LATEST_SOURCE,   /* a name -> the last source that had text */
  WAS_SOUGHT,      /* a name -> the text of a chunk loaded unseen was sought */
  FOUND_SOURCE,    /* the same -> the source that was found */
  NAMESAKES,       /* a name -> how many chunks without text have it */
  CODE_BY_PLACE,   /* a source and an identity -> its code */
  CODE_BY_CONTENT, /* a source and a fingerprint -> the first such code */
} fact;

static uintptr_t key_of(fact kind, uint64_t subject) {
  return (uintptr_t)lineprof_hash(kind, &subject, sizeof subject) | 1;
}

static void *recall(const lp_chunks *chunks, fact kind, uint64_t subject,
                    uint64_t detail) {
  return lp_map_get(&chunks->known, key_of(kind, subject), (uintptr_t)detail);
}

static lp_entry *remember(lp_chunks *chunks, fact kind, uint64_t subject,
                          uint64_t detail, void *value) {
  return lp_map_put(&chunks->known, key_of(kind, subject), (uintptr_t)detail,
                    value);
}

static lp_code *new_code(lp_chunks *chunks, int size) {
  lp_code *code = lineprof_resize(chunks->recorder, NULL,
                                  sizeof *code + (size_t)size * sizeof(int));
  if (code != NULL) {
    *code = (lp_code){.size = size, .older = chunks->newest};
    chunks->newest = code;
  }
  return code;
}

/* One pass over a chunk, from its top level inwards. */
typedef struct walk {
  lp_chunks *chunks;
  lineprof_source *source;
  bool binds; /* these are the program's own Protos, whose freeing is seen */
  uint64_t visited;
} walk;

static lp_code *bind_proto(const walk *pass, const vm_function *function,
                           lp_code *code) {
  if (!pass->binds) {
    return code;
  }
  lp_entry *entry =
      lp_map_put(&pass->chunks->protos, (uintptr_t)function->address, 0, code);
  if (entry != NULL) {
    entry->pointers[1] = code->function;
  }
  code->claimed = true;
  return code;
}

static void index_content(const walk *pass, uint64_t fingerprint,
                          lp_code *code) {
  uint64_t source = (uintptr_t)pass->source;
  lp_code *first = recall(pass->chunks, CODE_BY_CONTENT, source, fingerprint);
  if (first == NULL) {
    remember(pass->chunks, CODE_BY_CONTENT, source, fingerprint, code);
  } else {
    code->twin = first->twin;
    first->twin = code;
  }
}

static lp_code *add_function(walk *pass, const vm_function *function,
                             const char *name) {
  lp_chunks *chunks = pass->chunks;
  uint64_t identity = function->fingerprint + pass->visited++;
  uint64_t source = (uintptr_t)pass->source;
  uint64_t place = vm_placed_fingerprint(function) + pass->visited;
  lp_code *code = recall(chunks, CODE_BY_PLACE, source, place);
  if (code != NULL || pass->source == NULL ||
      !(code = new_code(chunks, function->size))) {
    return code != NULL ? code : chunks->overflow;
  }
  memcpy(code->lines, function->lines, (size_t)code->size * sizeof(int));
  lineprof_function_info info = {.source = pass->source,
                                 .name = name,
                                 .first_line = function->first_line,
                                 .last_line = function->last_line,
                                 .identity = identity,
                                 .lines = code->lines,
                                 .line_count = (size_t)code->size};
  code->function = lineprof_add_function(chunks->recorder, &info);
  remember(chunks, CODE_BY_PLACE, source, place, code);
  index_content(pass, vm_placed_fingerprint(function), code);
  return code;
}

/* luac makes the files that it is given functions of one more chunk. */
static bool is_chunk_in(const vm_function *child, const vm_function *function) {
  return child->first_line == 0 && child->source.bytes != NULL &&
         child->source.bytes != function->source.bytes;
}

static lp_code *add_tree(walk *pass, const vm_function *function,
                         const char *name) {
  lp_code *code =
      bind_proto(pass, function, add_function(pass, function, name));
  lp_namer namer = {.function = function};
  for (int at = 0; function->child_count > 0 && at < function->size; at++) {
    char child_name[LP_NAME_SIZE];
    const vm_function *child = lp_name_closure(&namer, at, child_name);
    if (child != NULL && is_chunk_in(child, function)) {
      lp_chunks_add_read(pass->chunks, child, (vm_text){0}, pass->binds);
    } else if (child != NULL) {
      add_tree(pass, child, child_name);
    }
  }
  return code;
}

static lineprof_source *add_source(lp_chunks *chunks, const lp_origin *origin) {
  lineprof_source *source =
      lineprof_add_source(chunks->recorder, origin->name, origin->is_file,
                          origin->text.bytes, origin->text.size);
  chunks->full = source == NULL;
  return source;
}

/* With no text to tell them apart, chunks of one name get numbers. */
static void number_namesake(lp_chunks *chunks, lp_origin *origin,
                            uint64_t name) {
  lp_entry *entry = remember(chunks, NAMESAKES, name, 0, NULL);
  size_t used = strnlen(origin->name, sizeof origin->name - 32);
  if (entry != NULL && ++entry->numbers[1] > 1) {
    snprintf(origin->name + used, 32, " (%lld)", (long long)entry->numbers[1]);
    origin->is_file = false;
  }
}

static uint64_t hash_name(const lp_origin *origin,
                          const vm_function *function) {
  uint64_t hash = lineprof_hash(0, origin->name, strlen(origin->name));
  vm_text source = function->source;
  return !origin->is_file && source.bytes != NULL
             ? lineprof_hash(hash, source.bytes, source.size)
             : hash;
}

static lineprof_source *find_chunk(lp_chunks *chunks,
                                   const vm_function *function, vm_text hint,
                                   lp_origin *origin) {
  uint64_t name = hash_name(origin, function);
  uint64_t fingerprint = function->tree_fingerprint;
  lineprof_source *source = recall(chunks, CHUNK_SOURCE, name, fingerprint);
  if (source != NULL && chunks->finder.elsewhere != NULL) {
    remember(chunks, LATEST_SOURCE, name, 0, source);
  }
  if (source != NULL || chunks->full) {
    return source;
  }
  lp_origin_find(origin, &chunks->finder, function, hint);
  if (origin->text.bytes == NULL) {
    number_namesake(chunks, origin, name);
  }
  if ((source = add_source(chunks, origin)) != NULL) {
    remember(chunks, CHUNK_SOURCE, name, fingerprint, source);
    remember(chunks, LATEST_SOURCE, name, 0, source);
  }
  lp_origin_release(origin, &chunks->finder);
  return source;
}

/* In another process, every chunk was loaded unseen, and many share a name. */
static void seek_text(lp_chunks *chunks, const vm_function *function,
                      lp_origin *origin, uint64_t name) {
  uint64_t detail =
      chunks->finder.elsewhere ? vm_placed_fingerprint(function) : 0;
  lineprof_source *found = recall(chunks, FOUND_SOURCE, name, detail);
  if (found != NULL && detail != 0) {
    remember(chunks, LATEST_SOURCE, name, 0, found);
  }
  if (chunks->full || recall(chunks, WAS_SOUGHT, name, detail)) {
    return;
  }
  remember(chunks, WAS_SOUGHT, name, detail, chunks);
  lp_origin_find(origin, &chunks->finder, function, (vm_text){0});
  if (origin->text.bytes != NULL) {
    walk pass = {.chunks = chunks, .source = add_source(chunks, origin)};
    add_tree(&pass, &origin->compiled, "main chunk");
    remember(chunks, LATEST_SOURCE, name, 0, pass.source);
    remember(chunks, FOUND_SOURCE, name, detail, pass.source);
  }
  lp_origin_release(origin, &chunks->finder);
}

static lp_code *match(const lp_chunks *chunks, uint64_t name,
                      const vm_function *function) {
  uint64_t source = (uintptr_t)recall(chunks, LATEST_SOURCE, name, 0);
  lp_code *first =
      recall(chunks, CODE_BY_CONTENT, source, vm_placed_fingerprint(function));
  lp_code *code = first;
  while (code != NULL && code->claimed) {
    code = code->twin;
  }
  return code != NULL ? code : first;
}

/*
 * A function whose chunk was loaded unseen, and whose top level may be gone.
 * Compiling the text again gives its name, and its siblings that never run.
 */
static lp_code *add_inner(walk *pass, const vm_function *function,
                          lp_origin *origin) {
  lp_chunks *chunks = pass->chunks;
  uint64_t name = hash_name(origin, function);
  lp_code *code = match(chunks, name, function);
  if (code == NULL) {
    seek_text(chunks, function, origin, name);
    code = match(chunks, name, function);
  }
  if (code == NULL) {
    pass->source = add_source(chunks, origin);
    code = add_function(pass, function, NULL);
  }
  return bind_proto(pass, function, code);
}

lp_code *lp_chunks_add_read(lp_chunks *chunks, const vm_function *function,
                            vm_text hint, bool binds) {
  lp_origin origin;
  walk pass = {.chunks = chunks, .binds = binds};
  lp_origin_name(&origin, &chunks->finder, function);
  if (function->first_line != 0) {
    return add_inner(&pass, function, &origin);
  }
  pass.source = find_chunk(chunks, function, hint, &origin);
  return add_tree(&pass, function, "main chunk");
}

lp_code *lp_chunks_add(lp_chunks *chunks, vm_reader *reader,
                       const vm_proto *proto, const vm_string *hint) {
  vm_function function;
  if (!vm_read_tree(reader, proto, &function)) {
    return reader->copies ? NULL : chunks->overflow;
  }
  return lp_chunks_add_read(chunks, &function, vm_read_string(reader, hint),
                            !reader->copies);
}

void lp_chunks_add_under(lp_chunks *chunks, lineprof_source *source,
                         const vm_function *tree, const char *name) {
  walk pass = {.chunks = chunks, .source = source, .binds = true};
  add_tree(&pass, tree, name);
}

bool lp_chunks_start(lp_chunks *chunks, lineprof_recorder *recorder,
                     lua_State *scratch) {
  *chunks = (lp_chunks){.recorder = recorder};
  lp_finder_start(&chunks->finder, recorder, scratch);
  lp_map_start(&chunks->protos, recorder);
  lp_map_start(&chunks->known, recorder);
  chunks->overflow = new_code(chunks, 0);
  if (chunks->overflow != NULL) {
    chunks->overflow->function =
        lineprof_row_function(recorder, LINEPROF_ROW_OVERFLOW);
  }
  return chunks->overflow != NULL;
}

void lp_chunks_free(lp_chunks *chunks) {
  lp_map_clear(&chunks->protos);
  lp_map_clear(&chunks->known);
  while (chunks->newest != NULL) {
    lp_code *code = chunks->newest;
    chunks->newest = code->older;
    lineprof_resize(chunks->recorder, code, 0);
  }
}
