#include "report/terminal/grid.h"

static void put_captions(lp_report *report, const lp_grid *grid) {
  lp_begin_style(report, LP_STYLE_FAINT);
  for (int group = 0; group < LP_GROUP_LIMIT; group++) {
    lp_put_row(report, &grid->groups[group], &grid->groups[group].captions);
  }
  lp_put(&report->sink, grid->label_caption);
  lp_end_style(report, LP_STYLE_FAINT);
  lp_end_line(&report->sink);
}

void lp_put_grid(lp_report *report, lp_grid *grid, const void *rows,
                 size_t count) {
  for (size_t index = 0; index < count; index++) {
    lp_grid_row row = {0};
    grid->make_row(report, rows, index, &row);
    for (int group = 0; group < LP_GROUP_LIMIT; group++) {
      lp_fit_row(&grid->groups[group], &row.groups[group]);
    }
  }
  put_captions(report, grid);
  for (size_t index = 0; index < count; index++) {
    lp_grid_row row = {0};
    grid->make_row(report, rows, index, &row);
    lp_begin_style(report, row.style);
    for (int group = 0; group < LP_GROUP_LIMIT; group++) {
      lp_put_row(report, &grid->groups[group], &row.groups[group]);
    }
    lp_end_style(report, row.style);
    grid->put_label(report, rows, index);
    lp_end_line(&report->sink);
  }
}

void lp_set_time(const lp_report *report, lp_row *group, lp_column column,
                 int64_t time_ns) {
  group->cells[column] = lp_time_cell(report, time_ns);
  group->noisy = lp_is_noise(report, time_ns);
  if (time_ns > 0) {
    group->cells[LP_COLUMN_PERCENT] =
        lp_format_percent(time_ns, report->totals.program_ns);
  }
}

size_t lp_top_count(const lp_report *report, size_t count) {
  size_t top = (size_t)report->view.top;
  return report->view.all || count < top ? count : top;
}

void lp_put_left_out(lp_report *report, size_t count, const char *noun,
                     const char *advice) {
  if (count > 0) {
    lp_put_format(&report->sink, "Not shown: %s more %s%s. Use %s or --all.\n",
                  lp_format_count((int64_t)count).text, noun,
                  lp_plural((int64_t)count), advice);
  }
}

void lp_put_share(lp_report *report, int64_t time_ns) {
  lp_put_format(&report->sink, "%s (%s%s)", lp_format_duration(time_ns).text,
                lp_format_percent(time_ns, report->totals.program_ns).text,
                lp_is_noise(report, time_ns) ? "~" : "");
}

void lp_put_calling_line(lp_report *report, int line) {
  if (line > 0) {
    lp_put_format(&report->sink, "line %d ", line);
  }
  lp_put(&report->sink, "-> ");
}
