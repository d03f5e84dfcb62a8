/* The dispatch engine: counters in a wired Lua's loop, and a timer thread. */
#ifndef LINEPROF_LUA_DISPATCH_DISPATCH_H
#define LINEPROF_LUA_DISPATCH_DISPATCH_H

#include "dispatch/tally.h"
#include "recording.h"

/* What the two keys of an entry in the wiring's `calls` mean. */
typedef struct lp_call_site {
  uintptr_t caller_key;
  uintptr_t callee_key;
  lineprof_frame caller;
  lineprof_function *callee;
} lp_call_site;

typedef struct lp_dispatch {
  lp_map allocations; /* a position -> bytes, and allocations */
  lineprof_wiring *wiring;
  lp_call_site *sites;
  size_t site_count;
  size_t site_capacity;

  /* How the stack differs from the one that pending samples belong to. */
  const vm_frame *entering;
  const vm_proto *returned;
} lp_dispatch;

static inline lp_dispatch *lp_dispatch_of(const lp_recording *recording) {
  return recording->own;
}

/* Polls the session. `entering` is a frame that was just pushed, or NULL. */
void lp_dispatch_poll(lineprof_wiring *wiring, const vm_frame *entering,
                      const vm_proto *returned);

void lp_dispatch_report_calls(const lp_recording *recording);

#endif
