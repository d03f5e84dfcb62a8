/*
 * Threads that take turns in one VM. Each has a time of its own, which goes on
 * while another has the VM, and is booked when it is next looked at. So the
 * recorded time is the sum of the threads' times, and exceeds the clock's by
 * `overlap_ns`.
 */
#ifndef LINEPROF_RECORD_THREADS_H
#define LINEPROF_RECORD_THREADS_H

#include "record/recorder.h"

/* The interval is closed for each of these. */

void lp_threads_switch(lineprof_recorder *recorder, lineprof_stack *stack);

/* Books the time of every absent thread so far, or drops it during a pause. */
void lp_threads_settle(lineprof_recorder *recorder);

/* Stops the time of the absent thread that has `stack`, or of all if NULL. */
void lp_threads_forget(lineprof_recorder *recorder,
                       const lineprof_stack *stack);

#endif
