/* Defines each of the core's functions as the shared core's. */
#include "os/forward.h"
#include "shared/pointers.h"

#define FORWARD(name) LP_FORWARD(name, lp_shared_##name)
LP_SHARED_FUNCTIONS(FORWARD)
