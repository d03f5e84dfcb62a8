#include "record/calibration.h"

#include "options/options.h"
#include "record/bare_probes.h"
#include "record/stacks.h"

#include <errno.h>
#include <stdlib.h>

/* Costs are medians of this many bursts, since any one can be interrupted. */
enum { BURSTS = 5, WARM_UP_ROUNDS = 16, ROUNDS = 96 };

/* The program runs this many times as long as a burst before the next. */
enum { REST = 80 };

/* A trivial call's own time is split like this between callee and caller. */
#define CALLEE_SHARE 0.4

/* The cheapest instructions take about this share of the probe's average. */
#define LEAST_STEP_SHARE 0.4

/* Anything lower is a disturbed measurement. */
#define LEAST_EASE 0.4

typedef struct lp_calibration {
  lineprof_probe_runner *run;
  void *context;
  lineprof_recorder *target;
  int64_t history[LP_COST_COUNT][BURSTS];
  unsigned bursts;
} lp_calibration;

/* Figures per round of a probe, in nanoseconds and counts. */
typedef struct measurement {
  double plain;
  double hooked;
  double in_callee;
  double lines;
  double steps;
  double detours;
} measurement;

static double time_plain(const lp_calibration *calibration,
                         lineprof_probe probe, int rounds) {
  const lp_stopwatch *watch = &calibration->target->stopwatch;
  int64_t start = lp_stopwatch_ticks(watch);
  calibration->run(calibration->context, probe, rounds, NULL);
  return (double)((lp_stopwatch_ticks(watch) - start) * watch->scale) / LP_FINE;
}

/* The target's running totals, of which two readings give a measurement. */
static measurement read_target(const lineprof_recorder *target) {
  measurement totals = {.steps = (double)target->timed_steps,
                        .detours = (double)target->timed_detours};
  const lineprof_function *outside = target->rows[LINEPROF_ROW_OUTSIDE];
  for (const lp_edge_record *edge = target->edges; edge; edge = edge->hh.next) {
    if (edge->key.callee != outside) {
      totals.hooked += (double)edge->self_ns;
    }
    if (edge->key.site->function != outside) {
      totals.in_callee += (double)edge->self_ns;
    }
  }
  for (const lineprof_function *function = target->functions; function != NULL;
       function = function->hh.next) {
    for (size_t index = 0; index < function->site_count; index++) {
      totals.lines += (double)function->sites[index].hits;
    }
  }
  return totals;
}

static measurement measure(const lp_calibration *calibration,
                           lineprof_probe probe) {
  lineprof_recorder *target = calibration->target;
  time_plain(calibration, probe, WARM_UP_ROUNDS);
  double fixed = time_plain(calibration, probe, 0);
  double plain = time_plain(calibration, probe, ROUNDS) - fixed;
  calibration->run(calibration->context, probe, WARM_UP_ROUNDS, target);
  measurement before = read_target(target);
  calibration->run(calibration->context, probe, ROUNDS, target);
  measurement after = read_target(target);
  return (measurement){plain / ROUNDS,
                       (after.hooked - before.hooked) / ROUNDS,
                       (after.in_callee - before.in_callee) / ROUNDS,
                       (after.lines - before.lines) / ROUNDS,
                       (after.steps - before.steps) / ROUNDS,
                       (after.detours - before.detours) / ROUNDS};
}

static int64_t to_cost(double time_ns) {
  return time_ns > 0 && time_ns < LP_SECOND ? (int64_t)(time_ns * LP_FINE) : 0;
}

static int compare_costs(const void *left, const void *right) {
  int64_t first = *(const int64_t *)left;
  int64_t second = *(const int64_t *)right;
  return (first > second) - (first < second);
}

static int64_t remember(lp_calibration *calibration, lp_cost cost,
                        int64_t value) {
  int64_t sorted[BURSTS];
  size_t count =
      calibration->bursts < BURSTS ? calibration->bursts + 1 : BURSTS;
  calibration->history[cost][calibration->bursts % BURSTS] = value;
  memcpy(sorted, calibration->history[cost], sizeof sorted);
  qsort(sorted, count, sizeof *sorted, compare_costs);
  return sorted[count / 2];
}

static double measure_detour(const lp_calibration *calibration,
                             measurement lines) {
  if (lines.detours <= 0) {
    return 0;
  }
  measurement far = measure(calibration, LINEPROF_PROBE_DETOURS);
  bool differs = far.detours > lines.detours && far.hooked > lines.hooked;
  return differs ? (far.hooked - lines.hooked) / (far.detours - lines.detours)
                 : 0;
}

/* Two probes with different mixes of lines and steps give both costs. */
static void measure_lines(lp_calibration *calibration, int64_t *costs) {
  measurement lines = measure(calibration, LINEPROF_PROBE_LINES);
  costs[LP_COST_DETOUR] = to_cost(measure_detour(calibration, lines));
  /* The median, since this small difference is the noisiest of all. */
  int64_t detour = remember(calibration, LP_COST_DETOUR, costs[LP_COST_DETOUR]);
  calibration->target->costs[LP_COST_DETOUR] = detour;
  double extra =
      lines.hooked - lines.plain - lines.detours * (double)detour / LP_FINE;
  double step = 0;
  if (lines.steps > 0) {
    measurement steps = measure(calibration, LINEPROF_PROBE_STEPS);
    step = ((steps.hooked - steps.plain) * lines.lines - extra * steps.lines) /
           (steps.steps * lines.lines - lines.steps * steps.lines);
    costs[LP_COST_LEAST_STEP] =
        to_cost(LEAST_STEP_SHARE * lines.plain / lines.steps);
  }
  costs[LP_COST_STEP] = to_cost(step);
  costs[LP_COST_LINE] = to_cost((extra - step * lines.steps) / lines.lines);
}

/* The share of those costs that a tight loop pays, being easy to predict. */
static double measure_ease(const lp_calibration *calibration, int64_t *costs) {
  measurement loop = measure(calibration, LINEPROF_PROBE_LOOP);
  costs[LP_COST_LEAST_SHARE] =
      loop.hooked > loop.plain ? to_cost(loop.plain / loop.hooked) : 0;
  double expected = (loop.lines * (double)costs[LP_COST_LINE] +
                     loop.steps * (double)costs[LP_COST_STEP]) /
                    LP_FINE;
  double ease = expected > 0 ? (loop.hooked - loop.plain) / expected : 1;
  return ease < LEAST_EASE ? LEAST_EASE : ease > 1 ? 1 : ease;
}

/* The target already takes lines and steps out, so what is left is calls. */
static void measure_calls(const lp_calibration *calibration,
                          lineprof_probe probe, double ease, int64_t *call_cost,
                          int64_t *return_cost) {
  measurement calls = measure(calibration, probe);
  double inside = calls.in_callee - CALLEE_SHARE * calls.plain;
  inside = inside > 0 ? inside : 0;
  *return_cost = to_cost(inside / ease);
  *call_cost = to_cost((calls.hooked - calls.plain - inside) / ease);
}

static void run_burst(lineprof_recorder *recorder) {
  lp_calibration *calibration = recorder->calibration;
  int64_t *target_costs = calibration->target->costs;
  int64_t costs[LP_COST_COUNT] = {0};
  int64_t start = lp_stopwatch_ticks(&recorder->stopwatch);
  int64_t longest = 50 * LP_MILLISECOND * LP_FINE / recorder->stopwatch.scale;
  if (!calibration->run(calibration->context, LINEPROF_PROBE_LOOP, 0, NULL)) {
    recorder->calibration_due = start + longest;
    return;
  }
  memset(target_costs, 0, sizeof costs);
  measure_lines(calibration, costs);
  double ease = measure_ease(calibration, costs);
  target_costs[LP_COST_LINE] = (int64_t)(ease * (double)costs[LP_COST_LINE]);
  target_costs[LP_COST_STEP] = (int64_t)(ease * (double)costs[LP_COST_STEP]);
  measure_calls(calibration, LINEPROF_PROBE_CALLS, ease, &costs[LP_COST_CALL],
                &costs[LP_COST_RETURN]);
  measure_calls(calibration, LINEPROF_PROBE_NATIVE_CALLS, ease,
                &costs[LP_COST_NATIVE_CALL], &costs[LP_COST_NATIVE_RETURN]);
  for (lp_cost cost = 0; cost < LP_COST_COUNT; cost++) {
    recorder->costs[cost] = remember(calibration, cost, costs[cost]);
  }
  calibration->bursts++;
  recorder->counts_steps = calibration->target->counts_steps =
      calibration->target->timed_steps > 0;
  int64_t now = lp_stopwatch_ticks(&recorder->stopwatch);
  int64_t rest = (now - start) * REST;
  recorder->calibration_due = now + (rest < longest ? rest : longest);
}

static lineprof_recorder *new_target(lineprof_recorder *recorder) {
  lineprof_options *options = lineprof_options_new(&recorder->arena.allocator);
  lineprof_engine engine = {0};
  lineprof_recorder *target = NULL;
  if (options != NULL) {
    options->clock = recorder->stopwatch.injected;
    target = lineprof_recorder_new(&engine, options, NULL);
  }
  if (target != NULL) {
    target->calibration_due = INT64_MAX;
  }
  lineprof_options_free(options);
  return target;
}

void lp_calibration_use(lineprof_recorder *recorder, lineprof_probe_runner *run,
                        void *context) {
  const lp_calibration *current = recorder->calibration;
  if (current != NULL && current->run == run && current->context == context) {
    run_burst(recorder);
    return;
  }
  lp_calibration_free(recorder);
  lp_calibration *calibration =
      lp_recorder_allocate(recorder, 1, sizeof *calibration);
  if (calibration == NULL || !(calibration->target = new_target(recorder))) {
    recorder->losses |= LP_LOSS_MEMORY;
    return;
  }
  calibration->run = run;
  calibration->context = context;
  recorder->calibration = calibration;
  for (int burst = 0; burst < BURSTS; burst++) {
    run_burst(recorder);
  }
  recorder->losses |= calibration->target->losses;
}

void lp_calibration_start(lineprof_recorder *recorder) {
  bool wanted = lp_recorder_is_timed(recorder) &&
                recorder->stopwatch.injected.read == NULL;
  recorder->calibration_due = wanted ? INT64_MIN : INT64_MAX;
}

void lp_calibration_burst(lineprof_recorder *recorder) {
  int saved_errno = errno;
  if (recorder->calibration == NULL) {
    lp_calibration_use(recorder, lp_run_bare_probe, NULL);
  } else {
    run_burst(recorder);
  }
  errno = saved_errno;
}

const char *lp_calibration_caveat(const lineprof_recorder *recorder) {
  const lp_calibration *calibration = recorder->calibration;
  if (calibration != NULL && calibration->bursts == 0) {
    return "The cost of reporting each line and call could not be measured, so "
           "it is still in the times. Short lines look several times slower "
           "than they are.";
  }
  if (calibration != NULL && calibration->run == lp_run_bare_probe) {
    return "The profiler's own cost is taken out of the times, but not what "
           "the interpreter spends to report each line and call. Short lines "
           "can look slower than they are.";
  }
  return NULL;
}

void lp_calibration_free(lineprof_recorder *recorder) {
  if (recorder->calibration != NULL) {
    lineprof_recorder_free(recorder->calibration->target);
    recorder->calibration = NULL;
  }
  recorder->calibration_due = INT64_MAX;
}
