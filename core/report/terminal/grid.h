/*
 * A table with several percentages, each with its own noise mark: groups of the
 * listing's columns side by side, and then a label.
 */
#ifndef LINEPROF_REPORT_TERMINAL_GRID_H
#define LINEPROF_REPORT_TERMINAL_GRID_H

#include "report/table.h"

enum { LP_GROUP_LIMIT = 4 };

typedef struct lp_grid_row {
  lp_row groups[LP_GROUP_LIMIT];
  lp_style style;
} lp_grid_row;

typedef struct lp_grid {
  lp_table groups[LP_GROUP_LIMIT];
  const char *label_caption;

  /* Both get `rows`. Each row is made twice: to fit it, and to write it. */
  void (*make_row)(const lp_report *report, const void *rows, size_t index,
                   lp_grid_row *row);
  void (*put_label)(lp_report *report, const void *rows, size_t index);
} lp_grid;

/* Writes the captions and `count` rows. */
void lp_put_grid(lp_report *report, lp_grid *grid, const void *rows,
                 size_t count);

/* Fills one column of a group with a time, and another with its percentage. */
void lp_set_time(const lp_report *report, lp_row *group, lp_column column,
                 int64_t time_ns);

/* Returns how many of `count` ranked rows the settings ask for. */
size_t lp_top_count(const lp_report *report, size_t count);

/* Writes "Not shown: 12 more lines.", and how to see them, if there are any. */
void lp_put_left_out(lp_report *report, size_t count, const char *noun,
                     const char *advice);

/* Writes a phrase such as "45.2 ms (12.5%)". */
void lp_put_share(lp_report *report, int64_t time_ns);

/* Writes "line 12 -> " before a callee, or the arrow alone for line 0. */
void lp_put_calling_line(lp_report *report, int line);

#endif
