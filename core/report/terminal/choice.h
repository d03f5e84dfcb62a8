/* The functions that the `function` setting picks, and their order. */
#ifndef LINEPROF_REPORT_TERMINAL_CHOICE_H
#define LINEPROF_REPORT_TERMINAL_CHOICE_H

#include "report/report.h"

/* Writes what follows the header, given the functions to show, in order. */
typedef void lp_view_body(lp_report *report, lp_ranking functions);

/*
 * Writes the header and has `body` write the rest. If the settings ask for a
 * function or a figure that the profile lacks, it fails and writes nothing.
 */
bool lp_write_view(const lineprof_profile *profile, const lineprof_view *view,
                   lp_view_body *body, FILE *out, lineprof_error *error);

/* Writes a function's name as a heading, then its times and calls. */
void lp_put_function_title(lp_report *report, size_t function);

/* Refuses --sort live for a profile that has no such figure. */
bool lp_check_live(const lineprof_profile *profile, lineprof_error *error);

#endif
