/*
 * Which stacks have allocated lately. Their bytes set the collector's pace, so
 * its time is theirs, and not that of the line where it happens to run.
 */
#ifndef LINEPROF_RECORD_CAUSES_H
#define LINEPROF_RECORD_CAUSES_H

#include "record/recorder.h"

/*
 * Keeps the recorder's finished trace as the cause of `bytes`. The collector's
 * time is from now on shared among the causes of the last `horizon` bytes.
 */
void lp_causes_add(lineprof_recorder *recorder, int64_t bytes, int64_t horizon);

/* Books a sample of the collector. Returns false if no cause is known. */
bool lp_causes_book(lineprof_recorder *recorder, lineprof_sample sample);

void lp_causes_forget(lineprof_recorder *recorder);

#endif
