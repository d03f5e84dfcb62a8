/* The profile of the stretch between two snapshots of one recording. */
#ifndef LINEPROF_PROFILE_SUBTRACT_H
#define LINEPROF_PROFILE_SUBTRACT_H

#include "profile/profile.h"

/*
 * Takes `earlier` off `later`, in place; NULL stands for the recording's start.
 * No index of `later` changes. The caller has checked that they belong
 * together. It fails only when out of memory, and `later` is then of no use.
 */
bool lp_profile_subtract(lineprof_profile *later,
                         const lineprof_profile *earlier,
                         lineprof_error *error);

/* Whether both are snapshots of one recording, in either order. */
bool lp_share_recording(const lineprof_profile *first,
                        const lineprof_profile *second);

#endif
