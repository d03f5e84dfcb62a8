/*
 * Turns the intervals between events into self time.
 *
 * What the events cost comes off each interval. If the interval is shorter than
 * that, the rest is the line's debt, and comes off its later intervals. So
 * nothing is negative, and a coarse clock still averages out.
 *
 * Reading the clock costs about as much as the rest of an event. So a recorder
 * that is told of instructions and allocations alternates between timing every
 * interval and coasting. While it coasts, a line that has run many times
 * without allocating, and never for long, is booked at its recent average.
 * Native functions and all other lines are always timed.
 */
#ifndef LINEPROF_RECORD_INTERVALS_H
#define LINEPROF_RECORD_INTERVALS_H

#include "record/coroutines.h"
#include "record/stacks.h"

enum { LP_STEADY_RUNS = 48 };

/* Ends an interval that was timed, and starts the next at the same reading. */
void lp_interval_measure(lineprof_recorder *recorder);

void lp_interval_next_phase(lineprof_recorder *recorder);

/* Ends the interval outside the flow of events, and starts one that is timed.
 */
void lp_interval_close(lineprof_recorder *recorder);

/* Starts the interval again: the time since it began is overhead. */
void lp_interval_restart(lineprof_recorder *recorder);

static inline void lp_interval_book(lineprof_recorder *recorder,
                                    int64_t time_ns) {
  lp_book(recorder, time_ns);
  if (LP_UNLIKELY(recorder->booked_ns >= recorder->spans.due_ns)) {
    lp_spans_sample_events(recorder);
  }
}

static inline void lp_interval_estimate(lineprof_recorder *recorder) {
  int64_t fine = recorder->top->site->step_time * (recorder->steps + 1) +
                 recorder->fraction;
  recorder->fraction = fine & (LP_FINE - 1);
  recorder->steps = 0;
  lp_interval_book(recorder, (int64_t)((uint64_t)fine / LP_FINE));
}

static inline void lp_interval_start_timing(lineprof_recorder *recorder) {
  recorder->since = lp_stopwatch_ticks(&recorder->stopwatch);
  recorder->owed = 0;
  recorder->timed = true;
}

/* Ends the interval at an event, after which `next` runs. */
static inline void lp_interval_end(lineprof_recorder *recorder, lp_cost cost,
                                   const lp_site_record *next) {
  if (LP_UNLIKELY(recorder->paused)) {
    return;
  }
  if (LP_UNLIKELY(--recorder->phase_left < 0)) {
    lp_interval_next_phase(recorder);
  }
  bool coast = recorder->coasting && next->steady_runs >= LP_STEADY_RUNS;
  if (recorder->timed) {
    recorder->owed += recorder->costs[cost];
    lp_interval_measure(recorder);
  } else {
    lp_interval_estimate(recorder);
  }
  recorder->timed = !coast;
}

/*
 * Starts the next interval once the event's own work is done. In a large
 * program that work misses the caches far more than it does in any probe.
 */
static inline void lp_interval_begin(lineprof_recorder *recorder) {
  if (recorder->timed && recorder->counts_steps) {
    lp_interval_start_timing(recorder);
  }
}

#endif
