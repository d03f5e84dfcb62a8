/* Measures what events cost, by timing the host's probes with and without. */
#ifndef LINEPROF_RECORD_CALIBRATION_H
#define LINEPROF_RECORD_CALIBRATION_H

#include "record/recorder.h"

/* Measures once more, updates the costs, and sets when the next is due. */
void lp_calibration_burst(lineprof_recorder *recorder);

void lp_calibration_free(lineprof_recorder *recorder);

#endif
