/*
 * Finds the text that a function was compiled from.
 *
 * A chunk's name is only a hint: the file may have changed, the directory too,
 * and a loader may pass any name it likes. So each candidate is compiled, and
 * believed only if that gives the same code.
 */
#ifndef LINEPROF_LUA_CODE_ORIGIN_H
#define LINEPROF_LUA_CODE_ORIGIN_H

#include "code/elsewhere.h"
#include "vm/function.h"

#include <limits.h>

/* What the search needs. */
typedef struct lp_finder {
  lineprof_recorder *recorder;
  lua_State *scratch;
  const lp_elsewhere *elsewhere;  /* NULL: the code is this process's */
  char first_directory[PATH_MAX]; /* where the process started, or "" */
} lp_finder;

typedef struct lp_origin {
  char name[PATH_MAX]; /* an absolute path, or a label */
  bool is_file;
  vm_text text;         /* none unless one was believed */
  vm_function compiled; /* from the text */
  vm_reader reader;     /* which holds that */
  char *file_bytes;
} lp_origin;

void lp_finder_start(lp_finder *finder, lineprof_recorder *recorder,
                     lua_State *scratch);

/* Names the chunk, which is cheap, and leaves the text unknown. */
void lp_origin_name(lp_origin *origin, const lp_finder *finder,
                    const vm_function *function);

/*
 * Looks for the text: in files, in `hint`, and in another process's memory.
 * What it finds lasts until lp_origin_release, which follows in any case.
 */
void lp_origin_find(lp_origin *origin, const lp_finder *finder,
                    const vm_function *function, vm_text hint);
void lp_origin_release(lp_origin *origin, const lp_finder *finder);

#endif
