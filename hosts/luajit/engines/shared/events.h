/*
 * Listens to the events of jit.attach. A state has one handler for each, so the
 * program's own is called after the profiler's.
 */
#ifndef LINEPROF_LUAJIT_ENGINES_SHARED_EVENTS_H
#define LINEPROF_LUAJIT_ENGINES_SHARED_EVENTS_H

#include "code/codes.h"
#include "recording/recording.h"

/* Is given the arguments of an event, and leaves them alone. */
typedef void lp_event_handler(lp_recording *recording, lua_State *state);

/* What each engine's own block starts with. */
typedef struct lp_listener {
  lp_codes codes;
  lp_event_handler *on_trace; /* these two may be NULL */
  lp_event_handler *on_chunk; /* after it has been added */
  bool guards_attach;
} lp_listener;

static inline lp_codes *lp_codes_of(const lp_recording *recording) {
  return &((lp_listener *)recording->own)->codes;
}

/*
 * Adds each chunk as it is parsed: its text may be in no file, and the program
 * may edit that or change directory before it runs the chunk.
 */
bool lp_listen(lp_recording *recording, lua_State *state,
               lineprof_error *error);
void lp_stop_listening(lp_recording *recording);

/* Whether a C function is one of the handlers. It is safe in a signal handler.
 */
bool lp_is_listener(lua_CFunction native);

#endif
