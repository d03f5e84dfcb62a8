/* The shared core's side of the pointers. */
#include "shared/pointers.h"

#define PROVIDE(name) __typeof__(name) *const lp_shared_##name = name;
LP_SHARED_FUNCTIONS(PROVIDE)
