/*
 * Names a function after what its definition assigns it to, as the enclosing
 * function's bytecode shows. That is the same wherever it is called from.
 */
#ifndef LINEPROF_LUA_CODE_NAMES_H
#define LINEPROF_LUA_CODE_NAMES_H

#include "vm/layout.h"

enum { LP_NAME_SIZE = 160, LP_MAX_REGISTERS = 256 };

/* A forward pass over one function, which knows its active locals. */
typedef struct lp_namer {
  const vm_proto *proto;
  int next_local;
  int active_count;
  int active[LP_MAX_REGISTERS]; /* by register, as indexes of locals */
} lp_namer;

/*
 * Names the function that `instruction` creates, or leaves `name` empty.
 * Instructions must be given in rising order.
 */
void lp_name_closure(lp_namer *namer, int instruction,
                     char name[static LP_NAME_SIZE]);

#endif
