/* The public calls that concern the process as well as one session. */
#include "os/signals.h"
#include "os/wakeup.h"
#include "session/process.h"
#include "session/visit.h"

#include <errno.h>

void lineprof_session_poll(lineprof_session *session) {
  int saved_errno = errno;
  bool forked = session->requests & LP_REQUEST_RESET;
  if (forked) {
    lp_process_restart_in_child(session);
  }
  lineprof_session_hold(session);
  if (session->lock_depth == 0 && !session->stopped) {
    lp_timer_pass_toggles(session);
    lp_session_serve(session);
  }
  lineprof_session_release(session);
  /* The new timer thread has passed this session over so far. */
  if (forked) {
    lp_timer_wake();
  }
  if (session->finished) {
    lp_signals_await_death();
  }
  errno = saved_errno;
}

static void notice_fork(lineprof_session *session) {
  if (session->requests & LP_REQUEST_RESET) {
    lineprof_session_poll(session);
  }
}

lineprof_profile *lineprof_session_snapshot(lineprof_session *session,
                                            lineprof_error *error) {
  notice_fork(session);
  return lp_session_snapshot(session, error);
}

lineprof_profile *lineprof_session_stop(lineprof_session *session,
                                        lineprof_error *error) {
  if (session->stopped) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "the session was stopped already; start a new one");
    return NULL;
  }
  notice_fork(session);
  lineprof_profile *profile = lp_session_stop(session, error);
  lp_process_remove(session);
  lp_signals_await_death();
  return profile;
}
