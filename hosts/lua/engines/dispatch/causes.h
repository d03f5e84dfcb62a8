/* Samples allocations by their bytes, as the causes of the collector's work. */
#ifndef LINEPROF_LUA_ENGINES_DISPATCH_CAUSES_H
#define LINEPROF_LUA_ENGINES_DISPATCH_CAUSES_H

#include "engines/dispatch/poll.h"

void lp_start_sampling_bytes(lp_dispatch *own);

/* In a poll, while the stack is still that of the samples. */
void lp_hand_over_sampled_bytes(lp_recording *recording);

#endif
