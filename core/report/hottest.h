/* The tables that open a listing. */
#ifndef LINEPROF_REPORT_HOTTEST_H
#define LINEPROF_REPORT_HOTTEST_H

#include "report/report.h"

void lp_put_hottest_lines(lp_report *report, lp_ranking lines);
void lp_put_hottest_functions(lp_report *report);

/* Writes all the lines of a ranking by live bytes, or by bytes allocated. */
void lp_put_heaviest_lines(lp_report *report, lp_ranking lines, bool by_live);

/* The top few by live bytes, or else by bytes allocated, if there are any. */
void lp_put_top_memory(lp_report *report);

#endif
