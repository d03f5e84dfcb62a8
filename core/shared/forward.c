/*
 * Defines each of the core's functions as the shared core's. The loader asks
 * once for each address, so a call costs what any call into a library does.
 */
#include "shared/pointers.h"

#define FORWARD(name)                                                          \
  __attribute__((used)) static __typeof__(name) *find_##name(void) {           \
    return lp_shared_##name;                                                   \
  }                                                                            \
  __typeof__(name)(name) __attribute__((ifunc("find_" #name)));
LP_SHARED_FUNCTIONS(FORWARD)
