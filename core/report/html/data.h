/* Writes JSON that can stand inside a page. Each value follows `before`. */
#ifndef LINEPROF_REPORT_HTML_DATA_H
#define LINEPROF_REPORT_HTML_DATA_H

#include "report/report.h"

/* The inside of a string, without its quotes. */
void lp_html_characters(lp_sink *sink, lp_text text);

void lp_html_text(lp_sink *sink, const char *before, const char *text);
void lp_html_integer(lp_sink *sink, const char *before, int64_t value);
void lp_html_boolean(lp_sink *sink, const char *before, bool value);

/* A string of what `body` writes for a terminal, with no colour. */
void lp_html_rendered(lp_report *report, const char *before,
                      lp_report_body *body, const void *context);

#endif
