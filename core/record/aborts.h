/* Where a host's compiler gave up, and why. */
#ifndef LINEPROF_RECORD_ABORTS_H
#define LINEPROF_RECORD_ABORTS_H

#include "record/recorder.h"

/* The functions are numbered. Returns false when out of memory. */
bool lp_aborts_copy(const lineprof_recorder *recorder,
                    lineprof_profile *profile);

void lp_aborts_reset(lineprof_recorder *recorder);
void lp_aborts_free(lineprof_recorder *recorder);

#endif
