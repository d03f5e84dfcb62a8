#include "record/intervals.h"

#include "base/bounds.h"
#include "record/calibration.h"

#include <errno.h>

/* In events. Long phases let the processor's branch prediction settle. */
enum { TIMED_PHASE = 256, COASTING_PHASE = 4096, MEMORY_IN_RUNS = 64 };

/* A long run has timed enough to coast for longer: an event more for this. */
#define TIME_PER_EXTRA_EVENT (4 * LP_MICROSECOND)
enum { MOST_EXTRA_EVENTS = 7 * COASTING_PHASE };

/* A larger debt would be taken off a later slow run of the line, and hide it.
 */
#define MAX_DEBT (500 * LP_FINE)

static void learn(const lineprof_recorder *recorder, lp_site_record *site,
                  int64_t fine) {
  site->recent_time += fine - site->recent_time / MEMORY_IN_RUNS;
  site->recent_steps += (recorder->steps + 1) * MEMORY_IN_RUNS -
                        site->recent_steps / MEMORY_IN_RUNS;
  site->step_time =
      lp_larger(site->recent_time * MEMORY_IN_RUNS / site->recent_steps,
                recorder->costs[LP_COST_LEAST_STEP]);
  site->steady_runs += site->steady_runs < LP_STEADY_RUNS;
}

static int64_t cost_of_interval(const lineprof_recorder *recorder) {
  return recorder->owed + recorder->steps * recorder->costs[LP_COST_STEP];
}

static int64_t least_time(const lineprof_recorder *recorder) {
  return recorder->steps * recorder->costs[LP_COST_LEAST_STEP];
}

/*
 * Events cost less in code that is easy to predict than in the probes, and what
 * is left of its time can then be next to nothing.
 */
static int64_t least_of(const lineprof_recorder *recorder, int64_t fine) {
  return recorder->counts_steps
             ? least_time(recorder)
             : fine * recorder->costs[LP_COST_LEAST_SHARE] / LP_FINE;
}

static void book_short(lineprof_recorder *recorder, int64_t ticks) {
  lp_site_record *site = recorder->top->site;
  int64_t whole = ticks * recorder->stopwatch.scale;
  int64_t fine = whole - cost_of_interval(recorder);
  if (recorder->counts_steps && site->function->kind == LP_FUNCTION_SCRIPT) {
    learn(recorder, site, fine);
  }
  fine += site->debt;
  int64_t time_ns = lp_larger(fine, least_of(recorder, whole)) / LP_FINE;
  site->debt = lp_larger(fine - time_ns * LP_FINE, -MAX_DEBT);
  lp_interval_book(recorder, time_ns);
}

static void book_long(lineprof_recorder *recorder, int64_t now) {
  int64_t length =
      lp_stopwatch_long_interval(&recorder->stopwatch, recorder->since, now);
  int64_t least = least_time(recorder) / LP_FINE;
  recorder->top->site->steady_runs = 0;
  lp_interval_book(recorder,
                   lp_larger(length - cost_of_interval(recorder) / LP_FINE,
                             least < length ? least : length));
}

__attribute__((noinline)) void
lp_interval_measure(lineprof_recorder *recorder) {
  int64_t now = lp_stopwatch_ticks(&recorder->stopwatch);
  int64_t ticks = now - recorder->since;
  if (LP_UNLIKELY((uint64_t)ticks >= recorder->stopwatch.long_ticks)) {
    book_long(recorder, now);
    now = recorder->stopwatch.injected.read
              ? now
              : lp_stopwatch_ticks(&recorder->stopwatch);
  } else {
    book_short(recorder, ticks);
  }
  recorder->timed_steps += recorder->steps;
  recorder->steps = recorder->owed = 0;
  recorder->since = now;
  if (LP_UNLIKELY(now >= recorder->calibration_due)) {
    lp_calibration_burst(recorder);
    lp_interval_restart(recorder);
  }
}

__attribute__((noinline)) void
lp_interval_next_phase(lineprof_recorder *recorder) {
  bool can_coast = recorder->calibration != NULL && recorder->counts_steps;
  recorder->coasting = can_coast && !recorder->coasting;
  /* An uneven length, so that no loop keeps in step with the phases. */
  int jitter = (int)((uint64_t)recorder->since / 64 % TIMED_PHASE);
  int extra = (int)lp_smaller(recorder->booked_ns / TIME_PER_EXTRA_EVENT,
                              MOST_EXTRA_EVENTS);
  recorder->phase_left =
      recorder->coasting ? COASTING_PHASE + extra + jitter : TIMED_PHASE;
}

static void measure_idle(lineprof_recorder *recorder) {
  int64_t now = lp_stopwatch_ticks(&recorder->stopwatch);
  int64_t time_ns =
      lp_stopwatch_long_interval(&recorder->stopwatch, recorder->since, now);
  if (recorder->absences != NULL) {
    /* The threads that are in a script get that time, each for itself. */
    recorder->overlap_ns -= time_ns;
  } else {
    lp_book_idle(recorder, time_ns);
  }
  lp_spans_sample_idle(recorder, time_ns);
  recorder->steps = recorder->owed = 0;
  recorder->since = now;
}

void lp_interval_close(lineprof_recorder *recorder) {
  if (recorder->paused || recorder->deferred ||
      !lp_recorder_is_timed(recorder)) {
    return;
  }
  if (recorder->timed && recorder->idle) {
    measure_idle(recorder);
  } else if (recorder->timed) {
    /* Probes are guest code, which cannot run everywhere that this can. */
    int64_t due = recorder->calibration_due;
    recorder->calibration_due = INT64_MAX;
    lp_interval_measure(recorder);
    recorder->calibration_due = due;
  } else {
    lp_interval_estimate(recorder);
    lp_interval_start_timing(recorder);
  }
}

void lp_interval_restart(lineprof_recorder *recorder) {
  recorder->since = lp_stopwatch_restart(&recorder->stopwatch);
  recorder->steps = recorder->owed = 0;
  recorder->timed = true;
}

void lineprof_calibrate(lineprof_recorder *recorder, lineprof_probe_runner *run,
                        void *context) {
  int saved_errno = errno;
  lp_interval_close(recorder);
  lp_calibration_use(recorder, run, context);
  lp_interval_restart(recorder);
  errno = saved_errno;
}
