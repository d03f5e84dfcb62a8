/* Rows of annotated source: a line's figures, its text, and what it called. */
#ifndef LINEPROF_REPORT_ANNOTATE_H
#define LINEPROF_REPORT_ANNOTATE_H

#include "report/table.h"

/* Returns the columns, wide enough for every line that the filters show. */
lp_table lp_source_table(lp_report *report);

void lp_put_source_captions(lp_report *report, const lp_table *table);

/* Writes a line without code. */
void lp_put_plain_line(lp_report *report, const lp_table *table, int source,
                       int64_t line);

/* Writes a line with code and, under it, what it called. */
void lp_put_code_line(lp_report *report, const lp_table *table,
                      const lp_line_total *line);

/* Writes a phrase such as ", 12 tail calls", if any calls were counted. */
void lp_put_calls(lp_report *report, lp_calls calls);

/* Writes a row that stands for lines left out. */
void lp_put_fold(lp_report *report, const lp_table *table);

#endif
