/* How a wired Lua answers the timer thread: it polls, and shows its stack. */
#ifndef LINEPROF_LUA_ENGINES_DISPATCH_POLL_H
#define LINEPROF_LUA_ENGINES_DISPATCH_POLL_H

#include "recording/wrap.h"
#include "vm/wiring.h"

/* Straight code seldom allocates more samples than this between two polls. */
enum { LP_MOST_WAITING = 16 };

/* The allocations that are sampled, to blame the collector's time on. */
typedef struct lp_sampled_allocations {
  double gap; /* the mean number of bytes between two */
  uint64_t random;
  size_t count; /* of those that wait for a poll */
  struct {
    const void *position;
    int64_t bytes;
  } waiting[LP_MOST_WAITING];
} lp_sampled_allocations;

typedef struct lp_dispatch {
  lineprof_wiring *wiring;
  lineprof_call_counter *steps; /* those that no line asked of the collector */
  lp_map allocations;
  lp_sampled_allocations sampled;

  /* How the stack differs from the one that pending samples belong to. */
  const vm_frame *entering;
  const vm_proto *returned;
} lp_dispatch;

/* Polls the session. `entering` is a frame that was just pushed, or NULL. */
void lp_dispatch_poll(lineprof_wiring *wiring, const vm_frame *entering,
                      const vm_proto *returned);

/* The session's `trace` callback. */
lineprof_tracing lp_dispatch_trace(void *context);

#endif
