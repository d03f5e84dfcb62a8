/*
 * Shares Lua's one debug hook with the program. A hook of the program's always
 * wins, and while it has none, it sees none.
 */
#ifndef LINEPROF_LUA_STOCK_NEIGHBOURS_H
#define LINEPROF_LUA_STOCK_NEIGHBOURS_H

#include "recording.h"

/* Fails if another tool's hook is set. */
bool lp_neighbours_start(lp_recording *recording, lua_State *state,
                         lineprof_error *error);
void lp_neighbours_stop(lp_recording *recording, lua_State *state);

/* For a debug library that is opened after recording began. */
void lp_neighbours_stand_in(lp_recording *recording, lua_State *state);

/*
 * C code can hand out the real debug.gethook after the start. Called
 * as that returns, this turns its "external hook", which debug.sethook would
 * refuse, into a function that puts the engine's hook back.
 */
void lp_neighbours_mend_result(const lp_recording *recording, vm_thread *thread,
                               const vm_frame *frame);

/* Notes in the profile that another hook has taken over somewhere. */
void lp_neighbours_note_loss(lp_recording *recording);

/* Does so if any thread has one now: C code sets hooks unannounced. */
void lp_neighbours_look(lp_recording *recording);

static inline bool lp_has_foreign_hook(const lp_recording *recording,
                                       const vm_thread *thread) {
  return thread->hook != NULL && thread->hook != recording->hook;
}

#endif
