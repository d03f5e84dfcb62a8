/* Which source, line and function of the old profile is which of the new. */
#ifndef LINEPROF_COMPARE_MATCH_H
#define LINEPROF_COMPARE_MATCH_H

#include "compare/align.h"
#include "report/report.h"

typedef struct lp_match {
  lp_report *reports[LP_SIDES];
  lp_arena *arena;
  lp_text_lines *texts[LP_SIDES]; /* for each source */
  lp_pairing sources;
  lp_pairing lines; /* of the totals */
  lp_pairing functions;
  int **new_lines; /* by old source and line; NULL where there is no text */
  bool lacks_text; /* some lines could only be paired by their numbers */
} lp_match;

/* Fills in all that follows `arena`. Returns false when out of memory. */
bool lp_match_profiles(lp_match *match);

/* One step of that, which needs the texts. */
bool lp_match_sources(lp_match *match);

#endif
