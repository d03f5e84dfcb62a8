#include "session/visit.h"

#include "options/options.h"
#include "os/memory.h"
#include "os/signals.h"

/* How long the VM has to answer a request itself, which is cheaper and surer.
 */
#define GRACE (200 * LP_MILLISECOND)

/* For a thread that an ending signal holds: the state may run on another. */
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

void lp_timer_pass_toggles(lineprof_session *session) {
  session->requests |= session->finished ? 0 : notice_toggles(session);
}

/* The gate is closed, so an event that does not show here waits for the mutex.
 */
static bool is_between_events(const lineprof_session *session) {
  if (session->host.timing == LINEPROF_TIMING_EVENTS) {
    lp_fence_all_threads();
  }
  return session->recorder->gate.busy == 0;
}

/* Returns when to look at the requests again, or 0. */
static int64_t chase_requests(lineprof_session *session, int64_t now) {
  if (session->requests == 0) {
    return 0;
  }
  /* Again, because a VM with no hook set can only be reached from within. */
  lp_session_request(session, 0);
  if (!session->followed) {
    lp_cpu_timer_arm(&session->cpu_timer, 1);
  }
  bool only_for_the_vm = session->requests == LP_REQUEST_FOLLOW &&
                         session->recording != session->followed;
  int64_t grace =
      lp_signals_hold(session->recorder->cpu.thread) ? SHORT_GRACE : GRACE;
  bool is_due =
      now - session->requested_at >= grace || lp_session_needs_no_vm(session);
  if (is_due && !only_for_the_vm && is_between_events(session)) {
    lp_session_serve_from_outside(session);
  }
  return now + GRACE / 4;
}

/*
 * A signal's handler can end a wait and take the host's hook with no event in
 * between, as Ctrl-C does. So a long wait is booked while it lasts.
 */
static unsigned notice_wait(lineprof_session *session) {
  if (session->host.timing != LINEPROF_TIMING_EVENTS || !session->recording ||
      session->recorder->cpu_clock) {
    return 0;
  }
  int64_t before = session->last_cpu;
  session->last_cpu = lp_cpu_clock_read(&session->recorder->cpu);
  return session->last_cpu == before ? LP_REQUEST_FOLLOW : 0;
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
  return session->finished ? next
                           : earlier(next, lp_sampler_look(&session->sampler,
                                                           now, session->held));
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
