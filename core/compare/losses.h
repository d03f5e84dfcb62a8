/* What an incomplete profile lost. Only its notes say. */
#ifndef LINEPROF_COMPARE_LOSSES_H
#define LINEPROF_COMPARE_LOSSES_H

#include "profile/profile.h"

/* The recorder's name for the row that takes paths past the limit. */
#define LP_OTHER_PATHS "(overflow: other call paths)"

/*
 * Returns why some of a profile's counts may be missing, or NULL if none can
 * be. A call tree that was cut short loses no count.
 */
const char *lp_why_counts_are_missing(const lineprof_profile *profile);

#endif
