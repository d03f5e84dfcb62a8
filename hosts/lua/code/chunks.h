/*
 * Maps Lua's functions to the recorder's.
 *
 * An address is only a key until it is freed, so an engine must call
 * lp_chunks_forget for every Proto that dies. Code that is loaded again finds
 * its earlier record by content, and takes no more memory.
 *
 * Only the VM's thread changes `protos`, with the session held, so that thread
 * needs no lock to look into it.
 */
#ifndef LINEPROF_LUA_CODE_CHUNKS_H
#define LINEPROF_LUA_CODE_CHUNKS_H

#include "base/map.h"
#include "code/origin.h"

typedef struct lp_code {
  lineprof_function *function;
  struct lp_code *older;
  struct lp_code *twin; /* the same code again, on the same lines */
  bool claimed;
  bool is_uncounted;
  lineprof_counter *counters; /* in a wired Lua, once it has run */
  int size;                   /* 0 for the overflow row */
  int lines[];                /* of each instruction */
} lp_code;

typedef struct lp_chunks {
  lineprof_recorder *recorder;
  lp_finder finder;
  lp_map protos; /* a live Proto -> its lp_code and lineprof_function */
  lp_map known;  /* by content; see chunks.c */
  lp_code *newest;
  lp_code *overflow;
  bool full;
} lp_chunks;

bool lp_chunks_start(lp_chunks *chunks, lineprof_recorder *recorder,
                     lua_State *scratch);
void lp_chunks_free(lp_chunks *chunks);

/*
 * Adds a function that is not in `protos`, with the rest of its chunk. `hint`
 * is a string that may be its text, or NULL. The session is locked. Returns
 * NULL only for a copy that was torn.
 */
lp_code *lp_chunks_add(lp_chunks *chunks, vm_reader *reader,
                       const vm_proto *proto, const vm_string *hint);

/* The same for a tree that has been read. `binds` enters it in `protos`. */
lp_code *lp_chunks_add_read(lp_chunks *chunks, const vm_function *function,
                            vm_text hint, bool binds);

/* Adds and binds a whole chunk whose source the caller has found. */
void lp_chunks_add_under(lp_chunks *chunks, lineprof_source *source,
                         const vm_function *tree, const char *name);

static inline lp_code *lp_chunks_find(const lp_chunks *chunks,
                                      const vm_proto *proto) {
  return lp_map_get(&chunks->protos, (uintptr_t)proto, 0);
}

static inline void lp_chunks_forget(lp_chunks *chunks, const void *proto) {
  lp_entry *entry = lp_map_find(&chunks->protos, (uintptr_t)proto, 0);
  if (entry != NULL) {
    lp_map_remove(&chunks->protos, entry);
  }
}

static inline int lp_code_line(const lp_code *code, int instruction) {
  return instruction < code->size ? code->lines[instruction] : 0;
}

#endif
