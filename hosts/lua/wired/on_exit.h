/* on_exit, which outside glibc only the interpreter has: see musl/on_exit.c. */
#ifndef LINEPROF_LUA_WIRED_ON_EXIT_H
#define LINEPROF_LUA_WIRED_ON_EXIT_H

#include <stdlib.h>

#ifndef __GLIBC__
typedef void lp_exit_handler(int status, void *argument);
__attribute__((weak)) int on_exit(lp_exit_handler *function, void *argument);
#endif

#endif
