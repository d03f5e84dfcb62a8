/* What changed in memory between two profiles. It never decides a gate. */
#ifndef LINEPROF_COMPARE_MEMORY_CHANGES_H
#define LINEPROF_COMPARE_MEMORY_CHANGES_H

#include "compare/match.h"

/* Whether they are two snapshots of one recording, both with live bytes. */
bool lp_follows_a_heap(const lp_match *match);

/* For such a pair: a line that names what grew most. */
void lp_put_growth_answer(const lp_match *match);

/* Each writes what both profiles have, which may be nothing. */
void lp_put_whole_memory(const lp_match *match);
void lp_put_memory_changes(const lp_match *match);

/* Says why live bytes are left out, if either profile was to have them. */
void lp_warn_of_live(const lp_match *match);

#endif
