/* What profiles of different runtimes still have in common. */
#ifndef LINEPROF_COMPARE_RUNTIMES_H
#define LINEPROF_COMPARE_RUNTIMES_H

#include "profile/profile.h"

/* Only then can the same text be taken for the same program. */
bool lp_share_language(const lineprof_profile *one,
                       const lineprof_profile *other);

/*
 * Whether an instruction is the same amount of work in both. It is taken to be
 * where the runtimes' names differ only after their second dot, as 1.2.3 and
 * 1.2.4 do.
 */
bool lp_share_instructions(const lineprof_profile *first,
                           const lineprof_profile *second);

/* Returns a list with each runtime of two lists once, or NULL. */
const char *lp_join_runtimes(const char *list, const char *others,
                             lp_arena *arena);

#endif
