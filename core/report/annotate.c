#include "report/annotate.h"

enum { MAIN_CALLEES = 4, LONGEST_INDENT = 40 };

static lp_cell line_cell(int64_t line) {
  lp_cell cell = {""};
  if (line > 0) {
    snprintf(cell.text, sizeof cell.text, "%lld", (long long)line);
  }
  return cell;
}

/* It stands under the line's self time, so the column adds up to the total. */
static lp_row callee_row(const lp_report *report, int64_t time_ns) {
  lp_row row = {0};
  lp_cell *cell = &row.cells[LP_COLUMN_SELF];
  if (time_ns > 0) {
    snprintf(cell->text, sizeof cell->text, "+%.38s",
             lp_time_cell(report, time_ns).text);
  }
  return row;
}

static lp_row line_row(const lp_report *report, const lp_line_total *line) {
  const lp_figures *figures = &line->figures;
  lp_row row = lp_figures_row(report, figures, figures->total_ns);
  row.cells[LP_COLUMN_LINE] = line_cell(line->line);
  if (figures->hits == 0 && line->line == 0) {
    row.cells[LP_COLUMN_COUNT] = (lp_cell){""};
  }
  if (lp_measured(report, LINEPROF_MEASURES_COUNTS) && figures->hits == 0 &&
      figures->total_ns == 0) {
    row.cells[LP_COLUMN_TOTAL] = row.cells[LP_COLUMN_SELF] = (lp_cell){""};
  }
  return row;
}

static void raise_to(int64_t *most, int64_t value) {
  *most = value > *most ? value : *most;
}

/*
 * A count or a time in a fixed unit is widest at its largest. Fitting those
 * saves formatting every line of a large program for a short summary.
 */
static void fit_lines(const lp_report *report, lp_table *table) {
  lp_figures most = {0};
  int64_t last_line = 0;
  for (size_t index = 0; index < report->totals.line_count; index++) {
    const lp_line_total *line = &report->totals.lines[index];
    if (line->source != LP_NONE && lp_shows_source(report, line->source)) {
      raise_to(&last_line, line->line);
      raise_to(&most.hits, line->figures.hits);
      raise_to(&most.total_ns, line->figures.total_ns);
      raise_to(&most.collector_ns, line->figures.collector_ns);
      raise_to(&most.suspended_ns, line->figures.suspended_ns);
      raise_to(&most.allocations, line->figures.allocations);
    }
  }
  lp_row row = lp_figures_row(report, &most, most.total_ns);
  lp_fit_row(table, &row);
  row = callee_row(report, most.total_ns);
  row.cells[LP_COLUMN_LINE] = line_cell(last_line);
  /* These scale their units, and only seconds can outgrow three digits. */
  row.cells[LP_COLUMN_BYTES] = (lp_cell){"1.00 MiB"};
  row.cells[LP_COLUMN_LIVE] = lp_live_bytes_cell(report, 1 << 20);
  row.cells[LP_COLUMN_PER_HIT] = lp_format_duration(most.total_ns);
  lp_fit_row(table, &row);
}

lp_table lp_source_table(lp_report *report) {
  lp_table table = {0};
  lp_add_column(report, &table, LP_COLUMN_LINE, "line");
  lp_add_column(report, &table, LP_COLUMN_COUNT, "hits");
  lp_add_column(report, &table, LP_COLUMN_TOTAL, "total ");
  lp_add_column(report, &table, LP_COLUMN_SELF, "self ");
  lp_add_column(report, &table, LP_COLUMN_PER_HIT, "per hit");
  lp_add_column(report, &table, LP_COLUMN_PERCENT, "total %");
  lp_add_column(report, &table, LP_COLUMN_COMPILED, "compiled");
  if (lp_shows_collector(report)) {
    lp_add_column(report, &table, LP_COLUMN_COLLECTOR, "gc ");
  }
  if (report->totals.suspended_ns > 0) {
    lp_add_column(report, &table, LP_COLUMN_SUSPENDED, "suspended ");
  }
  lp_add_column(report, &table, LP_COLUMN_BYTES, "bytes");
  lp_add_column(report, &table, LP_COLUMN_ALLOCATIONS, "allocs");
  lp_add_column(report, &table, LP_COLUMN_LIVE, "live");
  fit_lines(report, &table);
  return table;
}

static void put_faint_row(lp_report *report, const lp_table *table,
                          const lp_row *row, const char *rest) {
  lp_begin_style(report, LP_STYLE_FAINT);
  lp_put_row(report, table, row);
  lp_put(&report->sink, rest);
  lp_end_style(report, LP_STYLE_FAINT);
  lp_end_line(&report->sink);
}

void lp_put_source_captions(lp_report *report, const lp_table *table) {
  put_faint_row(report, table, &table->captions, "source");
}

void lp_put_fold(lp_report *report, const lp_table *table) {
  lp_row row = {.cells[LP_COLUMN_LINE] = {"..."}};
  put_faint_row(report, table, &row, "");
}

void lp_put_plain_line(lp_report *report, const lp_table *table, int source,
                       int64_t line) {
  lp_row row = {0};
  row.cells[LP_COLUMN_LINE] = line_cell(line);
  lp_put_row(report, table, &row);
  lp_put_shown(&report->sink, lp_line_text(report, source, line),
               LP_SOURCE_WIDTH);
  lp_end_line(&report->sink);
}

/* ---- Callees ----------------------------------------------------------- */

void lp_put_calls(lp_report *report, lp_calls calls) {
  lp_sink *sink = &report->sink;
  if (!lp_measured(report, LINEPROF_MEASURES_COUNTS) || calls.all == 0) {
    return;
  }
  int64_t recursive =
      lp_measured(report, LINEPROF_MEASURES_RECURSION) ? calls.recursive : 0;
  lp_put_format(sink, ", %s %s%scall%s", lp_format_count(calls.all).text,
                recursive == calls.all ? "recursive " : "",
                calls.tail == calls.all ? "tail " : "", lp_plural(calls.all));
  if (calls.tail > 0 && calls.tail < calls.all) {
    lp_put_format(sink, ", %s as tail call%s", lp_format_count(calls.tail).text,
                  lp_plural(calls.tail));
  }
  if (recursive > 0 && recursive < calls.all) {
    lp_put_format(sink, ", %s recursive", lp_format_count(recursive).text);
  }
}

static void begin_callee(lp_report *report, const lp_table *table,
                         int64_t time_ns, int indent) {
  lp_row row = callee_row(report, time_ns);
  lp_begin_style(report, LP_STYLE_FAINT);
  lp_put_row(report, table, &row);
  lp_put_padding(&report->sink, indent);
  lp_put(&report->sink, "-> ");
}

/* An engine that does not count recursive calls still shows the direct ones. */
static void end_callee(lp_report *report, lp_calls calls, bool is_caller) {
  lp_put_calls(report, calls);
  if (is_caller && !lp_measured(report, LINEPROF_MEASURES_RECURSION)) {
    lp_put(&report->sink, ", recursive");
  }
  lp_end_style(report, LP_STYLE_FAINT);
  lp_end_line(&report->sink);
}

/* Writes as many callees as are worth a row, and sums up the rest. */
static void put_callees(lp_report *report, const lp_table *table,
                        const lp_line_total *line, int indent) {
  size_t count = line->callee_count;
  size_t shown =
      report->view.all || count <= MAIN_CALLEES + 1 ? count : MAIN_CALLEES;
  int64_t rest_ns = line->figures.total_ns - line->figures.self_ns;
  for (size_t index = 0; index < shown; index++) {
    const lp_callee *callee = &line->callees[index];
    begin_callee(report, table, callee->time_ns, indent);
    lp_put_function(report, callee->function, false);
    end_callee(report, lp_true_calls(report, callee->function, callee->calls),
               callee->is_caller);
    rest_ns -= callee->time_ns;
  }
  lp_calls rest = {.all = line->calls};
  for (size_t index = 0; index < count; index++) {
    const lp_callee *callee = &line->callees[index];
    if (index < shown || !lp_is_callable(report, callee->function)) {
      rest.all -= callee->calls.all;
    }
  }
  if (shown < count) {
    begin_callee(report, table, rest_ns, indent);
    lp_put_format(&report->sink, "%s others",
                  lp_format_count((int64_t)(count - shown)).text);
    end_callee(report, rest, false);
  }
}

static void put_reasons(lp_report *report, const lp_table *table,
                        const lp_line_total *line, int indent) {
  for (size_t index = 0; index < line->reason_count; index++) {
    lp_begin_style(report, LP_STYLE_FAINT);
    lp_put_row(report, table, &(lp_row){0});
    lp_put_padding(&report->sink, indent);
    lp_put(&report->sink, "!! ");
    lp_put_reason(report, line->reasons[index]);
    lp_end_style(report, LP_STYLE_FAINT);
    lp_end_line(&report->sink);
  }
}

static int indent_of(lp_text text) {
  lp_text start = {text.bytes,
                   text.size < LONGEST_INDENT ? text.size : LONGEST_INDENT};
  start.size -= lp_skip_blanks(start).size;
  return lp_put_shown(NULL, start, LONGEST_INDENT);
}

void lp_put_code_line(lp_report *report, const lp_table *table,
                      const lp_line_total *line) {
  lp_row row = line_row(report, line);
  lp_text text = lp_line_text(report, line->source, line->line);
  lp_style style = lp_heat_style(report, line->figures.own_ns);
  lp_begin_style(report, style);
  lp_put_row(report, table, &row);
  if (line->line == 0) {
    lp_put(&report->sink, "(on no line of ");
    lp_put_string(report, report->profile->functions[line->function].name,
                  LP_NAME_WIDTH);
    lp_put(&report->sink, ")");
  }
  lp_put_shown(&report->sink, text, LP_SOURCE_WIDTH);
  lp_end_style(report, style);
  lp_end_line(&report->sink);
  put_reasons(report, table, line, indent_of(text) + LP_COLUMN_GAP);
  put_callees(report, table, line, indent_of(text) + LP_COLUMN_GAP);
}
