/*
 * lineprof for programs that embed Lua 5.1 to 5.5.
 *
 * Link `lineprof_lua` beside your Lua for the `hook` and `sample` engines, or
 * link the wired Lua library instead of yours to have `dispatch` too.
 *
 * Every function takes any thread of a state, is called by the OS thread that
 * is running that state, leaves the Lua stack as it was, and raises no Lua
 * error. Different states are independent. lineprof.h has the rules on
 * ownership and failures, the options, and what to do with a profile.
 */
#ifndef LINEPROF_LUA_H
#define LINEPROF_LUA_H

#include <lineprof/lineprof.h>

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

/*
 * Lets scripts `require "lineprof"`, and starts recording if the LINEPROF
 * variable is on. Call it after opening Lua's libraries. The wired library does
 * this by itself for every state. Attaching again does nothing.
 */
LINEPROF_API bool lineprof_lua_attach(struct lua_State *state,
                                      lineprof_error *error);

/*
 * Stops any recording, as lineprof_lua_stop would, and withdraws the module.
 * Closing a state does this too.
 */
LINEPROF_API void lineprof_lua_detach(struct lua_State *state);

/* Fails if the state is being recorded already. `options` may be NULL. */
LINEPROF_API bool lineprof_lua_start(struct lua_State *state,
                                     const lineprof_options *options,
                                     lineprof_error *error);

/* Whether a recording has started and not stopped. It may be paused. */
LINEPROF_API bool lineprof_lua_running(struct lua_State *state);

/* These two do nothing when the state is not being recorded. */
LINEPROF_API void lineprof_lua_pause(struct lua_State *state);
LINEPROF_API void lineprof_lua_resume(struct lua_State *state);

/*
 * Begins a span that belongs to this very thread, or returns 0 if nothing is
 * being recorded. Any thread can finish it; see spans.h.
 */
LINEPROF_API lineprof_span lineprof_lua_span_begin(struct lua_State *state,
                                                   const char *name);
LINEPROF_API void lineprof_lua_span_finish(struct lua_State *state,
                                           lineprof_span span);

/* Returns everything recorded so far. Recording goes on. */
LINEPROF_API lineprof_profile *lineprof_lua_snapshot(struct lua_State *state,
                                                     lineprof_error *error);

/* Ends the recording, writes any outputs, and returns the profile. */
LINEPROF_API lineprof_profile *lineprof_lua_stop(struct lua_State *state,
                                                 lineprof_error *error);

/* The module's opener, for luaL_requiref. It does raise Lua errors. */
LINEPROF_API int luaopen_lineprof(struct lua_State *state);

#ifdef __cplusplus
}
#endif

#endif
