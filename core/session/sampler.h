/*
 * Decides when to sample, and what each sample weighs.
 *
 * A sample claims all the time since the last one, as measured, so late or
 * missing ticks lose nothing. Time while the session is paused, or locked for
 * bookkeeping, is never claimed.
 */
#ifndef LINEPROF_SESSION_SAMPLER_H
#define LINEPROF_SESSION_SAMPLER_H

#include "os/clock.h"

enum { LP_MAX_PENDING = 128, LP_ACTIVITIES = LINEPROF_ACTIVITY_HIDDEN + 1 };

typedef struct lp_moment {
  int64_t wall;
  int64_t cpu; /* 0 if the sampler has no use for it */
} lp_moment;

typedef struct lp_weight {
  _Atomic int64_t time_ns;
  _Atomic int64_t count;
} lp_weight;

typedef struct lp_sampler {
  /*
   * Time is claimed up to these readings, of the CPU clock and of the wall
   * clock less the CPU clock. Without a CPU clock, all time is the latter.
   */
  _Atomic int64_t cpu_claimed;
  int64_t wait_claimed;
  lp_moment halted;

  /* Samples that the VM has yet to place. */
  lineprof_sample pending[LP_MAX_PENDING];
  size_t pending_count;
  lp_weight weights[LP_ACTIVITIES]; /* those that have no position */
  bool saw_wait;                    /* one of those includes a wait */
  bool blocked;                     /* that of the running code does */
  int64_t last_blocked;
  int64_t blocked_cpu;
  long blocks;         /* of the VM's thread, at its last sample */
  int64_t calm_from;   /* when it will not have blocked for a while */
  int64_t unseen_wait; /* unclaimed time in waits that no tick fell in */

  int64_t sampled_ns; /* wall time that was recorded, to set the pace by */
  int64_t last_tick;
  int64_t next_tick;
  int64_t settling_ns; /* what placing a sample has cost lately */
  _Atomic int64_t interval;
  _Atomic uint64_t random;
} lp_sampler;

/* The mutex is held for all of these but the last. */
void lp_sampler_start(lineprof_session *session);
void lp_sampler_halt(lineprof_session *session);
void lp_sampler_go_on(lineprof_session *session);

/* These four are called between a halt and its end. */
void lp_sampler_moved(lineprof_session *session); /* to another OS thread */
void lp_sampler_settle(lineprof_session *session);
void lp_sampler_account(lineprof_session *session); /* books the overhead */
int64_t lp_sampler_unclaimed(lineprof_session *session);

/* The timer thread's visit. Returns the wall time of the next. */
int64_t lp_sampler_tick(lineprof_session *session, int64_t now);

/* A tick of the VM thread's CPU timer. It runs in a signal handler. */
void lp_sampler_signal(lineprof_session *session,
                       const lineprof_registers *registers);

#endif
