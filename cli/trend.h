/* How hot each line and function is now, from the growth of a profile. */
#ifndef LINEPROF_CLI_TREND_H
#define LINEPROF_CLI_TREND_H

#include "report/report.h"

typedef struct lp_heat {
  uint64_t key; /* the same in each snapshot */
  size_t index; /* among the totals' lines, or the profile's functions */
  int64_t all_ns;
  int64_t recent_ns; /* each snapshot counts twice as much as the one before */
} lp_heat;

typedef struct lp_heats {
  lp_heat *items; /* the hottest first */
  size_t count;
} lp_heats;

/* It starts zeroed. */
typedef struct lp_trend {
  lp_heats lines;
  lp_heats functions;
  lp_heat whole;
} lp_trend;

/*
 * Takes in the next snapshot. One that is shorter than the last begins a new
 * run. Returns false when out of memory.
 */
bool lp_trend_update(lp_trend *trend, lp_report *report);
void lp_trend_free(lp_trend *trend);

#endif
