/* How a wired Lua answers the timer thread: it polls, and shows its stack. */
#ifndef LINEPROF_LUA_ENGINES_DISPATCH_POLL_H
#define LINEPROF_LUA_ENGINES_DISPATCH_POLL_H

#include "engines/dispatch/causes.h"
#include "recording/wrap.h"
#include "vm/wiring.h"

typedef struct lp_dispatch {
  lineprof_wiring *wiring;
  lineprof_call_counter *steps; /* those that no line asked of the collector */
  lp_map allocations;
  lp_byte_sampler bytes;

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
