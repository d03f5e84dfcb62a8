#include "compare/changes.h"

#include "compare/runtimes.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const lp_metric_names[LP_METRIC_LIMIT] = {"instructions", "hits",
                                                      "calls", "time"};

/* A diff has thousands of rows, so two standard errors would let many by. */
static const double standard_errors = 3;

/* How far the same work's time moves with the machine's speed alone. */
static const double sampled_drift = 0.15;

/* Times read at each event also carry the error of the hook's calibration. */
static const double timed_drift = 0.3;

/* With no samples to go by: what one interruption can add to any row. */
static const double timed_floor_ns = 1e6;

/*
 * Where an engine cannot see the collector, its pauses land on whichever line
 * allocates next, and any edit moves them. This is a share of the run.
 */
static const double hidden_pause_share = 0.03;

static double larger(const int64_t values[LP_SIDES]) {
  return fmax((double)values[LP_OLD], (double)values[LP_NEW]);
}

/* ---- Noise ------------------------------------------------------------- */

static double sampling_error(const lp_changes *changes,
                             const int64_t times[LP_SIDES]) {
  double variance = 0;
  for (int side = 0; side < LP_SIDES; side++) {
    double sample_ns = (double)changes->match.reports[side]->profile->sample_ns;
    if (sample_ns == 0) {
      return INFINITY; /* the run ended before its first sample */
    }
    /* A row that got no sample may still have deserved one. */
    variance += fmax((double)times[side], sample_ns) * sample_ns;
  }
  return sqrt(variance);
}

static bool is_noise(const lp_changes *changes, const lp_change *change) {
  const int64_t *times = change->values[LP_METRIC_TIME];
  const lp_report *report = changes->match.reports[LP_NEW];
  double margin = lp_measured(report, LINEPROF_MEASURES_SAMPLES)
                      ? hypot(standard_errors * sampling_error(changes, times),
                              sampled_drift * larger(times))
                      : hypot(timed_floor_ns, timed_drift * larger(times));
  if (!lp_measured(report, LINEPROF_MEASURES_COLLECTOR)) {
    double run_ns = larger(changes->whole.values[LP_METRIC_TIME]);
    margin = hypot(margin, hidden_pause_share * run_ns);
  }
  return fabs((double)lp_growth(change, LP_METRIC_TIME)) <= margin;
}

/* ---- Each profile's figures -------------------------------------------- */

typedef struct figures {
  int64_t values[LP_METRIC_LIMIT];
  bool unknown[LP_METRIC_LIMIT];
} figures;

/* Indexed like the totals' arrays. */
typedef struct side_figures {
  figures *lines;
  figures *functions;
} side_figures;

static void count_instructions(const lp_report *report, size_t index,
                               const side_figures *side) {
  const lp_function *function = &report->profile->functions[index];
  lp_line_total *const *lines = report->totals.functions[index].lines;
  for (size_t at = 0; at < function->instruction_count; at++) {
    const lp_instruction *instruction = &function->instructions[at];
    const lp_site *site = lp_find_site(function, instruction->line);
    const lp_line_total *line = lines[site ? site - function->sites : 0];
    if (line->line > 0) {
      side->lines[line - report->totals.lines].values[LP_METRIC_INSTRUCTIONS] +=
          instruction->count;
    }
    side->functions[index].values[LP_METRIC_INSTRUCTIONS] += instruction->count;
  }
}

static figures line_figures(const lp_figures *line) {
  return (figures){
      .values =
          {[LP_METRIC_HITS] = line->hits, [LP_METRIC_TIME] = line->own_ns},
      .unknown = {[LP_METRIC_HITS] = lp_lacks_hits(line)}};
}

static figures function_figures(const lp_report *report, int function) {
  const lp_function_total *total = &report->totals.functions[function];
  lp_calls calls = lp_true_calls(report, function, total->calls);
  return (figures){
      .values = {[LP_METRIC_HITS] = total->figures.hits,
                 [LP_METRIC_CALLS] = calls.all,
                 [LP_METRIC_TIME] = total->figures.self_ns},
      .unknown = {[LP_METRIC_HITS] = lp_lacks_hits(&total->figures),
                  [LP_METRIC_CALLS] = lp_lacks_calls(total)}};
}

static bool gather(lp_report *report, side_figures *side) {
  const lp_totals *totals = &report->totals;
  size_t function_count = report->profile->function_count;
  side->lines = lp_report_array(report, totals->line_count, sizeof(figures));
  side->functions = lp_report_array(report, function_count, sizeof(figures));
  if (side->lines == NULL || side->functions == NULL) {
    return false;
  }
  for (size_t index = 0; index < totals->line_count; index++) {
    const lp_line_total *line = &totals->lines[index];
    /* Line 0 is no line: its figures show in the row of its function. */
    if (line->line > 0) {
      side->lines[index] = line_figures(&line->figures);
    }
  }
  for (size_t index = 0; index < function_count; index++) {
    side->functions[index] = function_figures(report, (int)index);
    count_instructions(report, index, side);
  }
  return true;
}

/* ---- Rows -------------------------------------------------------------- */

static lp_change make_change(const lp_changes *changes,
                             figures *const rows[LP_SIDES], int old_item,
                             int new_item) {
  static const figures none;
  const figures *old = old_item == LP_NONE ? &none : &rows[LP_OLD][old_item];
  const figures *new = new_item == LP_NONE ? &none : &rows[LP_NEW][new_item];
  lp_change change = {.items = {old_item, new_item}};
  for (int metric = 0; metric < LP_METRIC_LIMIT; metric++) {
    change.unknown[metric] = old->unknown[metric] || new->unknown[metric];
    if (changes->compares[metric] && !change.unknown[metric]) {
      change.values[metric][LP_OLD] = old->values[metric];
      change.values[metric][LP_NEW] = new->values[metric];
    }
  }
  return change;
}

/* Lists a change for each pair of items, and for each item with no partner. */
static bool list_changes(lp_changes *changes, lp_change_list *list,
                         const lp_pairing *pairing,
                         figures *const rows[LP_SIDES]) {
  size_t room =
      (size_t)pairing->counts[LP_OLD] + (size_t)pairing->counts[LP_NEW];
  list->items = lp_arena_array(changes->match.arena, room, sizeof(lp_change));
  if (list->items == NULL) {
    return false;
  }
  for (int item = 0; item < pairing->counts[LP_OLD]; item++) {
    list->items[list->count++] =
        make_change(changes, rows, item, pairing->partners[LP_OLD][item]);
  }
  for (int item = 0; item < pairing->counts[LP_NEW]; item++) {
    if (lp_is_single(pairing, LP_NEW, item)) {
      list->items[list->count++] = make_change(changes, rows, LP_NONE, item);
    }
  }
  return true;
}

static void add_to_whole(lp_change *whole, const lp_change *part) {
  for (int metric = 0; metric < LP_METRIC_LIMIT; metric++) {
    whole->values[metric][LP_OLD] += part->values[metric][LP_OLD];
    whole->values[metric][LP_NEW] += part->values[metric][LP_NEW];
  }
}

/* Returns whether the row has anything to show. */
static bool judge(lp_changes *changes, lp_change *change) {
  change->noisy = is_noise(changes, change);
  for (lp_metric metric = 0; metric < LP_METRIC_LIMIT; metric++) {
    int64_t growth = lp_growth(change, metric);
    if (growth != 0 && (metric != LP_METRIC_TIME || !change->noisy)) {
      double share =
          fabs((double)growth) / larger(changes->whole.values[metric]);
      change->size = fmax(change->size, share);
      changes->counts_differ |= metric != LP_METRIC_TIME;
    }
  }
  /* Without counts, a doubtful change in time is the best that there is. */
  return change->size > 0 ||
         (changes->work == LP_METRIC_TIME && lp_growth(change, changes->work));
}

static int compare_changes(const void *left_change, const void *right_change) {
  const lp_change *left = left_change;
  const lp_change *right = right_change;
  int order = (right->size > left->size) - (right->size < left->size);
  order = order ? order
                : lp_compare(llabs(lp_growth(right, LP_METRIC_TIME)),
                             llabs(lp_growth(left, LP_METRIC_TIME)));
  order = order ? order : lp_compare(left->items[LP_NEW], right->items[LP_NEW]);
  return order ? order : lp_compare(left->items[LP_OLD], right->items[LP_OLD]);
}

/* Keeps the changes that have something to show, the biggest first. */
static void rank_changes(lp_changes *changes, lp_change_list *list) {
  size_t kept = 0;
  for (size_t index = 0; index < list->count; index++) {
    if (judge(changes, &list->items[index])) {
      list->items[kept++] = list->items[index];
    }
  }
  list->count = kept;
  qsort(list->items, list->count, sizeof(lp_change), compare_changes);
}

static void choose_metrics(lp_changes *changes, const lineprof_profile *old,
                           const lineprof_profile *new) {
  unsigned both = old->measures & new->measures;
  bool *compares = changes->compares;
  compares[LP_METRIC_INSTRUCTIONS] = (both & LINEPROF_MEASURES_INSTRUCTIONS) &&
                                     lp_share_instructions(old, new);
  compares[LP_METRIC_HITS] = both & LINEPROF_MEASURES_COUNTS;
  compares[LP_METRIC_CALLS] = both & LINEPROF_MEASURES_COUNTS;
  compares[LP_METRIC_TIME] = strcmp(old->clock, new->clock) == 0 &&
                             strcmp(old->engine, new->engine) == 0;
  changes->work = compares[LP_METRIC_INSTRUCTIONS] ? LP_METRIC_INSTRUCTIONS
                  : compares[LP_METRIC_HITS]       ? LP_METRIC_HITS
                                                   : LP_METRIC_TIME;
}

bool lp_find_changes(lp_changes *changes, lp_report *old_report,
                     lp_report *new_report) {
  *changes = (lp_changes){.match = {.reports = {old_report, new_report},
                                    .arena = &new_report->arena}};
  lp_match *match = &changes->match;
  side_figures sides[LP_SIDES];
  if (!gather(old_report, &sides[LP_OLD]) ||
      !gather(new_report, &sides[LP_NEW]) || !lp_match_profiles(match)) {
    return false;
  }
  choose_metrics(changes, old_report->profile, new_report->profile);
  figures *const lines[] = {sides[LP_OLD].lines, sides[LP_NEW].lines};
  figures *const functions[] = {sides[LP_OLD].functions,
                                sides[LP_NEW].functions};
  if (!list_changes(changes, &changes->lines, &match->lines, lines) ||
      !list_changes(changes, &changes->functions, &match->functions,
                    functions)) {
    return false;
  }
  for (size_t index = 0; index < changes->functions.count; index++) {
    add_to_whole(&changes->whole, &changes->functions.items[index]);
  }
  judge(changes, &changes->whole);
  rank_changes(changes, &changes->lines);
  rank_changes(changes, &changes->functions);
  return true;
}
