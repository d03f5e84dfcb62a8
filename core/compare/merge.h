/* Adds profiles up one at a time, in memory that follows the code. */
#ifndef LINEPROF_COMPARE_MERGE_H
#define LINEPROF_COMPARE_MERGE_H

#include "profile/profile.h"

typedef struct lp_merger lp_merger;

/*
 * The call tree stops growing at `max_nodes`, or at the size of the largest
 * tree that was added if that is more. Returns NULL when out of memory.
 */
lp_merger *lp_merger_new(size_t max_nodes);

/*
 * Adds a valid profile, and keeps nothing that points into it. `name` is for
 * messages. After a failure the merger can only be freed.
 */
bool lp_merger_add(lp_merger *merger, const lineprof_profile *profile,
                   const char *name, lineprof_error *error);

/* Hands over the sum of one or more profiles. The merger can then be freed. */
lineprof_profile *lp_merger_finish(lp_merger *merger, lineprof_error *error);

void lp_merger_free(lp_merger *merger);

/* Loads a file as the command line names it: "-" is standard input. */
lineprof_profile *lp_load_operand(const char *path, lineprof_error *error);

/* Loads one or more operands, and returns their sum. */
lineprof_profile *lp_load_sum(char *const *paths, size_t count,
                              lineprof_error *error);

#endif
