/* The command line of a process, for a report's header. */
#ifndef LINEPROF_OS_COMMAND_LINE_H
#define LINEPROF_OS_COMMAND_LINE_H

#include "base/arena.h"

/* Quoted for a shell, and cut if very long. NULL when out of memory. */
const char *lp_command_line(lp_arena *arena);

/* The same for another process than this one; "" if it has ended. */
const char *lp_command_line_of(long process, lp_arena *arena);

#endif
