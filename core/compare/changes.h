/* What changed between two profiles, in all and for each line and function. */
#ifndef LINEPROF_COMPARE_CHANGES_H
#define LINEPROF_COMPARE_CHANGES_H

#include "compare/match.h"

/* All but the last are counts. A line's time is its own, a function's self. */
typedef enum lp_metric {
  LP_METRIC_INSTRUCTIONS,
  LP_METRIC_HITS,
  LP_METRIC_CALLS,
  LP_METRIC_TIME,
  LP_METRIC_LIMIT
} lp_metric;

extern const char *const lp_metric_names[LP_METRIC_LIMIT];

typedef struct lp_change {
  int items[LP_SIDES]; /* LP_NONE on a side that does not have it */
  int64_t values[LP_METRIC_LIMIT][LP_SIDES]; /* zero unless compared */
  bool unknown[LP_METRIC_LIMIT]; /* on one side, and so not compared here */
  bool noisy;  /* chance or the machine could explain the change in time */
  double size; /* its largest change that is not noise, as a share of a run */
} lp_change;

typedef struct lp_change_list {
  lp_change *items; /* the biggest first */
  size_t count;
} lp_change_list;

typedef struct lp_changes {
  lp_match match;
  bool compares[LP_METRIC_LIMIT]; /* both profiles measured it, and alike */
  lp_metric work; /* the finest count that is compared, or else the time */
  lp_change whole;
  lp_change_list lines;
  lp_change_list functions;
  bool counts_differ; /* anywhere, even if the sums are equal */
} lp_changes;

/* The results last as long as the new report. False means out of memory. */
bool lp_find_changes(lp_changes *changes, lp_report *old_report,
                     lp_report *new_report);

static inline int64_t lp_growth(const lp_change *change, lp_metric metric) {
  return change->values[metric][LP_NEW] - change->values[metric][LP_OLD];
}

#endif
