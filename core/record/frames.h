/* The stack that a host lists with lineprof_add_frame, and samples on it. */
#ifndef LINEPROF_RECORD_FRAMES_H
#define LINEPROF_RECORD_FRAMES_H

#include "record/recorder.h"

void lp_trace_begin(lineprof_recorder *recorder);

/* Ends a listing: turns the recorder's trace to run from the outermost. */
void lp_trace_finish(lineprof_recorder *recorder);

/* Makes a finished trace end at a position, and under any collector's row. */
void lp_trace_cut(lp_trace *trace, const void *position);

/* Books a sample on a finished trace, at the sample's position. */
void lp_trace_book(lineprof_recorder *recorder, const lp_trace *trace,
                   lineprof_sample sample);

#endif
