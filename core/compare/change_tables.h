/* The tables of a diff, written to the new profile's report. */
#ifndef LINEPROF_COMPARE_CHANGE_TABLES_H
#define LINEPROF_COMPARE_CHANGE_TABLES_H

#include "compare/changes.h"

/* A change as a share of the old value: "+12.5%", "-0.003%", "0%" or "new". */
lp_cell lp_format_growth(const lp_change *change, lp_metric metric);

void lp_put_whole_change(const lp_changes *changes);
void lp_put_changed_lines(const lp_changes *changes);
void lp_put_changed_functions(const lp_changes *changes);

/* One more row for the table of the whole run. */
void lp_put_whole_bytes(lp_sink *sink, const char *name, int64_t old,
                        int64_t new);

#endif
