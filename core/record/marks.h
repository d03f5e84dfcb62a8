/* The functions that the `span` option marks as spans. */
#ifndef LINEPROF_RECORD_MARKS_H
#define LINEPROF_RECORD_MARKS_H

#include "record/recorder.h"

/* `list` is the option's value, or NULL. Returns false when out of memory. */
bool lp_marks_start(lineprof_recorder *recorder, const char *list);

/* Sets `is_span`, for a function that is new or has a new name. */
void lp_marks_apply(const lineprof_recorder *recorder,
                    lineprof_function *function);

/* Notes each of the option's values that has led to no span. */
void lp_marks_note_unused(lineprof_recorder *recorder);

#endif
