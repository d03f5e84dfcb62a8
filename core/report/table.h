/* The pieces that reports for a terminal are made of. */
#ifndef LINEPROF_REPORT_TABLE_H
#define LINEPROF_REPORT_TABLE_H

#include "report/report.h"

enum {
  LP_NAME_WIDTH = 60,
  LP_SOURCE_WIDTH = 120,
  LP_REASON_WIDTH = 300,
  LP_COLUMN_GAP = 2
};

typedef enum lp_style {
  LP_STYLE_PLAIN,
  LP_STYLE_FAINT,
  LP_STYLE_BOLD,
  LP_STYLE_WARM,
  LP_STYLE_HOT
} lp_style;

lp_style lp_heat_style(const lp_report *report, int64_t time_ns);

/* Each does nothing when colour is off. A style ends before its line does. */
void lp_begin_style(lp_report *report, lp_style style);
void lp_end_style(lp_report *report, lp_style style);

/* Writes a blank line, then a heading. */
void lp_put_heading(lp_report *report, const char *heading);

/* Writes a string from a profile safely, and returns its width. */
int lp_put_string(lp_report *report, const char *string, int limit);

/* The columns that lp_put_string would take. */
int lp_string_width(const char *string, int limit);

/*
 * Writes "file:line", or the file alone for line 0, and returns the width.
 * With a NULL sink it only measures.
 */
int lp_put_place(lp_sink *sink, const char *file, int line);

/* Writes a function's name and its place, by the file's path or brief name. */
void lp_put_function(lp_report *report, int index, bool whole_path);

typedef enum lp_column {
  LP_COLUMN_LINE,
  LP_COLUMN_COUNT, /* hits or calls */
  LP_COLUMN_TOTAL,
  LP_COLUMN_SELF,
  LP_COLUMN_PER_HIT,
  LP_COLUMN_OWN,
  LP_COLUMN_PERCENT,
  LP_COLUMN_COMPILED,
  LP_COLUMN_COLLECTOR,
  LP_COLUMN_SUSPENDED,
  LP_COLUMN_BYTES,
  LP_COLUMN_ALLOCATIONS,
  LP_COLUMN_LIVE,
  LP_COLUMN_OBJECTS,
  LP_COLUMN_LIMIT
} lp_column;

/* The figures at the left of a row. What follows them is the caller's. */
typedef struct lp_row {
  lp_cell cells[LP_COLUMN_LIMIT];
  bool noisy;
} lp_row;

/* Every row is fitted before any is written, so no figure breaks a column. */
typedef struct lp_table {
  lp_row captions; /* a column without one is left out */
  int widths[LP_COLUMN_LIMIT];
} lp_table;

/*
 * Captions a column, unless the engine did not measure its figure. In
 * `caption`, a final space asks for the report's unit of time.
 */
void lp_add_column(const lp_report *report, lp_table *table, lp_column column,
                   const char *caption);

void lp_fit_row(lp_table *table, const lp_row *row);
void lp_put_row(lp_report *report, const lp_table *table, const lp_row *row);

/* A time in the report's unit, or "-" for none. */
lp_cell lp_time_cell(const lp_report *report, int64_t time_ns);

/* The share of the self time that was in compiled code, or empty. */
lp_cell lp_compiled_cell(const lp_figures *figures);

/* Writes a phrase such as "11 aborts: " and the reason. */
void lp_put_reason(lp_report *report, lp_reason reason);

/* In an interval these are changes, and have a sign. */
lp_cell lp_live_bytes_cell(const lp_report *report, int64_t bytes);
lp_cell lp_live_objects_cell(const lp_report *report, int64_t objects);

/* The calls that a function received; empty if programs do not call it. */
lp_cell lp_calls_cell(const lp_report *report, int function);

/* Fills all but the line. The percent and the noise mark follow `main_ns`. */
lp_row lp_figures_row(const lp_report *report, const lp_figures *figures,
                      int64_t main_ns);

#endif
