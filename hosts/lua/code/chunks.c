#include "code/chunks.h"

#include "code/names.h"
#include "code/origin.h"
#include "vm/opcodes.h"

#include <string.h>

/* The kinds of entry in `known`, which go into the first key. */
typedef enum fact {
  CHUNK_SOURCE,    /* a name and a chunk's fingerprint -> its source */
  LATEST_SOURCE,   /* a name -> the last source that had text */
  WAS_SOUGHT,      /* a name -> the text of a chunk loaded unseen was sought */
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

static lp_code *bind_proto(lp_chunks *chunks, const vm_proto *proto,
                           lp_code *code) {
  lp_entry *entry = lp_map_put(&chunks->protos, (uintptr_t)proto, 0, code);
  if (entry != NULL) {
    entry->pointers[1] = code->function;
  }
  code->claimed = true;
  return code;
}

/* One pass over a chunk, from its top level inwards. */
typedef struct walk {
  lp_chunks *chunks;
  lineprof_source *source;
  bool live; /* these are the program's own Protos, and not a copy */
  uint64_t visited;
} walk;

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

static lp_code *add_function(walk *pass, const vm_proto *proto,
                             const char *name) {
  lp_chunks *chunks = pass->chunks;
  uint64_t fingerprint = lp_fingerprint(proto);
  uint64_t identity = fingerprint + pass->visited++;
  uint64_t source = (uintptr_t)pass->source;
  lp_code *code = recall(chunks, CODE_BY_PLACE, source, identity);
  if (code != NULL || pass->source == NULL ||
      !(code = new_code(chunks, proto->instruction_count))) {
    return code != NULL ? code : chunks->overflow;
  }
  vm_decode_lines(proto, code->lines);
  lineprof_function_info info = {.source = pass->source,
                                 .name = name,
                                 .first_line = proto->first_line,
                                 .last_line = proto->last_line,
                                 .identity = identity,
                                 .lines = code->lines,
                                 .line_count = (size_t)code->size};
  code->function = lineprof_add_function(chunks->recorder, &info);
  remember(chunks, CODE_BY_PLACE, source, identity, code);
  index_content(pass, fingerprint, code);
  return code;
}

static lp_code *add_tree(walk *pass, const vm_proto *proto, const char *name) {
  lp_code *code = add_function(pass, proto, name);
  if (pass->live) {
    bind_proto(pass->chunks, proto, code);
  }
  lp_namer namer = {.proto = proto};
  for (int at = 0; proto->child_count > 0 && at < proto->instruction_count;
       at++) {
    uint32_t instruction = proto->instructions[at];
    if (vm_opcode_of(instruction) == VM_CLOSURE) {
      char child_name[LP_NAME_SIZE];
      lp_name_closure(&namer, at, child_name);
      add_tree(pass, proto->children[vm_wide(instruction)], child_name);
    }
  }
  return code;
}

static lineprof_source *add_source(lp_chunks *chunks, const lp_origin *origin) {
  lineprof_source *source =
      lineprof_add_source(chunks->recorder, origin->name, origin->is_file,
                          origin->text, origin->size);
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

static uint64_t hash_name(const lp_origin *origin, const vm_proto *proto) {
  uint64_t hash = lineprof_hash(0, origin->name, strlen(origin->name));
  bool label = !origin->is_file && proto->source != NULL;
  return label ? lineprof_hash(hash, proto->source->bytes,
                               vm_string_size(proto->source))
               : hash;
}

static lineprof_source *find_chunk(lp_chunks *chunks, const vm_proto *proto,
                                   const vm_string *hint, lp_origin *origin) {
  uint64_t name = hash_name(origin, proto);
  uint64_t fingerprint = lp_tree_fingerprint(proto);
  lineprof_source *source = recall(chunks, CHUNK_SOURCE, name, fingerprint);
  if (source != NULL || chunks->full) {
    return source;
  }
  lp_origin_find(origin, proto, hint, chunks->recorder, chunks->scratch);
  if (origin->text == NULL) {
    number_namesake(chunks, origin, name);
  }
  if ((source = add_source(chunks, origin)) != NULL) {
    remember(chunks, CHUNK_SOURCE, name, fingerprint, source);
    remember(chunks, LATEST_SOURCE, name, 0, source);
  }
  lp_origin_release(origin, chunks->recorder, chunks->scratch);
  return source;
}

static void seek_text(lp_chunks *chunks, const vm_proto *proto,
                      lp_origin *origin, uint64_t name) {
  remember(chunks, WAS_SOUGHT, name, 0, chunks);
  lp_origin_find(origin, proto, NULL, chunks->recorder, chunks->scratch);
  if (origin->text != NULL) {
    walk pass = {.chunks = chunks, .source = add_source(chunks, origin)};
    add_tree(&pass, origin->compiled, "main chunk");
    remember(chunks, LATEST_SOURCE, name, 0, pass.source);
  }
  lp_origin_release(origin, chunks->recorder, chunks->scratch);
  origin->text = NULL;
}

static lp_code *match(const lp_chunks *chunks, uint64_t name,
                      uint64_t fingerprint) {
  uint64_t source = (uintptr_t)recall(chunks, LATEST_SOURCE, name, 0);
  lp_code *first = recall(chunks, CODE_BY_CONTENT, source, fingerprint);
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
static lp_code *add_inner(lp_chunks *chunks, const vm_proto *proto,
                          lp_origin *origin) {
  uint64_t name = hash_name(origin, proto);
  uint64_t fingerprint = lp_fingerprint(proto);
  lp_code *code = match(chunks, name, fingerprint);
  if (!code && !chunks->full && !recall(chunks, WAS_SOUGHT, name, 0)) {
    seek_text(chunks, proto, origin, name);
    code = match(chunks, name, fingerprint);
  }
  if (code != NULL) {
    return bind_proto(chunks, proto, code);
  }
  walk pass = {.chunks = chunks, .source = add_source(chunks, origin)};
  return bind_proto(chunks, proto, add_function(&pass, proto, NULL));
}

lp_code *lp_chunks_add(lp_chunks *chunks, const vm_proto *proto,
                       const vm_string *hint) {
  lp_origin origin;
  lp_origin_name(&origin, proto);
  if (proto->first_line != 0) {
    return add_inner(chunks, proto, &origin);
  }
  walk pass = {chunks, find_chunk(chunks, proto, hint, &origin), true, 0};
  return add_tree(&pass, proto, "main chunk");
}

bool lp_chunks_start(lp_chunks *chunks, lineprof_recorder *recorder,
                     lua_State *scratch) {
  *chunks = (lp_chunks){.recorder = recorder, .scratch = scratch};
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
