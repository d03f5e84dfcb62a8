#include "compare/diff.h"

#include "compare/change_tables.h"
#include "compare/compiled.h"
#include "compare/losses.h"
#include "compare/memory_changes.h"
#include "compare/runtimes.h"
#include "compare/span_changes.h"
#include "profile/subtract.h"
#include "report/advice.h"
#include "report/meanings.h"
#include "report/table.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_WIDTH = 200, NOTE_WIDTH = 1000 };

/* Counts that depend on a hash seed or an address move by less than this. */
enum { NEGLIGIBLE_ONE_IN = 10000 };

/* As a share of the longer run: what the margin of noise leaves to chance. */
static const double usual_waiting = 0.15;

typedef struct job {
  const lp_diff *diff;
  FILE *out;
  lineprof_error *error;
  lp_report *old_report;
  bool written;
  bool flagged;
} job;

/* ---- What can be compared ---------------------------------------------- */

static bool both_count(const lp_diff *diff) {
  return diff->profiles[LP_OLD]->measures & diff->profiles[LP_NEW]->measures &
         (LINEPROF_MEASURES_COUNTS | LINEPROF_MEASURES_INSTRUCTIONS);
}

static bool check_comparable(const lp_changes *changes, const lp_diff *diff,
                             lineprof_error *error) {
  const lineprof_profile *old = diff->profiles[LP_OLD];
  const lineprof_profile *new = diff->profiles[LP_NEW];
  return changes->compares[changes->work] ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "cannot compare '%.300s' (%.40s engine, %s clock) with "
                       "'%.300s' (%.40s engine, %s clock): they share no count "
                       "and their times differ in kind; record both alike",
                       diff->names[LP_OLD], old->engine, old->clock,
                       diff->names[LP_NEW], new->engine, new->clock);
}

static bool check_gate_side(const lp_changes *changes, const lp_diff *diff,
                            int side, lineprof_error *error) {
  const lineprof_profile *profile = diff->profiles[side];
  const char *name = diff->names[side];
  const char *loss = lp_why_counts_are_missing(profile);
  if (!both_count(diff)) {
    return (profile->measures & LINEPROF_MEASURES_COUNTS) ||
           lineprof_fail(
               error, LINEPROF_ERROR_USAGE,
               "--fail-above needs counts, and '%.300s' has none "
               "(its engine is %.40s); %s",
               name, profile->engine,
               lp_how_to_measure(profile, LINEPROF_MEASURES_COUNTS).text);
  }
  if (loss != NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "--fail-above cannot trust '%.300s', which is "
                         "incomplete; record it again with higher limits. "
                         "%.400s",
                         name, loss);
  }
  return changes->whole.values[changes->work][side] > 0 ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "--fail-above has nothing to measure: '%.300s' counted "
                       "no %s; check that its recording was switched on",
                       name, lp_metric_names[changes->work]);
}

static bool check_gate(const lp_changes *changes, const lp_diff *diff,
                       lineprof_error *error) {
  return !diff->gated || (check_gate_side(changes, diff, LP_OLD, error) &&
                          check_gate_side(changes, diff, LP_NEW, error));
}

/* ---- The answer -------------------------------------------------------- */

/* Returns -1, 0 or 1, where 0 is no change to speak of. */
static int direction(const lp_change *whole, lp_metric metric) {
  int64_t growth = lp_growth(whole, metric);
  bool negligible =
      metric == LP_METRIC_TIME
          ? whole->noisy
          : llabs(growth) <= whole->values[metric][LP_OLD] / NEGLIGIBLE_ONE_IN;
  return negligible ? 0 : lp_compare(growth, 0);
}

static const char *verdict(const lp_changes *changes) {
  /* By the direction of the work, then by that of the time. */
  static const char *const counted[3][3] = {
      {"Less work, and faster", "Less work", "Less work, but slower"},
      {"About the same work, but faster", "About the same work",
       "About the same work, but slower"},
      {"More work, but faster", "More work", "More work, and slower"}};
  static const char *const unchanged[3] = {"Same work, but faster", "Same work",
                                           "Same work, but slower"};
  static const char *const timed[3] = {"Faster", "No clear change", "Slower"};
  int time = direction(&changes->whole, LP_METRIC_TIME) + 1;
  if (changes->work == LP_METRIC_TIME) {
    return timed[time];
  }
  return changes->counts_differ
             ? counted[direction(&changes->whole, changes->work) + 1][time]
             : unchanged[time];
}

static void put_answer(lp_report *report, const lp_changes *changes) {
  lp_sink *sink = &report->sink;
  const lp_change *whole = &changes->whole;
  bool counted = changes->work != LP_METRIC_TIME;
  lp_begin_style(report, LP_STYLE_BOLD);
  lp_put_format(sink, "%s:", verdict(changes));
  if (counted) {
    lp_put_format(sink, " %s %s", lp_metric_names[changes->work],
                  lp_format_growth(whole, changes->work).text);
  }
  if (changes->compares[LP_METRIC_TIME]) {
    lp_put_format(sink, "%s time %s%s", counted ? "," : "",
                  lp_format_growth(whole, LP_METRIC_TIME).text,
                  whole->noisy ? " (within noise)" : "");
  }
  lp_end_style(report, LP_STYLE_BOLD);
  lp_end_line(sink);
}

/* Adds decimals until the growth reads as being on its side of the limit. */
static lp_cell format_gated_growth(const lp_changes *changes,
                                   double limit_percent, bool failed) {
  const lp_change *whole = &changes->whole;
  double percent = 100 * (double)lp_growth(whole, changes->work) /
                   (double)whole->values[changes->work][LP_OLD];
  lp_cell cell = lp_format_growth(whole, changes->work);
  for (int decimals = 1; decimals <= DBL_DIG &&
                         (strtod(cell.text, NULL) > limit_percent) != failed;
       decimals++) {
    snprintf(cell.text, sizeof cell.text, "%+.*f%%", decimals, percent);
  }
  return cell;
}

/* Returns whether the gate failed. */
static bool put_gate(lp_report *report, const lp_changes *changes,
                     int64_t limit) {
  const lp_change *whole = &changes->whole;
  bool failed = (long double)lp_growth(whole, changes->work) * 100 *
                    LP_STEPS_PER_PERCENT >
                (long double)whole->values[changes->work][LP_OLD] * limit;
  double limit_percent = (double)limit / LP_STEPS_PER_PERCENT;
  lp_style style = failed ? LP_STYLE_HOT : LP_STYLE_PLAIN;
  lp_begin_style(report, style);
  lp_put_format(&report->sink, "Gate %s: %s %s, %s the limit of +%.15g%%",
                failed ? "failed" : "passed", lp_metric_names[changes->work],
                format_gated_growth(changes, limit_percent, failed).text,
                failed ? "above" : "within", limit_percent);
  lp_end_style(report, style);
  lp_end_line(&report->sink);
  return failed;
}

/* ---- The two runs ------------------------------------------------------ */

static void put_run(lp_report *report, const lp_diff *diff, int side) {
  const lineprof_profile *profile = diff->profiles[side];
  lp_sink *sink = &report->sink;
  lp_put(sink, side == LP_OLD ? "Old: " : "New: ");
  lp_put_string(report, diff->names[side], PATH_WIDTH);
  lp_put(sink, " (");
  lp_put_string(report, profile->engine, LP_NAME_WIDTH);
  lp_put_format(sink, ", %s clock, %s run%s)\n", profile->clock,
                lp_format_count(profile->runs).text, lp_plural(profile->runs));
  const char *loss = lp_why_counts_are_missing(profile);
  if (loss != NULL) {
    lp_put(sink, "Warning: that profile is incomplete. ");
    lp_put_string(report, loss, NOTE_WIDTH);
    lp_end_line(sink);
  }
  for (size_t index = 0; index < profile->note_count; index++) {
    if (profile->notes[index] != loss) {
      lp_put(sink, "Note: ");
      lp_put_string(report, profile->notes[index], NOTE_WIDTH);
      lp_end_line(sink);
    }
  }
}

static void warn_if(lp_report *report, bool condition, const char *warning) {
  if (condition) {
    lp_put_format(&report->sink, "Warning: %s\n", warning);
  }
}

/* The time in which the process waited, for input or for its turn to run. */
static int64_t waiting_ns(const lineprof_profile *profile) {
  int64_t rest_ns = profile->elapsed_ns - profile->user_ns;
  return rest_ns > profile->system_ns ? rest_ns - profile->system_ns : 0;
}

/* A busy machine passes for a slower program, and only CPU time shows it. */
static void warn_of_waiting(lp_report *report, const lineprof_profile *old,
                            const lineprof_profile *new) {
  int64_t longer_ns =
      old->elapsed_ns > new->elapsed_ns ? old->elapsed_ns : new->elapsed_ns;
  int64_t change_ns = llabs(waiting_ns(new) - waiting_ns(old));
  if (strcmp(new->clock, "wall") == 0 &&
      (double)change_ns > usual_waiting * (double)longer_ns) {
    lp_put_format(&report->sink,
                  "Warning: the old run was off the CPU for %s, and the new "
                  "for %s. Unless the\nprogram's own waiting changed, the "
                  "machine was busy: record with --clock cpu.\n",
                  lp_format_duration(waiting_ns(old)).text,
                  lp_format_duration(waiting_ns(new)).text);
  }
}

static void warn_of_runtimes(lp_report *report, const lp_changes *changes,
                             const lineprof_profile *old,
                             const lineprof_profile *new) {
  if (strcmp(old->runtime, new->runtime) == 0) {
    return;
  }
  lp_put(&report->sink,
         "Warning: the runtimes differ, and so may the code that "
         "they compile: ");
  lp_put_string(report, old->runtime, LP_NAME_WIDTH);
  lp_put(&report->sink, " and ");
  lp_put_string(report, new->runtime, LP_NAME_WIDTH);
  lp_put(&report->sink, ".\n");
  warn_if(report,
          (old->measures & new->measures &LINEPROF_MEASURES_INSTRUCTIONS) &&
              !changes->compares[LP_METRIC_INSTRUCTIONS],
          "instructions are left out: each version has its own set.");
  warn_if(
      report, changes->compares[LP_METRIC_HITS],
      "each runtime defines a hit, so the same work can count differently.");
}

static void put_warnings(lp_report *report, const lp_changes *changes,
                         const lp_diff *diff) {
  const lineprof_profile *old = diff->profiles[LP_OLD];
  const lineprof_profile *new = diff->profiles[LP_NEW];
  bool timed = changes->compares[LP_METRIC_TIME];
  warn_if(report, !timed, "times are left out: the engines or clocks differ.");
  warn_if(report,
          timed &&
              ((old->measures ^ new->measures) & LINEPROF_MEASURES_ALLOCATIONS),
          "only one run recorded allocations, which takes time.");
  lp_warn_of_live(&changes->match);
  if (lp_share_recording(old, new) && old->snapshot != new->snapshot) {
    lp_put(&report->sink,
           "Note: these are two snapshots of one recording. "
           "'lineprof report --since' shows\nthe time between them.\n");
  } else if (timed && !changes->whole.noisy) {
    warn_of_waiting(report, old, new);
  }
  warn_of_runtimes(report, changes, old, new);
  warn_if(report, old->runs != new->runs,
          "these are sums of different numbers of runs, and not averages.");
  warn_if(report,
          changes->compares[LP_METRIC_HITS] &&
              lp_count_uncounted(old) + lp_count_uncounted(new) > 0,
          "some functions can run unseen. A count that either run lacks (?) is "
          "left out.");
  warn_if(report, changes->match.lacks_text,
          "some code has no source text, so its lines are paired by number.");
}

/* ---- The whole diff ---------------------------------------------------- */

static void put_legend(lp_report *report, const lp_changes *changes) {
  if (changes->lines.count > 0 || changes->functions.count > 0) {
    lp_put(&report->sink, "\n~ within noise   - only in the old run   + only "
                          "in the new run   < > edited\n");
  }
  lp_put_meanings(report);
}

static void write_with_both(lp_report *report, const void *context) {
  job *task = *(job *const *)context;
  const lp_diff *diff = task->diff;
  lp_changes changes;
  if (!lp_find_changes(&changes, task->old_report, report)) {
    report->out_of_memory = true;
    return;
  }
  if (!check_gate(&changes, diff, task->error) ||
      !check_comparable(&changes, diff, task->error)) {
    return;
  }
  bool follows_heap = lp_follows_a_heap(&changes.match);
  if (follows_heap) {
    lp_put_growth_answer(&changes.match);
  }
  put_answer(report, &changes);
  task->flagged = diff->gated ? put_gate(report, &changes, diff->limit)
                              : changes.counts_differ;
  lp_end_line(&report->sink);
  put_run(report, diff, LP_OLD);
  put_run(report, diff, LP_NEW);
  put_warnings(report, &changes, diff);
  lp_put_whole_change(&changes);
  lp_put_whole_memory(&changes.match);
  if (follows_heap) {
    lp_put_memory_changes(&changes.match);
  }
  lp_put_span_changes(&changes);
  lp_put_changed_lines(&changes);
  lp_put_changed_functions(&changes);
  lp_put_compiler_changes(&changes);
  put_legend(report, &changes);
  if (!follows_heap) {
    lp_put_memory_changes(&changes.match);
  }
  task->written = true;
}

/* The old report writes nothing. It holds its profile's sums and names. */
static void write_with_old(lp_report *report, const void *context) {
  job *task = *(job *const *)context;
  task->old_report = report;
  if (!lp_write_report(task->diff->profiles[LP_NEW], task->diff->view,
                       write_with_both, context, task->out, task->error)) {
    task->written = false;
  }
}

bool lp_write_diff(const lp_diff *diff, FILE *out, bool *flagged,
                   lineprof_error *error) {
  job task = {.diff = diff, .out = out, .error = error};
  job *shared = &task;
  bool closed = lp_write_report(diff->profiles[LP_OLD], diff->view,
                                write_with_old, &shared, out, error);
  *flagged = task.flagged;
  return closed && task.written;
}
