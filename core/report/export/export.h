/* The files that other tools read. See docs/exports.md. */
#ifndef LINEPROF_REPORT_EXPORT_EXPORT_H
#define LINEPROF_REPORT_EXPORT_EXPORT_H

#include "report/report.h"

/* Each is in the file of its name, and takes no context. */
lp_report_body lp_put_callgrind;
lp_report_body lp_put_dprof;
lp_report_body lp_put_folded;
lp_report_body lp_put_lcov;
lp_report_body lp_put_pprof;
lp_report_body lp_put_speedscope;
lp_report_body lp_put_trace;

/* Whether a tracefile would list any file. */
bool lp_lcov_has_files(const lineprof_profile *profile,
                       const lineprof_view *view);

#endif
