/* The page's data on spans. */
#ifndef LINEPROF_REPORT_HTML_SPANS_H
#define LINEPROF_REPORT_HTML_SPANS_H

#include "report/report.h"

/* Writes the members "spans" and, if there is one, "stutter". */
void lp_html_spans(lp_report *report);

#endif
