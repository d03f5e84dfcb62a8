/* How often to sample. */
#ifndef LINEPROF_TIMING_PACE_H
#define LINEPROF_TIMING_PACE_H

#include "os/clock.h"

#define LP_LONGEST_INTERVAL (10 * LP_MILLISECOND)

typedef struct lp_pace {
  int64_t rate;       /* the user's, or 0 to back off as the run goes on */
  int64_t sampled_ns; /* wall time that was recorded */
  int64_t placing_ns; /* what placing a sample has cost lately */
  int64_t rest_ns;    /* the least time between two looks for a wait */
  bool serves_spans;
  _Atomic int64_t interval;
  _Atomic uint64_t random;
} lp_pace;

void lp_pace_start(lp_pace *pace, int64_t rate);

/* Each sets the interval anew. */
void lp_pace_serve_spans(lp_pace *pace);
void lp_pace_add_time(lp_pace *pace, int64_t time_ns);
void lp_pace_add_cost(lp_pace *pace, int64_t cost_ns);

/* Sets `rest_ns`, from what a look for a wait has cost. */
void lp_pace_add_copying(lp_pace *pace, int64_t cost_ns);

/* Longer or shorter by up to a quarter. It is safe in a signal handler. */
int64_t lp_pace_jitter(lp_pace *pace, int64_t interval);

#endif
