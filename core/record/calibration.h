/* Measures what events cost, by timing the host's probes with and without. */
#ifndef LINEPROF_RECORD_CALIBRATION_H
#define LINEPROF_RECORD_CALIBRATION_H

#include "record/recorder.h"

/*
 * Unless the host brings probes of its own first, the first event will start
 * the bare ones. An injected clock's times are left exactly as read.
 */
void lp_calibration_start(lineprof_recorder *recorder);

/* Measures with these probes, now and from now on. No interval is open. */
void lp_calibration_use(lineprof_recorder *recorder, lineprof_probe_runner *run,
                        void *context);

/* Measures once more, updates the costs, and sets when the next is due. */
void lp_calibration_burst(lineprof_recorder *recorder);

/* A note on what is still in the times, or NULL. */
const char *lp_calibration_caveat(const lineprof_recorder *recorder);

void lp_calibration_free(lineprof_recorder *recorder);

#endif
