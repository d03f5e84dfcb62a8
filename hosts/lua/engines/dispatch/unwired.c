/* Linked in place of the dispatch engine when Lua has no wiring. */
#include "engines/engines.h"

const lp_engine *const lp_dispatch_engine = NULL;
