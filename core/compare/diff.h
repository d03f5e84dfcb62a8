/* Says whether a change helped, and where. */
#ifndef LINEPROF_COMPARE_DIFF_H
#define LINEPROF_COMPARE_DIFF_H

#include "compare/pairing.h"

/* A limit is a whole number of these, so that the gate's edge is exact. */
enum { LP_STEPS_PER_PERCENT = 1000000 };

typedef struct lp_diff {
  const lineprof_profile *profiles[LP_SIDES];
  const char *names[LP_SIDES];
  const lineprof_view *view;
  bool gated;
  int64_t limit; /* by which work may grow under the gate */
} lp_diff;

/*
 * Writes the comparison. `flagged` becomes whether the gate failed or, without
 * one, whether any count differs. Nothing is written if the two profiles cannot
 * be compared, or cannot be trusted for the gate.
 */
bool lp_write_diff(const lp_diff *diff, FILE *out, bool *flagged,
                   lineprof_error *error);

#endif
