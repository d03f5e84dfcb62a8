/* What a just-in-time compiler did differently in two runs. */
#ifndef LINEPROF_COMPARE_COMPILED_H
#define LINEPROF_COMPARE_COMPILED_H

#include "compare/changes.h"

/* Writes nothing unless both profiles measured the compiler. */
void lp_put_compiler_changes(const lp_changes *changes);

#endif
