/* What the timer thread does for one session each time it wakes. */
#ifndef LINEPROF_SESSION_VISIT_H
#define LINEPROF_SESSION_VISIT_H

#include "session/session.h"

/*
 * Samples, posts the requests that are due, and carries out those that the VM
 * has left waiting. `ending` asks for the final save. Returns the wall time of
 * the next visit that the session needs.
 */
int64_t lp_timer_visit(lineprof_session *session, bool ending);

/*
 * Applies the delay's end and the toggles that a session has missed, in the
 * order in which they came. The timer thread must not be visiting it yet.
 */
void lp_timer_catch_up(lineprof_session *session);

/* For a poll that a toggle has caused before the timer thread saw it. */
void lp_timer_pass_toggles(lineprof_session *session);

#endif
