/*
 * Names a function after what its definition assigns it to, as the enclosing
 * function's bytecode shows. That is the same wherever it is called from.
 */
#ifndef LINEPROF_LUA_CODE_NAMES_H
#define LINEPROF_LUA_CODE_NAMES_H

#include "vm/instructions.h"

enum { LP_NAME_SIZE = 160, LP_MAX_REGISTERS = 256 };

/* A forward pass over one function, which knows its active locals. */
typedef struct lp_namer {
  const vm_function *function;
  int next_local;
  int active_count;
  int active[LP_MAX_REGISTERS]; /* by register, as indexes of locals */
} lp_namer;

/*
 * Returns the inner function that an instruction creates, or NULL, and names
 * it or leaves `name` empty. Instructions must be given in rising order.
 */
const vm_function *lp_name_closure(lp_namer *namer, int instruction,
                                   char name[static LP_NAME_SIZE]);

/* What an instruction calls its callee, as Lua's errors do; or "". */
const char *lp_name_callee(const vm_function *function, int instruction);

#endif
