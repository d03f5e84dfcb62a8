/* Loads the stretch between two saved snapshots of one recording. */
#ifndef LINEPROF_COMPARE_SINCE_H
#define LINEPROF_COMPARE_SINCE_H

#include "profile/profile.h"

/* Takes the file `since` off the one operand. Without it, it adds them all. */
lineprof_profile *lp_load_since(const char *since, char *const *paths,
                                size_t count, lineprof_error *error);

#endif
