/* lineprof.wrap: recording only while certain functions are on the stack. */
#ifndef LINEPROF_LUA_WRAP_H
#define LINEPROF_LUA_WRAP_H

#include "recording.h"

/* Calls its first upvalue with its arguments. */
int lp_call_wrapped(lua_State *state);

/* Whether a wrapped call is at or under `frame`. */
bool lp_has_wrapper(const vm_thread *thread, const vm_frame *frame);

/*
 * Starts or ends recording to match the stacks. Errors and yields leave a
 * wrapped call unannounced, so engines call this after them, on the thread that
 * now runs, which may be NULL.
 */
void lp_review_wrappers(lp_recording *recording, vm_thread *thread);

#endif
