/* The one sentence that says what made the worst span slow. */
#ifndef LINEPROF_REPORT_STUTTER_H
#define LINEPROF_REPORT_STUTTER_H

#include "report/excess.h"

/* Its `span` is NULL if the profile has none to explain. */
lp_explanation lp_find_worst_span(lp_report *report);

/* Each leaves the line open. */
void lp_put_stutter(lp_report *report, const lp_explanation *worst);

/* Writes "file:line", or a name for what is on no line. */
void lp_put_span_line(lp_report *report, const lp_line_total *line);

/*
 * Writes how a line spent its time, such as ", suspended" or ", in io.read",
 * unless it only ran.
 */
void lp_put_manner(lp_report *report, const lp_excess *excess);

#endif
