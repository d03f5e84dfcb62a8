/* What the rows mean whose names are not the profiled program's own. */
#ifndef LINEPROF_REPORT_MEANINGS_H
#define LINEPROF_REPORT_MEANINGS_H

#include "report/report.h"

/* Returns a few words on a function, or NULL if its name says enough. */
const char *lp_meaning_of(const lp_function *function);

/* Notes that a function's name was written, for lp_put_meanings. */
void lp_note_named(lp_report *report, const lp_function *function);

/* Explains the names that were written since the last call, each only once. */
void lp_put_meanings(lp_report *report);

#endif
