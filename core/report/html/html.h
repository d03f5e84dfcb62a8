/* The report for a browser: a fixed page, with a profile's data inside it. */
#ifndef LINEPROF_REPORT_HTML_HTML_H
#define LINEPROF_REPORT_HTML_HTML_H

#include <lineprof/lineprof.h>

/* The two halves of the page, which embed.cmake makes. */
extern const char lp_html_before_data[];
extern const char lp_html_after_data[];

bool lp_write_html(const lineprof_profile *profile, const lineprof_view *view,
                   FILE *out, lineprof_error *error);

#endif
