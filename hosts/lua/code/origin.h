/*
 * Finds the text that a function was compiled from.
 *
 * A chunk's name is only a hint: the file may have changed, the directory too,
 * and a loader may pass any name it likes. So each candidate is compiled, and
 * believed only if that gives the same code.
 */
#ifndef LINEPROF_LUA_CODE_ORIGIN_H
#define LINEPROF_LUA_CODE_ORIGIN_H

#include "vm/layout.h"

#include <limits.h>

typedef struct lp_origin {
  char name[PATH_MAX]; /* an absolute path, or a label */
  bool is_file;
  const char *text; /* NULL if none was believed */
  size_t size;
  const vm_proto *compiled; /* from the text */
  char *file_bytes;
} lp_origin;

/* Hashes what a function does, and not where it lies in memory. */
uint64_t lp_fingerprint(const vm_proto *proto);

/* The same for a function and all those inside it. */
uint64_t lp_tree_fingerprint(const vm_proto *proto);

/* Names the chunk, which is cheap, and leaves the text unknown. */
void lp_origin_name(lp_origin *origin, const vm_proto *proto);

/*
 * Looks for the text, in files and then in `hint`, which may be NULL. What it
 * finds lasts until lp_origin_release, which follows in any case.
 */
void lp_origin_find(lp_origin *origin, const vm_proto *proto,
                    const vm_string *hint, lineprof_recorder *recorder,
                    lua_State *scratch);
void lp_origin_release(lp_origin *origin, lineprof_recorder *recorder,
                       lua_State *scratch);

#endif
