/* Bytes allocated, by the position at which the VM asked for them. */
#ifndef LINEPROF_LUA_ENGINES_DISPATCH_ALLOCATIONS_H
#define LINEPROF_LUA_ENGINES_DISPATCH_ALLOCATIONS_H

#include "recording/recording.h"

/* The heap's `allocated` callback. */
void lp_count_allocation(void *context, size_t bytes);

/* Hands the totals over, and places the live blocks. The session is held. */
void lp_report_allocations(const lp_map *allocations, lp_recording *recording);

#endif
