/*
 * The shared core exports a pointer to each of its functions. The functions'
 * own names would not do: the loader could take some of them from another copy
 * of the core, such as one that the application has linked in.
 */
#ifndef LINEPROF_SHARED_POINTERS_H
#define LINEPROF_SHARED_POINTERS_H

#include "os/disguise.h"

#include <lineprof/lineprof.h>

/* targets.cmake defines LP_SHARED_FUNCTIONS. */
#define LP_DECLARE_POINTER(name)                                               \
  LINEPROF_API extern __typeof__(name) *const lp_shared_##name;
LP_SHARED_FUNCTIONS(LP_DECLARE_POINTER)

#endif
