/*
 * Takes the samples of one session, and decides what each weighs.
 *
 * A sample claims all the time since the last one, as measured, so late or
 * missing ticks lose nothing. Time while the session is paused, or locked for
 * bookkeeping, is never claimed.
 */
#ifndef LINEPROF_SESSION_SAMPLER_H
#define LINEPROF_SESSION_SAMPLER_H

#include "session/samples.h"

/*
 * The session's mutex is held for all of these. Starting needs the first five
 * fields, and a forked child starts again.
 */
void lp_sampler_start(lp_sampler *sampler);
void lp_sampler_free(lp_sampler *sampler);

/* Around the profiler's own work, whose time is overhead. */
void lp_sampler_halt(lp_sampler *sampler);
void lp_sampler_go_on(lp_sampler *sampler);

/* These four are called between those two. */
void lp_sampler_moved(lp_sampler *sampler); /* to another OS thread */
void lp_sampler_settle(lp_sampler *sampler);
void lp_sampler_switch(lp_sampler *sampler, bool on);

/* Returns the time that is on no stack yet, and notes why if that is known. */
int64_t lp_sampler_unplaced(lp_sampler *sampler);

/*
 * The timer thread's visit. Returns the wall time of the next, which is late if
 * the session is `held` back.
 */
int64_t lp_sampler_look(lp_sampler *sampler, int64_t now, bool held);

#endif
