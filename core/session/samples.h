/* A sampler's state, and how a sample claims time and is put on a stack. */
#ifndef LINEPROF_SESSION_SAMPLES_H
#define LINEPROF_SESSION_SAMPLES_H

#include "os/cpu_timer.h"
#include "os/waits.h"
#include "record/recorder.h"
#include "timing/pace.h"

enum { LP_MAX_PENDING = 128 };

/* A tick's time belongs to a lineprof_activity, or to this. */
enum { LP_TICK_WAS_LATE = LINEPROF_ACTIVITY_HIDDEN + 1, LP_TICK_KINDS };

typedef struct lp_moment {
  int64_t wall;
  int64_t cpu; /* 0 if the sampler has no use for it */
} lp_moment;

typedef struct lp_weight {
  _Atomic int64_t time_ns;
  _Atomic int64_t count;
} lp_weight;

/* The wait that the timer thread found the VM in, when it last looked. */
typedef struct lp_wait {
  bool is_open;  /* it may have gone on since */
  int64_t cpu;   /* where the CPU clock stood */
  int64_t since; /* the wall time at which it was first seen there */
  lineprof_tracing tracing;
  lp_trace trace;
  lineprof_activity activity; /* in its place, for a host with no `trace` */
} lp_wait;

/* A tick whose stack the host has kept, in the slot of the same number. */
typedef struct lp_kept_tick {
  int kind;
  int64_t time_ns;
  int64_t cost_ns; /* of keeping the stack */
  lp_moment at;
  long blocks;
} lp_kept_tick;

typedef struct lp_sampler {
  const lineprof_host *host;
  lineprof_recorder *recorder;
  lp_cpu_timer *cpu_timer;
  int64_t rate;
  bool filters; /* the host keeps only the samples inside wrapped calls */
  atomic_bool on;

  /*
   * Time is claimed up to these readings, of the CPU clock and of the wall
   * clock less the CPU clock. Without a CPU clock, all time is the latter.
   */
  _Atomic int64_t cpu_claimed;
  int64_t wait_claimed;
  lp_moment halted;

  /* Samples that have yet to be placed on a stack. */
  lineprof_sample pending[LP_MAX_PENDING];
  size_t pending_count;
  lp_weight ticks[LP_TICK_KINDS];
  _Atomic int64_t user_ns;  /* of the VM's thread, at its last tick */
  _Atomic int64_t armed_ns; /* how much CPU time the next was to come after */
  atomic_bool was_blocked;  /* a late tick was, and that has yet to be noted */

  /* A ring: the handler adds to it, and whoever holds the session books. */
  lp_kept_tick kept[LINEPROF_KEPT_STACKS];
  atomic_uint kept_added;
  atomic_uint kept_booked;

  lp_sleep_watch sleep;
  lp_wait wait;
  long blocks;                /* of the VM's thread, at its last sample */
  int64_t calm_from;          /* when it will not have blocked for a while */
  int64_t script_waits_until; /* the same for waits inside a script */
  int64_t unseen_wait;        /* unclaimed time in waits that no look fell in */

  lp_pace pace;
  int64_t last_look;
  int64_t next_look;
} lp_sampler;

static inline bool lp_uses_signal(const lp_sampler *sampler) {
  return sampler->host->timing == LINEPROF_TIMING_SIGNAL;
}

lp_moment lp_read_moment(lp_sampler *sampler);
int64_t lp_unclaimed_wait(const lp_sampler *sampler, lp_moment now);

/* Each returns the time that it claimed. The first is safe in a handler. */
int64_t lp_claim_cpu(lp_sampler *sampler, int64_t cpu);
int64_t lp_claim_wait(lp_sampler *sampler, int64_t time_ns);

/* Has the host list its stack in the recorder's `trace`. */
lineprof_tracing lp_take_trace(lp_sampler *sampler);

void lp_book_row(lp_sampler *sampler, int row, lineprof_sample sample);
void lp_add_pending(lp_sampler *sampler, lineprof_sample sample);
void lp_place_pending(lp_sampler *sampler);

/* Finds where some coroutines with open spans were, in the last samples. */
void lp_look_at_suspended(lp_sampler *sampler);

#endif
