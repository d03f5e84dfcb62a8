/*
 * What the sessions of one process share: the timer thread, and the handlers
 * for exit, fork and signals. Its lock comes before any session's mutex, so
 * none of those is held for these calls.
 */
#ifndef LINEPROF_SESSION_PROCESS_H
#define LINEPROF_SESSION_PROCESS_H

#include "session/session.h"

/* Also names the session's files, and checks that they can be written. */
bool lp_process_add(lineprof_session *session, lineprof_error *error);

/* Does nothing for a session that is not in the list. */
void lp_process_remove(lineprof_session *session);

/* Gives a forked child's session a timer and file names of its own. */
void lp_process_restart_in_child(lineprof_session *session);

#endif
