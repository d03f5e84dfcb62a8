/* The lines that lose most time to the interpreter, and what keeps them there.
 */
#include "report/terminal/views.h"

#include "report/advice.h"
#include "report/header.h"
#include "report/terminal/grid.h"

#include <stdlib.h>

enum { EXCERPT_WIDTH = 70, REASON_INDENT = 6 };

typedef const lp_line_total *line_reference;

static int compare_losses(const void *left_line, const void *right_line) {
  line_reference left = *(const line_reference *)left_line;
  line_reference right = *(const line_reference *)right_line;
  int order =
      lp_compare(right->figures.interpreted_ns, left->figures.interpreted_ns);
  return order ? order : lp_compare(left - right, 0);
}

static bool covers(const lp_abort *abort, const lp_line_total *line) {
  return abort->start == line->function && abort->first_line <= line->line &&
         line->line <= abort->last_line;
}

/* An outer loop is given up because an inner one was, so that says more. */
static bool explains_more(const lp_abort *abort, const lp_abort *other) {
  int span = abort->last_line - abort->first_line;
  int other_span = other->last_line - other->first_line;
  return span != other_span ? span < other_span : abort->count > other->count;
}

/* Why the loop or the function around a line is not compiled, or NULL. */
static const lp_abort *find_obstacle(const lineprof_profile *profile,
                                     const lp_line_total *line) {
  const lp_abort *best = NULL;
  for (size_t index = 0; index < profile->abort_count; index++) {
    const lp_abort *abort = &profile->aborts[index];
    if (covers(abort, line) && (best == NULL || explains_more(abort, best))) {
      best = abort;
    }
  }
  return best;
}

static void begin_reason(lp_report *report) {
  lp_end_line(&report->sink);
  lp_put_padding(&report->sink, REASON_INDENT);
}

static void put_obstacle(lp_report *report, const lp_line_total *line) {
  const lineprof_profile *profile = report->profile;
  const lp_abort *abort = find_obstacle(profile, line);
  const lp_line_total *place =
      abort ? lp_line_of(&report->totals, profile, abort->function, abort->line)
            : NULL;
  if (line->figures.interpreted_ns == 0 ||
      (line->reason_count > 0 && (place == NULL || place == line))) {
    return;
  }
  begin_reason(report);
  if (place == NULL) {
    lp_put(&report->sink,
           "no abort keeps it there. It may be next to a call of a native "
           "function that is never compiled; run too seldom, in a finalizer, "
           "or from code that is not compiled; or be one long operation.");
    return;
  }
  if (place->line > 0 && place != line) {
    lp_put(&report->sink, "held back by ");
    lp_put_place(&report->sink, report->names[place->source].brief,
                 place->line);
    lp_put(&report->sink, ": ");
  }
  lp_put_string(report, abort->reason, LP_REASON_WIDTH);
}

static void make_row(const lp_report *report, const void *rows, size_t index,
                     lp_grid_row *row) {
  const lp_figures *figures = &((const line_reference *)rows)[index]->figures;
  lp_set_time(report, &row->groups[0], LP_COLUMN_SELF, figures->interpreted_ns);
  row->groups[0].cells[LP_COLUMN_COMPILED] = lp_compiled_cell(figures);
  row->style = lp_heat_style(report, figures->interpreted_ns);
}

static void put_label(lp_report *report, const void *rows, size_t index) {
  line_reference line = ((const line_reference *)rows)[index];
  if (line->line == 0) {
    lp_put_function(report, line->function, false);
  } else {
    lp_put_place(&report->sink, report->names[line->source].brief, line->line);
    lp_put_padding(&report->sink, LP_COLUMN_GAP);
    lp_put_shown(&report->sink,
                 lp_skip_blanks(lp_line_text(report, line->source, line->line)),
                 EXCERPT_WIDTH);
  }
  for (size_t reason = 0; reason < line->reason_count; reason++) {
    begin_reason(report);
    lp_put_reason(report, line->reasons[reason]);
  }
  put_obstacle(report, line);
}

static void put_losses(lp_report *report) {
  const lp_totals *totals = &report->totals;
  line_reference *lines =
      lp_report_array(report, totals->line_count, sizeof(line_reference));
  size_t count = 0;
  for (size_t index = 0; lines != NULL && index < totals->line_count; index++) {
    line_reference line = &totals->lines[index];
    if ((line->figures.interpreted_ns > 0 || line->reason_count > 0) &&
        line->source != LP_NONE && lp_shows_source(report, line->source)) {
      lines[count++] = line;
    }
  }
  if (count == 0) {
    lp_put(&report->sink, "None was seen in the interpreter.\n");
    return;
  }
  qsort(lines, count, sizeof(line_reference), compare_losses);
  lp_grid grid = {
      .label_caption = "line", .make_row = make_row, .put_label = put_label};
  lp_add_column(report, &grid.groups[0], LP_COLUMN_SELF, "interpreted ");
  lp_add_column(report, &grid.groups[0], LP_COLUMN_PERCENT, "of run");
  lp_add_column(report, &grid.groups[0], LP_COLUMN_COMPILED, "compiled");
  size_t shown = lp_top_count(report, count);
  lp_put_grid(report, &grid, lines, shown);
  lp_put_left_out(report, count - shown, "line", "--top COUNT");
}

static void put_view(lp_report *report, const void *context) {
  (void)context;
  lp_put_header(report);
  lp_put_heading(report, "Lines that lose most time to the interpreter");
  put_losses(report);
}

bool lp_write_jit(const lineprof_profile *profile, const lineprof_view *view,
                  FILE *out, lineprof_error *error) {
  if (!(profile->measures & LINEPROF_MEASURES_COMPILER)) {
    return lineprof_fail(
        error, LINEPROF_ERROR_USAGE,
        "this profile says nothing of a just-in-time compiler; %s",
        lp_how_to_measure(profile, LINEPROF_MEASURES_COMPILER).text);
  }
  return lp_write_report(profile, view, put_view, NULL, out, error);
}
