/* What a report for a terminal says about the run as a whole. */
#ifndef LINEPROF_REPORT_HEADER_H
#define LINEPROF_REPORT_HEADER_H

#include "report/report.h"

/* Writes the command, the engine and the run's figures, then the caveats. */
void lp_put_header(lp_report *report);

/* Writes the warnings and notes that a reader must see before any figure. */
void lp_put_caveats(lp_report *report);

#endif
