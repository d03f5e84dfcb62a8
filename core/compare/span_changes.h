/* The part of a diff that compares the durations of spans. */
#ifndef LINEPROF_COMPARE_SPAN_CHANGES_H
#define LINEPROF_COMPARE_SPAN_CHANGES_H

#include "compare/changes.h"

/* Writes nothing unless a run has spans, and their times can be compared. */
void lp_put_span_changes(const lp_changes *changes);

#endif
