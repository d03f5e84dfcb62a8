/*
 * Sampling under LINEPROF_TIMING_SIGNAL: the ticks of a timer on CPU time, and
 * the waits in which that never fires.
 */
#ifndef LINEPROF_SESSION_TICKS_H
#define LINEPROF_SESSION_TICKS_H

#include "session/samples.h"

/* In the tick's handler. NULL: the VM cannot be asked now. */
void lp_ticks_take(lp_sampler *sampler, const lineprof_registers *registers);
void lp_ticks_arm(lp_sampler *sampler, int64_t time_ns);

/* The session's mutex is held for the rest. This one is the timer thread's. */
void lp_ticks_look_for_wait(lp_sampler *sampler);

/* Books the ticks whose stacks the host has kept. */
void lp_ticks_book_kept(lp_sampler *sampler);

/* Books the ticks so far, or makes them pending. The sampler is halted. */
void lp_ticks_collect(lp_sampler *sampler);

/* Notes why that much CPU time has had no tick, if that is known. */
void lp_ticks_explain(lp_sampler *sampler, int64_t cpu);

#endif
