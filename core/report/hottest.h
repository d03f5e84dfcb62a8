/* The two tables that open a listing. */
#ifndef LINEPROF_REPORT_HOTTEST_H
#define LINEPROF_REPORT_HOTTEST_H

#include "report/report.h"

void lp_put_hottest_lines(lp_report *report, lp_ranking lines);
void lp_put_hottest_functions(lp_report *report);

#endif
