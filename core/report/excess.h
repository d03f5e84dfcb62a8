/*
 * Explains a slow span by its excess: each line's time in it, less that line's
 * time in a typical span. A typical span lasts the median, and divides its time
 * as do those that are no longer than the median's band.
 */
#ifndef LINEPROF_REPORT_EXCESS_H
#define LINEPROF_REPORT_EXCESS_H

#include "report/report.h"

/* A line has the time of the native functions and the collection under it. */
typedef struct lp_excess {
  const lp_line_total *line; /* NULL for time that no sample placed */
  int64_t time_ns;
  int64_t excess_ns;
  int node; /* the stack with the most excess, or LP_NONE */
  bool suspended;
} lp_excess;

typedef enum lp_time_kind {
  LP_TIME_RUNNING,
  LP_TIME_COLLECTING,
  LP_TIME_SUSPENDED,
  LP_TIME_UNSAMPLED,
  LP_TIME_OVERHEAD,
  LP_TIME_KINDS
} lp_time_kind;

/* Each as it follows a duration in a sentence. */
extern const char *const lp_time_kinds[LP_TIME_KINDS];

typedef struct lp_explanation {
  const lp_series *series;
  const lp_span *span;
  int64_t typical_ns;
  const lp_span *held_up; /* one that waited meanwhile, by lp_find_worst_span */

  int64_t split_ns[LP_TIME_KINDS]; /* these add up to its duration */
  lp_excess *lines; /* all that it spent time on, the most excess first */
  size_t line_count;
} lp_explanation;

/* For a view that shows nothing else. */
bool lp_require_spans(const lineprof_profile *profile, lineprof_error *error);

lp_explanation lp_explain(lp_report *report, const lp_series *series,
                          const lp_span *span);

/* The series that have spans, by their longest. */
const lp_series **lp_rank_series(lp_report *report, size_t *count);

/* The nearest script frame under a node's own line, or LP_NONE. */
int lp_calling_node(const lp_report *report, int node);

const lp_line_total *lp_line_of_node(const lp_report *report, int node);

#endif
