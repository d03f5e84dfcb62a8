#include "session/visit.h"

#include "options/options.h"
#include "os/signals.h"

/*
 * A VM that has not polled for this long is blocked, or in native code, and
 * long past any check that it made before the request was posted.
 */
#define GRACE (200 * LP_MILLISECOND)

/* For a thread known to be blocked: its state may have moved to another. */
#define SHORT_GRACE (20 * LP_MILLISECOND)

#define RETRY (200 * LP_MICROSECOND)

static int64_t earlier(int64_t time, int64_t other) {
  return other != 0 && other < time ? other : time;
}

static unsigned notice_toggles(lineprof_session *session) {
  unsigned toggles = lp_signals_toggles(session->toggle_signal);
  unsigned fresh = toggles - session->toggles_seen;
  if (fresh == 0) {
    return 0;
  }
  session->toggles_seen = toggles;
  session->held ^= fresh & 1;
  session->delay_until = 0;
  return LP_REQUEST_FOLLOW | LP_REQUEST_SAVE;
}

static unsigned notice_deadlines(lineprof_session *session, int64_t now) {
  unsigned requests = 0;
  if (session->delay_until != 0 && now >= session->delay_until) {
    session->delay_until = 0;
    session->held = false;
    requests |= LP_REQUEST_FOLLOW;
  }
  if (session->next_save != 0 && now >= session->next_save) {
    session->next_save =
        now + lp_options_number(session->options, LP_OPTION_EVERY);
    requests |= LP_REQUEST_SAVE;
  }
  return requests;
}

void lp_timer_catch_up(lineprof_session *session) {
  int64_t undisturbed_until =
      earlier(lp_wall_time(), lp_signals_first_toggle(session->toggle_signal));
  if (session->delay_until != 0 && session->delay_until <= undisturbed_until) {
    session->delay_until = 0;
    session->held = false;
  }
  notice_toggles(session);
}

/* Returns when to look at the requests again, or 0. */
static int64_t chase_requests(lineprof_session *session, int64_t now) {
  if (session->requests == 0) {
    return 0;
  }
  /* Again, because a VM with no hook set can only be reached from within. */
  lp_session_request(session, 0);
  if (!session->followed) {
    lp_ticker_arm(&session->ticker, 1);
  }
  bool only_for_the_vm = session->requests == LP_REQUEST_FOLLOW &&
                         session->recording != session->followed;
  int64_t grace =
      lp_signals_hold(session->recorder->cpu.thread) ? SHORT_GRACE : GRACE;
  if (now - session->requested_at >= grace && !session->recorder->gate.busy &&
      !only_for_the_vm) {
    lp_session_serve(session);
  }
  return now + GRACE / 4;
}

/*
 * A signal's handler can end a blocked call and change the stack with no poll
 * in between, as Ctrl-C does. So a long wait is booked while it lasts.
 */
static void book_long_wait(lineprof_session *session, int64_t now) {
  const lp_sampler *sampler = &session->sampler;
  if (!sampler->blocked || sampler->last_blocked < now) {
    return;
  }
  if (sampler->blocked_cpu != session->still_cpu) {
    session->still_cpu = sampler->blocked_cpu;
    session->still_since = now;
  } else if (now - session->still_since >= GRACE) {
    lp_session_serve(session);
  }
}

/* The same under events, where the handler may even take the host's hook. */
static unsigned notice_wait(lineprof_session *session) {
  if (session->host.timing != LINEPROF_TIMING_EVENTS || !session->recording ||
      session->recorder->cpu_clock) {
    return 0;
  }
  int64_t before = session->still_cpu;
  session->still_cpu = lp_cpu_clock_read(&session->recorder->cpu);
  return session->still_cpu == before ? LP_REQUEST_FOLLOW : 0;
}

static int64_t visit(lineprof_session *session, bool ending) {
  int64_t now = lp_wall_time();
  unsigned requests = notice_toggles(session) | notice_deadlines(session, now);
  requests |= notice_wait(session);
  if (ending) {
    requests |= LP_REQUEST_FINISH;
  }
  if (requests != 0) {
    lp_session_request(session, requests);
  }
  int64_t next = earlier(INT64_MAX, chase_requests(session, now));
  next = earlier(earlier(next, session->delay_until), session->next_save);
  next = earlier(next, lp_sampler_tick(session, now));
  book_long_wait(session, now);
  return next;
}

int64_t lp_timer_visit(lineprof_session *session, bool ending) {
  /* A VM that holds the mutex is in the profiler, where nothing is sampled. */
  if (!lp_mutex_try(&session->mutex)) {
    return lp_wall_time() + RETRY;
  }
  bool live = session->begun && !session->finished &&
              !(session->requests & LP_REQUEST_RESET);
  int64_t next = live ? visit(session, ending) : INT64_MAX;
  lineprof_session_release(session);
  return next;
}
