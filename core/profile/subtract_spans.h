/* The part of lp_profile_subtract that concerns spans. */
#ifndef LINEPROF_PROFILE_SUBTRACT_SPANS_H
#define LINEPROF_PROFILE_SUBTRACT_SPANS_H

#include "profile/profile.h"

/*
 * `nodes` has each of the earlier's nodes in the later, or LP_NONE. Returns
 * false when out of memory.
 */
bool lp_subtract_spans(lineprof_profile *later, const lineprof_profile *earlier,
                       const int *nodes, lp_arena *scratch);

#endif
