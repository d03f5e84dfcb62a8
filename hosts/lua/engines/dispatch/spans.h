/*
 * Tells spans what becomes of their frames. The wiring watches one frame of the
 * running thread, the innermost that a span depends on, and reports its return.
 */
#ifndef LINEPROF_LUA_ENGINES_DISPATCH_SPANS_H
#define LINEPROF_LUA_ENGINES_DISPATCH_SPANS_H

#include "engines/dispatch/poll.h"

/* Opens a span of `frame`. */
lineprof_span lp_dispatch_open_span(lineprof_wiring *wiring, lua_State *thread,
                                    const vm_frame *frame,
                                    lineprof_span_info info);

/* The same for the thread's top frame, as the engine's `begin_span`. */
lineprof_span lp_dispatch_begin_span(lp_recording *recording, lua_State *thread,
                                     const char *name);

/* After a switch to another thread, once there have been spans. */
void lp_dispatch_watch(lineprof_wiring *wiring);

#endif
