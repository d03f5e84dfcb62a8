/* The durations of each name's spans, and what made the slowest slow. */
#include "report/terminal/views.h"

#include "report/header.h"
#include "report/meanings.h"
#include "report/stutter.h"
#include "report/terminal/grid.h"

enum {
  EXPLAINED_NAMES = 5,
  EXPLAINED_SPANS = 3,
  EXPLAINED_LINES = 5,
  SHOWN_CALLERS = 4,
  EXCERPT_WIDTH = 70,
  TIME_WIDTH = 9
};

static size_t limit_to(const lp_report *report, size_t count, size_t most) {
  return report->view.all || count < most ? count : most;
}

static void put_code(lp_report *report, const lp_line_total *line) {
  if (line != NULL && line->line > 0) {
    lp_put_shown(&report->sink,
                 lp_skip_blanks(lp_line_text(report, line->source, line->line)),
                 EXCERPT_WIDTH);
  }
}

/* ---- The table ---------------------------------------------------------- */

/* The first group has the count and the median, and the others one figure. */
static void make_row(const lp_report *report, const void *rows, size_t index,
                     lp_grid_row *row) {
  const lp_series *series = ((const lp_series *const *)rows)[index];
  (void)report;
  row->groups[0].cells[LP_COLUMN_LINE] =
      lp_format_count(lp_count_spans(series));
  for (int which = 0; which < LP_PERCENTILES; which++) {
    row->groups[which].cells[LP_COLUMN_TOTAL] = lp_format_duration(
        lp_percentile(series, lp_percentiles[which].percent));
  }
}

static void put_name(lp_report *report, const void *rows, size_t index) {
  lp_put_string(report, ((const lp_series *const *)rows)[index]->name,
                LP_NAME_WIDTH);
}

static void put_table(lp_report *report, const lp_series **ranked,
                      size_t count) {
  lp_grid grid = {
      .label_caption = "span", .make_row = make_row, .put_label = put_name};
  lp_add_column(report, &grid.groups[0], LP_COLUMN_LINE, "count");
  for (int which = 0; which < LP_PERCENTILES; which++) {
    lp_add_column(report, &grid.groups[which], LP_COLUMN_TOTAL,
                  lp_percentiles[which].name);
  }
  size_t shown = lp_top_count(report, count);
  lp_put_heading(report, "Durations");
  lp_put_grid(report, &grid, ranked, shown);
  lp_put_left_out(report, count - shown, "name", "--top COUNT");
}

static void put_unfinished(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  for (size_t index = 0; index < profile->series_count; index++) {
    const lp_series *series = &profile->series[index];
    if (series->unfinished > 0) {
      lp_put_format(&report->sink, "Left out: %s span%s of ",
                    lp_format_count(series->unfinished).text,
                    lp_plural(series->unfinished));
      lp_put_string(report, series->name, LP_NAME_WIDTH);
      lp_put(&report->sink, " whose end was not recorded.\n");
    }
  }
}

/* ---- One span ----------------------------------------------------------- */

static void put_split(lp_report *report, const lp_explanation *slow) {
  const char *separator = ": ";
  lp_put_format(&report->sink, "%s, at %s%s",
                lp_format_duration(slow->span->duration_ns).text,
                lp_format_duration(slow->span->start_ns).text,
                report->profile->runs > 1 ? " of its run" : "");
  for (int kind = 0; kind < LP_TIME_KINDS; kind++) {
    if (slow->split_ns[kind] > slow->span->duration_ns / 200) {
      lp_put_format(&report->sink, "%s%s %s", separator,
                    lp_format_duration(slow->split_ns[kind]).text,
                    lp_time_kinds[kind]);
      separator = ", ";
    }
  }
  lp_end_line(&report->sink);
}

static void put_callers(lp_report *report, int node) {
  node = node == LP_NONE ? LP_NONE : lp_calling_node(report, node);
  if (node == LP_NONE) {
    return;
  }
  lp_begin_style(report, LP_STYLE_FAINT);
  lp_put_padding(&report->sink, 2 * (TIME_WIDTH + LP_COLUMN_GAP) + 2);
  for (int count = 0; node != LP_NONE; count++) {
    lp_put(&report->sink, count == 0 ? "called from " : " < ");
    if (count == SHOWN_CALLERS && !report->view.all) {
      lp_put(&report->sink, "...");
      break;
    }
    lp_put_span_line(report, lp_line_of_node(report, node));
    node = lp_calling_node(report, node);
  }
  lp_end_style(report, LP_STYLE_FAINT);
  lp_end_line(&report->sink);
}

static void put_excess(lp_report *report, const lp_excess *excess) {
  lp_cell more = {"-"};
  if (excess->excess_ns > 0) {
    snprintf(more.text, sizeof more.text, "+%.38s",
             lp_format_duration(excess->excess_ns).text);
  }
  lp_put_format(&report->sink, "%*s  %*s  ", TIME_WIDTH, more.text, TIME_WIDTH,
                lp_format_duration(excess->time_ns).text);
  lp_put_span_line(report, excess->line);
  lp_put_manner(report, excess);
  lp_put_padding(&report->sink, LP_COLUMN_GAP);
  put_code(report, excess->line);
  lp_end_line(&report->sink);
  put_callers(report, excess->node);
}

static bool is_worth_a_row(const lp_report *report, const lp_explanation *slow,
                           const lp_excess *excess) {
  return (report->view.all || excess->time_ns > slow->span->duration_ns / 50) &&
         (excess->line == NULL ||
          lp_shows_source(report, excess->line->source));
}

static void put_span(lp_report *report, const lp_series *series,
                     const lp_span *span) {
  lp_explanation slow = lp_explain(report, series, span);
  size_t room = limit_to(report, slow.line_count, EXPLAINED_LINES);
  put_split(report, &slow);
  lp_begin_style(report, LP_STYLE_FAINT);
  lp_put_format(&report->sink, "%*s  %*s  line", TIME_WIDTH, "excess",
                TIME_WIDTH, "time");
  lp_end_style(report, LP_STYLE_FAINT);
  lp_end_line(&report->sink);
  for (size_t index = 0; room > 0 && index < slow.line_count; index++) {
    if (is_worth_a_row(report, &slow, &slow.lines[index])) {
      put_excess(report, &slow.lines[index]);
      room--;
    }
  }
}

/* ---- The view ----------------------------------------------------------- */

static void put_slowest(lp_report *report, const lp_series *series,
                        const lp_span *worst) {
  size_t shown = limit_to(report, series->slowest_count, EXPLAINED_SPANS);
  for (size_t index = 0; index < series->slowest_count; index++) {
    if (index >= shown && &series->slowest[index] != worst) {
      continue;
    }
    lp_end_line(&report->sink);
    lp_begin_style(report, LP_STYLE_BOLD);
    lp_put_string(report, series->name, LP_NAME_WIDTH);
    lp_end_style(report, LP_STYLE_BOLD);
    lp_put(&report->sink, " took ");
    put_span(report, series, &series->slowest[index]);
  }
}

/* A name with few spans has no typical one to stand out from. */
static void put_answer(lp_report *report, const lp_explanation *worst,
                       const lp_series *longest) {
  lp_sink *sink = &report->sink;
  lp_begin_style(report, LP_STYLE_BOLD);
  lp_put_stutter(report, worst);
  lp_end_style(report, LP_STYLE_BOLD);
  lp_end_line(sink);
  if (longest != worst->series &&
      lp_percentile(longest, 100) / 2 > worst->span->duration_ns) {
    lp_put(sink, "The longest span of all was ");
    lp_put_string(report, longest->name, LP_NAME_WIDTH);
    lp_put_format(sink, ", at %s.\n",
                  lp_format_duration(lp_percentile(longest, 100)).text);
  }
  lp_end_line(sink);
}

static void put_engine_caveats(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  if (!lp_measured(report, LINEPROF_MEASURES_COLLECTOR)) {
    lp_put(&report->sink, "This engine does not see garbage collection, which "
                          "counts as running.\n");
  }
  if (profile->overhead_ns > profile->elapsed_ns / 10) {
    lp_put_format(
        &report->sink,
        "The profiler took %s of the run, which lengthens durations and "
        "suspended time.\n",
        lp_format_percent(profile->overhead_ns, profile->elapsed_ns).text);
  }
}

static void put_view(lp_report *report, const void *context) {
  (void)context;
  size_t count = 0;
  const lp_series **ranked = lp_rank_series(report, &count);
  lp_explanation worst = lp_find_worst_span(report);
  if (worst.span != NULL) {
    put_answer(report, &worst, ranked[0]);
  }
  lp_put_header(report);
  put_engine_caveats(report);
  if (count > 0) {
    put_table(report, ranked, count);
  }
  put_unfinished(report);
  size_t shown = limit_to(report, lp_top_count(report, count), EXPLAINED_NAMES);
  for (size_t index = 0; index < count; index++) {
    if (index < shown || ranked[index] == worst.series) {
      put_slowest(report, ranked[index], worst.span);
    }
  }
  lp_put_meanings(report);
}

bool lp_write_spans(const lineprof_profile *profile, const lineprof_view *view,
                    FILE *out, lineprof_error *error) {
  return lp_require_spans(profile, error) &&
         lp_write_report(profile, view, put_view, NULL, out, error);
}
