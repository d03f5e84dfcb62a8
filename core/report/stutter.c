#include "report/stutter.h"

#include "base/bounds.h"
#include "report/table.h"

#include <string.h>

/* ---- Choosing ----------------------------------------------------------- */

static int64_t overlap(const lp_span *one, const lp_span *other) {
  return lp_smaller(one->start_ns + one->duration_ns,
                    other->start_ns + other->duration_ns) -
         lp_larger(one->start_ns, other->start_ns);
}

/*
 * A request that does not yield makes those beside it wait, often for longer
 * than it takes itself. Then it is the answer, and they are not. But a span of
 * another name that is always long, such as the event loop's, is no culprit.
 */
static bool holds_up(const lp_series *series, const lp_span *span,
                     const lp_explanation *victim) {
  int64_t busy_ns = span->duration_ns - span->suspended_ns;
  return span != victim->span && busy_ns > span->suspended_ns &&
         lp_smaller(busy_ns, overlap(span, victim->span)) >
             victim->span->suspended_ns / 3 * 2 &&
         (series == victim->series || lp_percentile(series, 50) < busy_ns / 2);
}

/* Of several that nest, the innermost says most. */
static void find_culprit(const lp_series *series, const lp_explanation *victim,
                         lp_explanation *best) {
  for (size_t index = 0; index < series->slowest_count; index++) {
    const lp_span *span = &series->slowest[index];
    if (holds_up(series, span, victim) &&
        (best->span == victim->span ||
         span->duration_ns < best->span->duration_ns)) {
      *best = (lp_explanation){.series = series, .span = span};
    }
  }
}

/* A span in which a snapshot was saved is slow, but not by the program's fault.
 */
static const lp_span *find_slowest(const lp_series *series) {
  const lp_span *slowest = series->slowest;
  for (size_t index = 1; index < series->slowest_count; index++) {
    const lp_span *span = &series->slowest[index];
    if (span->duration_ns - span->overhead_ns >
        slowest->duration_ns - slowest->overhead_ns) {
      slowest = span;
    }
  }
  return slowest;
}

static int64_t spread_of(const lp_series *series) {
  return lp_percentile(series, 100) - lp_percentile(series, 50);
}

lp_explanation lp_find_worst_span(lp_report *report) {
  size_t count = 0;
  const lp_series **ranked = lp_rank_series(report, &count);
  const lp_series *widest = NULL;
  for (size_t index = 0; index < count; index++) {
    if (ranked[index]->slowest_count > 0 &&
        (widest == NULL || spread_of(ranked[index]) > spread_of(widest))) {
      widest = ranked[index];
    }
  }
  if (widest == NULL) {
    return (lp_explanation){0};
  }
  const lp_span *slowest = find_slowest(widest);
  const lp_explanation victim = {.series = widest, .span = slowest};
  lp_explanation worst = victim;
  /* The spans of different runs did not wait for each other. */
  bool was_held_up = slowest->suspended_ns > slowest->duration_ns / 2 &&
                     report->profile->runs == 1;
  for (size_t index = 0; was_held_up && index < count; index++) {
    find_culprit(ranked[index], &victim, &worst);
  }
  worst = lp_explain(report, worst.series, worst.span);
  worst.held_up = worst.span != slowest ? slowest : NULL;
  return worst;
}

/* ---- Writing ------------------------------------------------------------ */

void lp_put_span_line(lp_report *report, const lp_line_total *line) {
  if (line == NULL) {
    lp_put(&report->sink, "(no sample)");
  } else if (line->line == 0) {
    lp_put_function(report, line->function, false);
  } else {
    lp_put_place(&report->sink, report->names[line->source].brief, line->line);
  }
}

void lp_put_manner(lp_report *report, const lp_excess *excess) {
  const lineprof_profile *profile = report->profile;
  if (excess->suspended) {
    lp_put(&report->sink, ", suspended");
  } else if (excess->node != LP_NONE &&
             excess->node != report->totals.script_nodes[excess->node]) {
    lp_put(&report->sink, ", in ");
    lp_put_function(report, profile->nodes[excess->node].function, false);
  }
}

/* Whether a source is the origin, or in or under its folder. */
static bool is_near(const lp_source *source, const lp_source *origin) {
  const char *slash = strrchr(origin->name, '/');
  size_t size = slash != NULL ? (size_t)(slash + 1 - origin->name) : 0;
  return source == origin || (source->is_file == origin->is_file &&
                              !strncmp(source->name, origin->name, size));
}

/* A line of a library is explained by the program's own line that led there. */
static void put_own_caller(lp_report *report, const lp_series *series,
                           const lp_excess *excess) {
  const lp_source *sources = report->profile->sources;
  if (series->origin == LP_NONE || excess->line == NULL ||
      excess->line->source == LP_NONE) {
    return;
  }
  int node = excess->node;
  while (node != LP_NONE &&
         !is_near(&sources[lp_line_of_node(report, node)->source],
                  &sources[series->origin])) {
    node = lp_calling_node(report, node);
  }
  if (node != LP_NONE && node != excess->node) {
    lp_put(&report->sink, ", under ");
    lp_put_span_line(report, lp_line_of_node(report, node));
  }
}

/* One that hardly differs from the typical span is explained by its time. */
static bool stands_out(const lp_explanation *worst) {
  return worst->span->duration_ns - worst->typical_ns >
             worst->typical_ns / 10 &&
         worst->lines[0].excess_ns > 0;
}

static const lp_excess *longest_line(const lp_explanation *worst) {
  const lp_excess *longest = worst->lines;
  for (size_t index = 1; index < worst->line_count; index++) {
    longest = worst->lines[index].time_ns > longest->time_ns
                  ? &worst->lines[index]
                  : longest;
  }
  return longest;
}

static void put_reservations(lp_report *report, const lp_explanation *worst,
                             const lp_excess *cause) {
  enum { LEAST_SAMPLES = 2 };
  lp_sink *sink = &report->sink;
  const lp_span *span = worst->span;
  if (worst->held_up != NULL) {
    lp_put_format(sink, "; one of %s was suspended meanwhile",
                  lp_format_duration(worst->held_up->duration_ns).text);
  }
  if (span->overhead_ns > span->duration_ns / 2) {
    lp_put_format(sink, "; the profiler itself took %s",
                  lp_format_duration(span->overhead_ns).text);
  }
  if (cause->line != NULL &&
      cause->time_ns / LEAST_SAMPLES < report->profile->sample_ns) {
    lp_put(sink, "; that is too few samples to trust");
  }
}

void lp_put_stutter(lp_report *report, const lp_explanation *worst) {
  lp_sink *sink = &report->sink;
  lp_put_string(report, worst->series->name, LP_NAME_WIDTH);
  /* An interval of several snapshots may lack its slowest. */
  int64_t longest_ns = lp_percentile(worst->series, 100);
  if (longest_ns > worst->series->slowest->duration_ns) {
    lp_put_format(
        sink,
        " took up to %s, but that span's lines were not kept; one that was",
        lp_format_duration(longest_ns).text);
  }
  lp_put_format(sink, " took %s",
                lp_format_duration(worst->span->duration_ns).text);
  if (lp_count_spans(worst->series) > 1) {
    lp_put_format(sink, " against a typical %s",
                  lp_format_duration(worst->typical_ns).text);
  }
  if (worst->line_count == 0) {
    return;
  }
  bool is_slow = stands_out(worst);
  const lp_excess *cause = is_slow ? worst->lines : longest_line(worst);
  /* Other lines can be faster than usual, but a part is not above the whole. */
  int64_t excess_ns = lp_smaller(cause->excess_ns,
                                 worst->span->duration_ns - worst->typical_ns);
  lp_put_format(sink, ", and %s of %s ",
                lp_format_duration(is_slow ? excess_ns : cause->time_ns).text,
                is_slow ? "the excess" : "that");
  if (cause->line == NULL) {
    lp_put(sink, "had no sample");
  } else {
    lp_put(sink, "was on ");
    lp_put_span_line(report, cause->line);
  }
  lp_put_manner(report, cause);
  put_own_caller(report, worst->series, cause);
  put_reservations(report, worst, cause);
}
