/* How the library that `lineprof exec` preloads reaches the module. */
#ifndef LINEPROF_LUAJIT_EXEC_OPENING_H
#define LINEPROF_LUAJIT_EXEC_OPENING_H

#include <stddef.h>

/*
 * LuaJIT may be opening the package library on this thread. If so, the state is
 * among these words of the C stack, and it starts recording.
 */
typedef void lp_opening(void *const *words, size_t count);
__attribute__((visibility("default"))) lp_opening lineprof_luajit_opening;

#endif
