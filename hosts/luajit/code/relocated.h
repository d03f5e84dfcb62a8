/*
 * Finds the source of code whose name is not simply its file: a module that an
 * application keeps elsewhere or has stripped, or a block inside another file.
 * As always, a file is believed only if compiling it gives the same code.
 */
#ifndef LINEPROF_LUAJIT_CODE_RELOCATED_H
#define LINEPROF_LUAJIT_CODE_RELOCATED_H

#include "code/chunks.h"

/* Returns the code that an earlier search has put in `found`, or NULL. */
lp_code *lp_recall_relocated(const lp_map *found, const vm_function *function);

/* Adds the function's whole chunk to `chunks` and to `found`, or fails. */
bool lp_seek_relocated(lp_map *found, lp_chunks *chunks,
                       const vm_function *function);

#endif
