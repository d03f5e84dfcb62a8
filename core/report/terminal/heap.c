#include "report/terminal/heap.h"

#include "report/advice.h"
#include "report/terminal/grid.h"

#include <stdlib.h>

enum { EXCERPT_WIDTH = 60 };

typedef struct blamed_line {
  const lp_line_total *line;
  int64_t cost; /* in nanoseconds of collection, or in bytes */
} blamed_line;

static int compare_costs(const void *left_line, const void *right_line) {
  const blamed_line *left = left_line;
  const blamed_line *right = right_line;
  int order = lp_compare(right->cost, left->cost);
  return order ? order : lp_compare(left->line - right->line, 0);
}

static void make_blamed_row(const lp_report *report, const void *rows,
                            size_t index, lp_grid_row *row) {
  const lp_figures *figures = &((const blamed_line *)rows)[index].line->figures;
  row->groups[1] = lp_figures_row(report, figures, 0);
  lp_set_time(report, &row->groups[0], LP_COLUMN_SELF, figures->collector_ns);
}

static void put_blamed_label(lp_report *report, const void *rows,
                             size_t index) {
  const lp_line_total *line = ((const blamed_line *)rows)[index].line;
  if (line->line == 0) {
    lp_put_function(report, line->function, false);
    return;
  }
  lp_put_place(&report->sink, report->names[line->source].brief, line->line);
  lp_text text = lp_line_text(report, line->source, line->line);
  if (text.bytes != NULL) {
    lp_put_padding(&report->sink, LP_COLUMN_GAP);
    lp_put_shown(&report->sink, lp_skip_blanks(text), EXCERPT_WIDTH);
  }
}

static void put_blamed_lines(lp_report *report, bool by_bytes) {
  const lp_totals *totals = &report->totals;
  blamed_line *lines =
      lp_report_array(report, totals->line_count, sizeof *lines);
  size_t count = 0;
  for (size_t index = 0; lines != NULL && index < totals->line_count; index++) {
    const lp_line_total *line = &totals->lines[index];
    int64_t cost = by_bytes ? line->figures.bytes : line->figures.collector_ns;
    if (cost > 0 && lp_shows_source(report, line->source)) {
      lines[count++] = (blamed_line){line, cost};
    }
  }
  if (count == 0) {
    return;
  }
  qsort(lines, count, sizeof *lines, compare_costs);
  lp_grid grid = {.label_caption = by_bytes ? "allocated by" : "caused by",
                  .make_row = make_blamed_row,
                  .put_label = put_blamed_label};
  if (by_bytes) {
    lp_add_column(report, &grid.groups[1], LP_COLUMN_BYTES, "bytes");
    lp_add_column(report, &grid.groups[1], LP_COLUMN_ALLOCATIONS, "allocs");
    lp_add_column(report, &grid.groups[1], LP_COLUMN_LIVE, "live");
  } else {
    lp_add_column(report, &grid.groups[0], LP_COLUMN_SELF, "gc ");
    lp_add_column(report, &grid.groups[0], LP_COLUMN_PERCENT, "gc %");
  }
  size_t shown = lp_top_count(report, count);
  lp_put_grid(report, &grid, lines, shown);
  lp_put_left_out(report, count - shown, "line", "--top COUNT");
}

static void put_collection(lp_report *report) {
  lp_sink *sink = &report->sink;
  lp_put_heading(report, "Garbage collection in the whole run");
  if (!lp_measured(report, LINEPROF_MEASURES_COLLECTOR)) {
    lp_put_format(
        sink, "Not measured; %s.\n",
        lp_how_to_measure(report->profile, LINEPROF_MEASURES_COLLECTOR).text);
    return;
  }
  lp_put_share(report, report->totals.collector_ns);
  lp_put_format(sink, "%s\n", lp_cycles_cell(report, " in ").text);
  put_blamed_lines(report, false);
}

static void put_memory(lp_report *report) {
  lp_sink *sink = &report->sink;
  lp_put_heading(report, "Memory in the whole run");
  if (lp_measured(report, LINEPROF_MEASURES_HEAP)) {
    lp_put_format(sink, "The heap peaked at %s and changed by %s.\n",
                  lp_format_bytes(report->profile->peak_bytes).text,
                  lp_format_bytes(report->profile->growth_bytes).text);
  }
  if (!lp_measured(report, LINEPROF_MEASURES_ALLOCATIONS)) {
    lp_put_format(
        sink, "Allocations were not measured; %s.\n",
        lp_how_to_measure(report->profile, LINEPROF_MEASURES_ALLOCATIONS).text);
    return;
  }
  int64_t allocations = report->totals.allocations;
  lp_put_format(sink, "%s allocation%s took %s.\n",
                lp_format_count(allocations).text, lp_plural(allocations),
                lp_format_bytes(report->totals.bytes).text);
  put_blamed_lines(report, true);
}

void lp_put_heap(lp_report *report) {
  put_collection(report);
  put_memory(report);
}
