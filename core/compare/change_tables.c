#include "compare/change_tables.h"

#include "report/meanings.h"
#include "report/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LABEL_WIDTH = 14, WHOLE_WIDTH = 18, CODE_WIDTH = 80 };

static lp_cell format_growth(const int64_t values[LP_SIDES]) {
  int64_t old = values[LP_OLD];
  int64_t growth = values[LP_NEW] - old;
  if (growth == 0 || old == 0) {
    return growth == 0 ? (lp_cell){"0%"} : (lp_cell){"new"};
  }
  double percent = 100 * (double)growth / (double)old;
  lp_cell cell;
  if (percent >= 900) {
    snprintf(cell.text, sizeof cell.text, "%.30sx",
             lp_format_count(values[LP_NEW] / old).text);
    return cell;
  }
  /* Rounding must suggest neither that nothing changed nor that all is gone. */
  int decimals = fabs(percent) < 0.1 ? (int)ceil(-log10(fabs(percent))) : 1;
  if (percent < -99.9 && values[LP_NEW] > 0) {
    percent = -99.9;
  }
  snprintf(cell.text, sizeof cell.text, "%+.*f%%",
           fabs(percent) >= 100 ? 0 : decimals, percent);
  return cell;
}

lp_cell lp_format_growth(const lp_change *change, lp_metric metric) {
  return format_growth(change->values[metric]);
}

static lp_cell with_sign(int64_t value, lp_cell magnitude) {
  lp_cell cell = {"0"};
  if (value != 0) {
    snprintf(cell.text, sizeof cell.text, "%c%.38s", value < 0 ? '-' : '+',
             magnitude.text);
  }
  return cell;
}

static void put_right(lp_sink *sink, const char *text, int width) {
  lp_put_padding(sink, width - (int)strlen(text));
  lp_put(sink, text);
}

/* ---- The whole run ----------------------------------------------------- */

/* Leaves the line open after the percentage. */
static void put_whole_row(lp_sink *sink, const char *name,
                          const int64_t values[LP_SIDES],
                          lp_cell (*format)(int64_t)) {
  const lp_cell cells[] = {
      format(values[LP_OLD]), format(values[LP_NEW]),
      lp_format_change(values[LP_NEW] - values[LP_OLD], format)};
  lp_put(sink, name);
  lp_put_padding(sink, LABEL_WIDTH - (int)strlen(name));
  for (size_t index = 0; index < sizeof cells / sizeof *cells; index++) {
    put_right(sink, cells[index].text, WHOLE_WIDTH - LP_COLUMN_GAP);
    lp_put_padding(sink, LP_COLUMN_GAP);
  }
  lp_put(sink, format_growth(values).text);
}

static void put_whole_metric(lp_sink *sink, const lp_change *whole,
                             lp_metric metric) {
  bool is_time = metric == LP_METRIC_TIME;
  put_whole_row(sink, lp_metric_names[metric], whole->values[metric],
                is_time ? lp_format_duration : lp_format_count);
  lp_put(sink, is_time && whole->noisy && lp_growth(whole, metric) ? "~" : "");
  lp_end_line(sink);
}

void lp_put_whole_bytes(lp_sink *sink, const char *name, int64_t old,
                        int64_t new) {
  put_whole_row(sink, name, (int64_t[]){old, new}, lp_format_bytes);
  lp_end_line(sink);
}

void lp_put_whole_change(const lp_changes *changes) {
  lp_sink *sink = &changes->match.reports[LP_NEW]->sink;
  lp_end_line(sink);
  put_right(sink, "Old", LABEL_WIDTH + WHOLE_WIDTH - LP_COLUMN_GAP);
  put_right(sink, "New", WHOLE_WIDTH);
  put_right(sink, "Change", WHOLE_WIDTH);
  lp_end_line(sink);
  for (lp_metric metric = 0; metric < LP_METRIC_LIMIT; metric++) {
    if (changes->compares[metric]) {
      put_whole_metric(sink, &changes->whole, metric);
    }
  }
}

/* ---- Lines and functions ----------------------------------------------- */

/* Each metric has two columns: the change, and that as a percentage. */
typedef struct row {
  lp_cell cells[LP_METRIC_LIMIT][2];
  bool noisy;
} row;

typedef struct table {
  const lp_changes *changes;
  const lp_change_list *list;
  bool of_lines;
  lp_report *out;
  lp_time_unit unit;
  int widths[LP_METRIC_LIMIT][2]; /* zero for a metric that is left out */
} table;

/* A row goes by its new name and place, if it still exists. */
static int shown_side(const lp_change *change) {
  return change->items[LP_NEW] == LP_NONE ? LP_OLD : LP_NEW;
}

static bool is_shown(const table *sheet, const lp_change *change) {
  int side = shown_side(change);
  const lp_report *report = sheet->changes->match.reports[side];
  int item = change->items[side];
  return lp_shows_source(report, sheet->of_lines
                                     ? report->totals.lines[item].source
                                     : report->profile->functions[item].source);
}

static row make_captions(const table *sheet) {
  row captions = {.cells = {{{"Instructions"}}, {{"Hits"}}, {{"Calls"}}}};
  lp_cell *time = captions.cells[LP_METRIC_TIME];
  snprintf(time->text, sizeof time->text, "%s %s",
           sheet->of_lines ? "Own" : "Self", sheet->unit.name);
  for (int metric = 0; metric < LP_METRIC_LIMIT; metric++) {
    captions.cells[metric][1] = (lp_cell){"%"};
  }
  return captions;
}

static row make_row(const table *sheet, const lp_change *change) {
  row figures = {.noisy =
                     change->noisy && lp_growth(change, LP_METRIC_TIME) != 0};
  for (lp_metric metric = 0; metric < LP_METRIC_LIMIT; metric++) {
    int64_t growth = lp_growth(change, metric);
    figures.cells[metric][0] =
        with_sign(growth, metric == LP_METRIC_TIME
                              ? lp_format_time(llabs(growth), sheet->unit)
                              : lp_format_count(llabs(growth)));
    if (change->unknown[metric]) {
      figures.cells[metric][0] = LP_UNKNOWN_CELL;
    } else if (growth != 0) {
      figures.cells[metric][1] = lp_format_growth(change, metric);
    } else if (metric == LP_METRIC_TIME && !change->values[metric][LP_OLD]) {
      figures.cells[metric][0] = (lp_cell){"-"}; /* neither run saw any */
    }
  }
  return figures;
}

static void fit_row(table *sheet, row figures) {
  for (int metric = 0; metric < LP_METRIC_LIMIT; metric++) {
    bool wanted = sheet->changes->compares[metric] &&
                  !(sheet->of_lines && metric == LP_METRIC_CALLS);
    for (int part = 0; wanted && part < 2; part++) {
      int width = (int)strlen(figures.cells[metric][part].text);
      if (sheet->widths[metric][part] < width) {
        sheet->widths[metric][part] = width;
      }
    }
  }
}

static void put_figures(const table *sheet, row figures) {
  lp_sink *sink = &sheet->out->sink;
  for (int metric = 0; metric < LP_METRIC_LIMIT; metric++) {
    const int *widths = sheet->widths[metric];
    bool marked = figures.noisy && metric == LP_METRIC_TIME;
    lp_style style = marked ? LP_STYLE_FAINT : LP_STYLE_PLAIN;
    if (widths[0] > 0) {
      lp_begin_style(sheet->out, style);
      put_right(sink, figures.cells[metric][0].text, widths[0]);
      put_right(sink, figures.cells[metric][1].text, widths[1] + 1);
      lp_put(sink, marked ? "~" : "");
      lp_end_style(sheet->out, style);
      lp_put_padding(sink, LP_COLUMN_GAP - marked);
    }
  }
}

static lp_text code_of(const table *sheet, const lp_change *change, int side) {
  lp_report *report = sheet->changes->match.reports[side];
  const lp_line_total *line = &report->totals.lines[change->items[side]];
  return lp_trim(lp_line_text(report, line->source, line->line));
}

static void put_code(const table *sheet, const lp_change *change, int side,
                     const char *mark) {
  lp_sink *sink = &sheet->out->sink;
  const lp_report *report = sheet->changes->match.reports[side];
  const lp_line_total *line = &report->totals.lines[change->items[side]];
  lp_put(sink, mark);
  lp_put_place(sink, report->names[line->source].brief, line->line);
  lp_put_padding(sink, LP_COLUMN_GAP);
  lp_put_shown(sink, code_of(sheet, change, side), CODE_WIDTH);
  lp_end_line(sink);
}

static const char *mark_of(const lp_change *change) {
  if (change->items[LP_OLD] == LP_NONE) {
    return "+ ";
  }
  return change->items[LP_NEW] == LP_NONE ? "- " : "  ";
}

static bool was_edited(const table *sheet, const lp_change *change) {
  if (change->items[LP_OLD] == LP_NONE || change->items[LP_NEW] == LP_NONE) {
    return false;
  }
  lp_text old = code_of(sheet, change, LP_OLD);
  lp_text new = code_of(sheet, change, LP_NEW);
  return old.size > 0 && new.size > 0 &&
         (old.size != new.size || memcmp(old.bytes, new.bytes, old.size) != 0);
}

static void put_line(const table *sheet, const lp_change *change) {
  if (was_edited(sheet, change)) {
    put_code(sheet, change, LP_OLD, "< ");
    put_figures(sheet, (row){0});
    put_code(sheet, change, LP_NEW, "> ");
  } else {
    put_code(sheet, change, shown_side(change), mark_of(change));
  }
}

static void put_function(const table *sheet, const lp_change *change) {
  lp_sink *sink = &sheet->out->sink;
  int side = shown_side(change);
  const lp_report *report = sheet->changes->match.reports[side];
  const lp_function *function =
      &report->profile->functions[change->items[side]];
  lp_put(sink, mark_of(change));
  if (side == LP_NEW) {
    lp_put_function(sheet->out, change->items[side], false);
  } else {
    lp_put_string(sheet->out, function->name, LP_NAME_WIDTH);
    lp_note_named(sheet->out, function);
  }
  if (side == LP_OLD && function->source != LP_NONE) {
    lp_put(sink, " (");
    lp_put_place(sink, report->names[function->source].brief,
                 function->first_line);
    lp_put(sink, ")");
  }
  lp_end_line(sink);
}

/* Fits the rows that will be written, and returns how many pass the filters. */
static int64_t fit_rows(table *sheet) {
  int64_t count = 0;
  fit_row(sheet, make_captions(sheet));
  for (size_t index = 0; index < sheet->list->count; index++) {
    const lp_change *change = &sheet->list->items[index];
    if (is_shown(sheet, change) && count++ < sheet->out->view.top) {
      fit_row(sheet, make_row(sheet, change));
    }
  }
  return count;
}

static void put_rows(const table *sheet, int64_t count) {
  int64_t left = count;
  for (const lp_change *change = sheet->list->items; left > 0; change++) {
    if (is_shown(sheet, change)) {
      put_figures(sheet, make_row(sheet, change));
      (sheet->of_lines ? put_line : put_function)(sheet, change);
      left--;
    }
  }
}

static void put_table(const lp_changes *changes, const lp_change_list *list,
                      const char *heading) {
  const int64_t *times = changes->whole.values[LP_METRIC_TIME];
  table sheet = {.changes = changes,
                 .list = list,
                 .of_lines = list == &changes->lines,
                 .out = changes->match.reports[LP_NEW],
                 .unit = lp_time_unit_for(
                     times[times[LP_NEW] > times[LP_OLD] ? LP_NEW : LP_OLD])};
  lp_sink *sink = &sheet.out->sink;
  int64_t count = fit_rows(&sheet);
  int64_t shown = count < sheet.out->view.top ? count : sheet.out->view.top;
  if (list->count == 0) {
    return;
  }
  lp_put_heading(sheet.out, heading);
  if (shown > 0) {
    put_figures(&sheet, make_captions(&sheet));
    lp_put(sink, sheet.of_lines ? "  Line" : "  Function");
    lp_end_line(sink);
    put_rows(&sheet, shown);
  }
  if (count > shown) {
    lp_put_format(sink, "(%s smaller; --top shows more)\n",
                  lp_format_count(count - shown).text);
  }
  if ((int64_t)list->count > count) {
    lp_put_format(sink, "(%s hidden by the filters)\n",
                  lp_format_count((int64_t)list->count - count).text);
  }
}

void lp_put_changed_lines(const lp_changes *changes) {
  put_table(changes, &changes->lines, "Lines that changed most");
}

void lp_put_changed_functions(const lp_changes *changes) {
  put_table(changes, &changes->functions, "Functions that changed most");
}
