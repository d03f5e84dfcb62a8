/* Why the compiler abandoned a trace, in words that a user can act on. */
#ifndef LINEPROF_LUAJIT_ENGINES_SAMPLE_REASONS_H
#define LINEPROF_LUAJIT_ENGINES_SAMPLE_REASONS_H

#include <stdbool.h>

enum { LP_REASON_SIZE = 300 };

/* Whether the reason lies in the function that the instruction calls. */
bool lp_reason_names_callee(int number);

/* Whether the marks on lines can be what made the trace too large. */
bool lp_reason_may_be_marks(int number);

/*
 * `number` is LuaJIT's for the error, and `detail` the number that came with it
 * or -1. `callee` may be "". The words end with LuaJIT's own, in parentheses.
 */
void lp_explain_abort(int number, int detail, const char *callee,
                      char reason[static LP_REASON_SIZE]);

#endif
