/*
 * Maps calls to the recorder's functions. Nothing notices a prototype being
 * freed, so an address counts only together with its stamp.
 */
#ifndef LINEPROF_LUAJIT_CODE_CODES_H
#define LINEPROF_LUAJIT_CODE_CODES_H

#include "code/chunks.h"
#include "code/natives.h"
#include "vm/calls.h"

/* Whoever changes these holds the session. */
typedef struct lp_codes {
  lp_chunks *chunks;
  lp_natives *natives;
  const vm_global *global;
  lp_map bound; /* a prototype -> its lp_code and its stamp */
  lp_map relocated;
  const lp_code *wrapper; /* the function that lineprof.wrap gives */
  bool is_sampled; /* so what it has missed of an older function matters */
} lp_codes;

extern const char lp_wrapper_chunk_name[];
enum { LP_WRAPPER_LINE = 3 };

void lp_codes_start(lp_codes *codes, lp_chunks *chunks, lp_natives *natives,
                    const vm_global *global);
void lp_codes_free(lp_codes *codes);

static inline const lp_code *lp_codes_find(const lp_codes *codes,
                                           const vm_call *call) {
  const lp_entry *entry = lp_map_find(&codes->bound, (uintptr_t)call->proto, 0);
  return entry != NULL && entry->numbers[1] == call->stamp ? entry->pointers[0]
                                                           : NULL;
}

/* Adds a function with those inside it. `hint` may be its chunk's text. */
void lp_codes_add(lp_codes *codes, vm_reader *reader, const vm_proto *proto,
                  vm_text hint);

/* Adds the function if it is new. Returns NULL if it has been freed since. */
const lp_code *lp_codes_get(lp_codes *codes, vm_reader *reader,
                            const vm_call *call);

/* `caller` helps to name it, and may be NULL. */
lineprof_function *lp_codes_add_native(lp_codes *codes, vm_reader *reader,
                                       const vm_call *call,
                                       const vm_call *caller);

static inline int lp_line_at(const lp_code *code, int instruction) {
  return instruction >= 0 ? lp_code_line(code, instruction) : 0;
}

/* For a function that the `span` option names, and that has no trampoline. */
void lp_note_unfollowed(lineprof_recorder *recorder);

/* Fills in the lines that instructions `first` to `last` are on. */
void lp_cover(lineprof_abort *abort, const lp_code *code, int first, int last);

#endif
