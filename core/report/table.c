#include "report/table.h"

#include "report/meanings.h"

#include <limits.h>
#include <string.h>

static const double warm_share = 0.01;
static const double hot_share = 0.05;

lp_style lp_heat_style(const lp_report *report, int64_t time_ns) {
  double share = lp_share(report, time_ns);
  if (share >= hot_share) {
    return LP_STYLE_HOT;
  }
  return share >= warm_share ? LP_STYLE_WARM : LP_STYLE_PLAIN;
}

void lp_begin_style(lp_report *report, lp_style style) {
  static const char *const codes[] = {[LP_STYLE_PLAIN] = "",
                                      [LP_STYLE_FAINT] = "\033[2m",
                                      [LP_STYLE_BOLD] = "\033[1m",
                                      [LP_STYLE_WARM] = "\033[33m",
                                      [LP_STYLE_HOT] = "\033[1;31m"};
  if (report->color) {
    lp_put(&report->sink, codes[style]);
  }
}

void lp_end_style(lp_report *report, lp_style style) {
  if (report->color && style != LP_STYLE_PLAIN) {
    lp_put(&report->sink, "\033[0m");
  }
}

void lp_put_heading(lp_report *report, const char *heading) {
  lp_end_line(&report->sink);
  lp_begin_style(report, LP_STYLE_BOLD);
  lp_put(&report->sink, heading);
  lp_end_style(report, LP_STYLE_BOLD);
  lp_end_line(&report->sink);
}

/* No character is over four bytes, so the rest could never be shown. */
static lp_text start_of(const char *string, int limit) {
  return (lp_text){string, strnlen(string, 4 * ((size_t)limit + 1))};
}

int lp_put_string(lp_report *report, const char *string, int limit) {
  return lp_put_shown(&report->sink, start_of(string, limit), limit);
}

int lp_string_width(const char *string, int limit) {
  return lp_put_shown(NULL, start_of(string, limit), limit);
}

int lp_put_place(lp_sink *sink, const char *file, int line) {
  char number[16] = "";
  if (line > 0) {
    snprintf(number, sizeof number, ":%d", line);
  }
  int width = lp_put_shown(sink, lp_text_of(file), INT_MAX);
  return width + lp_put_shown(sink, lp_text_of(number), INT_MAX);
}

/* An anonymous function's name is its place already. */
static bool is_named_after(const lp_function *function, const char *file) {
  char number[16];
  snprintf(number, sizeof number, ":%d", function->first_line);
  size_t length = strlen(file);
  return strncmp(function->name, file, length) == 0 &&
         strcmp(function->name + length, number) == 0;
}

void lp_put_function(lp_report *report, int index, bool whole_path) {
  const lp_function *function = &report->profile->functions[index];
  lp_put_string(report, function->name, LP_NAME_WIDTH);
  if (function->source == LP_NONE) {
    lp_note_named(report, function);
    return;
  }
  const lp_source_name *name = &report->names[function->source];
  const char *file = whole_path ? name->path : name->brief;
  if (!is_named_after(function, file)) {
    lp_put(&report->sink, " (");
    lp_put_place(&report->sink, file, function->first_line);
    lp_put(&report->sink, ")");
  }
}

void lp_add_column(const lp_report *report, lp_table *table, lp_column column,
                   const char *caption) {
  static const unsigned needs[LP_COLUMN_LIMIT] = {
      [LP_COLUMN_COUNT] = LINEPROF_MEASURES_COUNTS,
      [LP_COLUMN_PER_HIT] = LINEPROF_MEASURES_COUNTS,
      [LP_COLUMN_COMPILED] = LINEPROF_MEASURES_COMPILER,
      [LP_COLUMN_COLLECTOR] = LINEPROF_MEASURES_COLLECTOR,
      [LP_COLUMN_BYTES] = LINEPROF_MEASURES_ALLOCATIONS,
      [LP_COLUMN_ALLOCATIONS] = LINEPROF_MEASURES_ALLOCATIONS};
  bool is_live = column == LP_COLUMN_LIVE || column == LP_COLUMN_OBJECTS;
  if ((needs[column] != 0 && !lp_measured(report, needs[column])) ||
      (is_live && !lp_knows_live(report->profile))) {
    return;
  }
  lp_cell *cell = &table->captions.cells[column];
  bool timed = caption[strlen(caption) - 1] == ' ';
  table->widths[column] = snprintf(cell->text, sizeof cell->text, "%s%s",
                                   caption, timed ? report->unit.name : "");
}

void lp_fit_row(lp_table *table, const lp_row *row) {
  for (int column = 0; column < LP_COLUMN_LIMIT; column++) {
    int width = (int)strlen(row->cells[column].text);
    if (table->widths[column] > 0 && table->widths[column] < width) {
      table->widths[column] = width;
    }
  }
}

void lp_put_row(lp_report *report, const lp_table *table, const lp_row *row) {
  lp_sink *sink = &report->sink;
  for (int column = 0; column < LP_COLUMN_LIMIT; column++) {
    if (table->widths[column] == 0) {
      continue;
    }
    const char *text = row->cells[column].text;
    bool marked = row->noisy && column == LP_COLUMN_PERCENT;
    lp_put_padding(sink, table->widths[column] - (int)strlen(text));
    lp_put(sink, text);
    lp_put(sink, marked ? "~" : "");
    lp_put_padding(sink, LP_COLUMN_GAP - marked);
  }
}

lp_cell lp_time_cell(const lp_report *report, int64_t time_ns) {
  return time_ns == 0 ? (lp_cell){"-"} : lp_format_time(time_ns, report->unit);
}

lp_cell lp_compiled_cell(const lp_figures *figures) {
  return figures->self_ns > 0
             ? lp_format_percent(figures->compiled_ns, figures->self_ns)
             : (lp_cell){""};
}

void lp_put_reason(lp_report *report, lp_reason reason) {
  lp_put_format(&report->sink,
                "%s abort%s: ", lp_format_count(reason.count).text,
                lp_plural(reason.count));
  lp_put_string(report, reason.text, LP_REASON_WIDTH);
}

static lp_cell live_cell(const lp_report *report, int64_t amount,
                         lp_cell (*format)(int64_t)) {
  return report->profile->is_interval || amount < 0
             ? lp_format_change(amount, format)
             : format(amount);
}

lp_cell lp_live_bytes_cell(const lp_report *report, int64_t bytes) {
  return live_cell(report, bytes, lp_format_bytes);
}

lp_cell lp_live_objects_cell(const lp_report *report, int64_t objects) {
  return live_cell(report, objects, lp_format_count);
}

lp_cell lp_calls_cell(const lp_report *report, int function) {
  const lp_function_total *total = &report->totals.functions[function];
  if (!lp_is_callable(report, function)) {
    return (lp_cell){""};
  }
  return lp_lacks_calls(total) ? LP_UNKNOWN_CELL
                               : lp_format_count(total->calls.all);
}

lp_row lp_figures_row(const lp_report *report, const lp_figures *figures,
                      int64_t main_ns) {
  lp_row row = {.noisy = lp_is_noise(report, main_ns)};
  lp_cell *cells = row.cells;
  cells[LP_COLUMN_COUNT] =
      lp_lacks_hits(figures) ? LP_UNKNOWN_CELL : lp_format_count(figures->hits);
  cells[LP_COLUMN_TOTAL] = lp_time_cell(report, figures->total_ns);
  cells[LP_COLUMN_SELF] = lp_time_cell(report, figures->self_ns);
  cells[LP_COLUMN_OWN] = lp_time_cell(report, figures->own_ns);
  cells[LP_COLUMN_COMPILED] = lp_compiled_cell(figures);
  if (figures->hits > 0 && figures->total_ns > 0) {
    cells[LP_COLUMN_PER_HIT] =
        lp_format_per_event(figures->total_ns, figures->hits);
  }
  if (main_ns > 0) {
    cells[LP_COLUMN_PERCENT] =
        lp_format_percent(main_ns, report->totals.program_ns);
  }
  if (figures->collector_ns > 0) {
    cells[LP_COLUMN_COLLECTOR] = lp_time_cell(report, figures->collector_ns);
  }
  if (figures->suspended_ns > 0) {
    cells[LP_COLUMN_SUSPENDED] = lp_time_cell(report, figures->suspended_ns);
  }
  if (figures->bytes > 0 || figures->allocations > 0) {
    cells[LP_COLUMN_BYTES] = lp_format_bytes(figures->bytes);
    cells[LP_COLUMN_ALLOCATIONS] = lp_format_count(figures->allocations);
  }
  if (figures->live_bytes != 0) {
    cells[LP_COLUMN_LIVE] = lp_live_bytes_cell(report, figures->live_bytes);
    cells[LP_COLUMN_OBJECTS] =
        lp_live_objects_cell(report, figures->live_objects);
  }
  return row;
}
