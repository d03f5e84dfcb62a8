#include "report/excess.h"

#include <stdlib.h>

const char *const lp_time_kinds[LP_TIME_KINDS] = {
    "running", "collecting", "suspended", "with no sample", "in the profiler"};

bool lp_require_spans(const lineprof_profile *profile, lineprof_error *error) {
  return profile->series_count > 0 ||
         lineprof_fail(
             error, LINEPROF_ERROR_USAGE,
             "this profile has no spans; record with --span FUNCTION, "
             "or mark them in the program with lineprof.span");
}

const lp_line_total *lp_line_of_node(const lp_report *report, int node) {
  if (node == LP_NONE) {
    return NULL;
  }
  const lineprof_profile *profile = report->profile;
  const lp_node *own = &profile->nodes[report->totals.script_nodes[node]];
  return lp_line_of(&report->totals, profile, own->function, own->line);
}

int lp_calling_node(const lp_report *report, int node) {
  const lineprof_profile *profile = report->profile;
  const int *script_nodes = report->totals.script_nodes;
  int parent = profile->nodes[script_nodes[node]].parent;
  int caller = parent == LP_NONE ? LP_NONE : script_nodes[parent];
  return caller != LP_NONE &&
                 profile->functions[profile->nodes[caller].function].kind ==
                     LP_FUNCTION_SCRIPT
             ? caller
             : LP_NONE;
}

/* ---- Listing the stacks of the slow span and of a typical one ----------- */

static lp_excess make_entry(const lp_report *report, lp_span_part part) {
  return (lp_excess){.line = lp_line_of_node(report, part.node),
                     .node = part.node,
                     .suspended = part.suspended};
}

static void add_own_part(const lp_report *report, lp_explanation *self,
                         lp_span_part part) {
  const lineprof_profile *profile = report->profile;
  lp_excess *entry = &self->lines[self->line_count++];
  *entry = make_entry(report, part);
  entry->time_ns = entry->excess_ns = part.time_ns;
  if (part.suspended) {
    self->split_ns[LP_TIME_SUSPENDED] += part.time_ns;
  } else if (part.node == LP_NONE) {
    self->split_ns[LP_TIME_UNSAMPLED] += part.time_ns;
  } else if (profile->functions[profile->nodes[part.node].function].kind ==
             LP_FUNCTION_COLLECTOR) {
    self->split_ns[LP_TIME_COLLECTING] += part.time_ns;
  } else {
    self->split_ns[LP_TIME_RUNNING] += part.time_ns;
  }
}

static void add_own_parts(const lp_report *report, lp_explanation *self) {
  const lp_span *span = self->span;
  int64_t rest_ns = span->duration_ns - span->overhead_ns;
  self->split_ns[LP_TIME_OVERHEAD] = span->overhead_ns;
  for (size_t index = 0; index < span->part_count; index++) {
    add_own_part(report, self, span->parts[index]);
    rest_ns -= span->parts[index].time_ns;
  }
  add_own_part(report, self, (lp_span_part){LP_NONE, false, rest_ns});
}

/* The sum of the bands up to the median's, whose count it returns. */
static size_t sum_usual_bands(const lp_explanation *self, lp_band *sum) {
  const lp_series *series = self->series;
  int last = lp_bucket_of(self->typical_ns) / LP_BAND_BUCKETS;
  size_t count = 0;
  for (; count < series->band_count && series->bands[count].band <= last;
       count++) {
    sum->duration_ns += series->bands[count].duration_ns;
    sum->part_count += series->bands[count].part_count;
  }
  return sum->duration_ns > 0 ? count : 0;
}

static void take_typical_parts(const lp_report *report, lp_explanation *self,
                               const lp_band *band, int64_t whole_ns) {
  long double factor = (long double)self->typical_ns / (long double)whole_ns;
  for (size_t index = 0; index < band->part_count; index++) {
    lp_excess *entry = &self->lines[self->line_count++];
    *entry = make_entry(report, band->parts[index]);
    entry->excess_ns = -(int64_t)(factor * band->parts[index].time_ns + 0.5L);
  }
}

/* ---- Folding them into lines -------------------------------------------- */

static int compare_lines(const lp_excess *left, const lp_excess *right) {
  return lp_compare((intptr_t)left->line, (intptr_t)right->line);
}

static int compare_stacks(const void *left_entry, const void *right_entry) {
  const lp_excess *left = left_entry;
  const lp_excess *right = right_entry;
  int order = compare_lines(left, right);
  order = order ? order : lp_compare(left->node, right->node);
  return order ? order : lp_compare(left->suspended, right->suspended);
}

static int compare_excesses(const void *left_entry, const void *right_entry) {
  const lp_excess *left = left_entry;
  const lp_excess *right = right_entry;
  int order = lp_compare(right->excess_ns, left->excess_ns);
  order = order ? order : lp_compare(right->time_ns, left->time_ns);
  return order ? order : compare_stacks(left, right);
}

/* Those that the slow span was on come first. */
static int compare_within_lines(const void *left_entry,
                                const void *right_entry) {
  const lp_excess *left = left_entry;
  const lp_excess *right = right_entry;
  int order = compare_lines(left, right);
  order = order ? order : lp_compare(right->time_ns > 0, left->time_ns > 0);
  return order ? order : compare_excesses(left, right);
}

/* Adds each run of neighbours up in its first entry. */
static void fold(lp_explanation *self, bool by_line) {
  lp_excess *entries = self->lines;
  size_t kept = 0;
  qsort(entries, self->line_count, sizeof *entries,
        by_line ? compare_within_lines : compare_stacks);
  for (size_t index = 0; index < self->line_count; index++) {
    const lp_excess *entry = &entries[index];
    if (kept > 0 &&
        (by_line ? compare_lines(&entries[kept - 1], entry)
                 : compare_stacks(&entries[kept - 1], entry)) == 0) {
      entries[kept - 1].time_ns += entry->time_ns;
      entries[kept - 1].excess_ns += entry->excess_ns;
    } else if (!by_line || entry->time_ns > 0) {
      entries[kept++] = *entry;
    }
  }
  self->line_count = kept;
}

lp_explanation lp_explain(lp_report *report, const lp_series *series,
                          const lp_span *span) {
  lp_explanation self = {
      .series = series, .span = span, .typical_ns = lp_percentile(series, 50)};
  lp_band usual = {0};
  size_t band_count = sum_usual_bands(&self, &usual);
  self.lines = lp_report_array(report, span->part_count + 1 + usual.part_count,
                               sizeof *self.lines);
  if (self.lines == NULL) {
    return self;
  }
  add_own_parts(report, &self);
  for (size_t band = 0; band < band_count; band++) {
    take_typical_parts(report, &self, &series->bands[band], usual.duration_ns);
  }
  fold(&self, false);
  fold(&self, true);
  qsort(self.lines, self.line_count, sizeof *self.lines, compare_excesses);
  return self;
}

/* ---- Ranking ------------------------------------------------------------ */

static int compare_series(const void *left_series, const void *right_series) {
  const lp_series *left = *(const lp_series *const *)left_series;
  const lp_series *right = *(const lp_series *const *)right_series;
  int order = lp_compare(lp_percentile(right, 100), lp_percentile(left, 100));
  return order ? order : lp_compare(left - right, 0);
}

const lp_series **lp_rank_series(lp_report *report, size_t *count) {
  const lineprof_profile *profile = report->profile;
  const lp_series **ranked =
      lp_report_array(report, profile->series_count, sizeof(lp_series *));
  *count = 0;
  for (size_t index = 0; ranked && index < profile->series_count; index++) {
    if (profile->series[index].bucket_count > 0) {
      ranked[(*count)++] = &profile->series[index];
    }
  }
  if (*count > 0) {
    qsort(ranked, *count, sizeof(lp_series *), compare_series);
  }
  return ranked;
}
