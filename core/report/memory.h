/* Which lines allocate most and keep most alive, and the words for that. */
#ifndef LINEPROF_REPORT_MEMORY_H
#define LINEPROF_REPORT_MEMORY_H

#include "report/report.h"

/* By live bytes or by bytes allocated; an interval's losses come last. */
lp_ranking lp_rank_by_memory(lp_report *report, bool by_live);

/* What the shares of such a ranking are of. In an interval, all that grew. */
int64_t lp_memory_whole(const lp_report *report, bool by_live);

/* A line's place, or its function if it has none. A NULL sink measures. */
int lp_put_memory_place(const lp_report *report, lp_sink *sink, size_t index);

/* Whether the bytes that are too young could rival an answer of this size. */
bool lp_youth_casts_doubt(const lineprof_profile *profile, int64_t answer);

/* If so, adds that to the sentence. */
void lp_put_young_caveat(lp_report *report, int64_t answer);

/* Writes a sentence that names the first line of the ranking. */
void lp_put_memory_answer(lp_report *report, bool by_live);

/* Writes the run's live figures as a phrase, or why there are none. */
void lp_put_live_totals(lp_report *report);

#endif
