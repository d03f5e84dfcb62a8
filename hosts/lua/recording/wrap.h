/* lineprof.wrap: recording only while certain functions are on the stack. */
#ifndef LINEPROF_LUA_RECORDING_WRAP_H
#define LINEPROF_LUA_RECORDING_WRAP_H

#include "recording/walk.h"

/* Replaces the value on top with a function that calls it. */
void lp_wrap(lua_State *state);

/* The C function that is that, or is called by that. */
int lp_call_wrapped(lua_State *state);

/* Whether a wrapped call is among the frames that a walk has left. */
bool lp_walk_finds_wrapper(lp_walk walk);
bool lp_has_wrapper(lp_recording *recording, lua_State *thread);

/*
 * Starts or ends recording to match the stacks. Errors and yields leave a
 * wrapped call unannounced, so engines call this after them, on the thread that
 * now runs, which may be NULL.
 */
void lp_review_wrappers(lp_recording *recording, lua_State *thread);

/* For a thread that is being freed. */
void lp_forget_wrappers(lp_recording *recording, const lua_State *thread);

#endif
