#include "session/process.h"

#include "options/options.h"
#include "os/signals.h"
#include "os/thread.h"
#include "os/wakeup.h"
#include "session/visit.h"

#include <stdlib.h>
#include <string.h>

/* How soon a signal is taken again after the program has let go of it. */
#define HOUSEKEEPING (50 * LP_MILLISECOND)

#define ENDING_PACE (2 * LP_MILLISECOND)

/* The least rest after a round, so that other threads get the lock too. */
#define REST_PER_SESSION (10 * LP_MICROSECOND)

static struct {
  lp_lock lock;
  lp_lock thread_lock; /* held to start and to join the thread */
  lineprof_session *sessions;
  bool has_handlers;
  bool has_thread;
  bool quit;
  bool exiting;
  bool deserted; /* every thread of the program's has ended */
  int64_t environment_delay_until;
  int environment_toggle;
  lp_thread thread;
} process = {.lock = LP_UNLOCKED, .thread_lock = LP_UNLOCKED};

static void lock_all(void) {
  lp_lock_take(&process.thread_lock);
  lp_lock_take(&process.lock);
}

static void unlock_all(void) {
  lp_lock_release(&process.lock);
  lp_lock_release(&process.thread_lock);
}

static bool has_work_to_save(const lineprof_session *session) {
  return session->destination.wanted && !session->finished &&
         !(session->requests & LP_REQUEST_RESET);
}

static bool any_work_to_save(void) {
  const lineprof_session *session = process.sessions;
  while (session != NULL && !has_work_to_save(session)) {
    session = session->next;
  }
  return session != NULL;
}

static int64_t visit_all(int64_t latest, bool ending) {
  int64_t next = ending ? lp_wall_time() + ENDING_PACE : latest;
  int64_t rest = 0;
  for (lineprof_session *session = process.sessions; session != NULL;
       session = session->next) {
    int64_t due =
        lp_timer_visit(session, ending && session->destination.wanted);
    next = due < next ? due : next;
    rest += REST_PER_SESSION;
  }
  int64_t rested = lp_wall_time() + rest;
  return next > rested ? next : rested;
}

/*
 * A process ends with its last thread, which this one must not put off. The C
 * library calls `exit` here when it returns, as on any last thread.
 */
static void become_last_thread(void) {
  lp_signals_set_timer(false);
  process.has_thread = false;
  process.deserted = true;
  lp_thread_become_ordinary();
}

/* Visits every session, and returns the wall time of the next round. */
static int64_t do_round(int64_t latest) {
  bool signalled = lp_signals_ending() != 0;
  int64_t next = visit_all(latest, signalled || process.exiting);
  if (signalled) {
    lp_signals_announce();
    if (!any_work_to_save()) {
      lp_signals_die();
    }
  }
  return next;
}

static void *run_timer(void *unused) {
  int64_t housekeeping = 0;
  lp_thread_become_timer();
  lp_lock_take(&process.lock);
  while (!process.quit) {
    int64_t now = lp_wall_time();
    if (now >= housekeeping) {
      housekeeping = now + HOUSEKEEPING;
      if (lp_thread_is_last()) {
        become_last_thread();
        break;
      }
      if (any_work_to_save()) {
        lp_signals_take_endings();
      }
    }
    int64_t next = do_round(housekeeping);
    lp_lock_release(&process.lock);
    lp_timer_sleep_until(next);
    lp_lock_take(&process.lock);
  }
  lp_lock_release(&process.lock);
  return unused;
}

static bool start_thread(lineprof_error *error) {
  if (process.has_thread) {
    return true;
  }
  process.quit = false;
  int failure = lp_thread_start(&process.thread, run_timer);
  if (failure != 0) {
    return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                         "cannot start the timer thread: %s; raise the "
                         "process's limits",
                         strerror(failure));
  }
  lp_signals_set_timer(true);
  return process.has_thread = true;
}

static void stop_thread(void) {
  /* Between two states, the toggle must neither be lost nor be fatal. */
  lp_signals_give_back(process.exiting ? 0 : process.environment_toggle);
  if (process.has_thread) {
    lp_signals_set_timer(false);
    process.has_thread = false;
    process.quit = true;
    lp_lock_release(&process.lock);
    lp_timer_wake();
    lp_thread_join(process.thread);
    lp_lock_take(&process.lock);
  }
  if (lp_signals_ending() != 0) {
    lp_signals_die();
  }
}

static bool is_on_this_thread(const lineprof_session *session) {
  return lp_thread_is_current(session->recorder->cpu.thread);
}

static void finish_own_session(lineprof_session *session) {
  lineprof_session_hold(session);
  /* Not if the program exits from a handler that interrupted the profiler. */
  bool safe = session->lock_depth == 0 && !session->recorder->gate.busy;
  if (is_on_this_thread(session) || process.deserted) {
    if (safe && session->begun) {
      session->requests |= LP_REQUEST_FINISH;
      lp_session_serve_from_outside(session);
    }
    session->finished = true;
  }
  lineprof_session_release(session);
}

/* Other threads' sessions may be running, so the timer thread asks them. */
static void on_exit_save(void) {
  int64_t deadline = lp_wall_time() + 10 * LP_SECOND;
  lp_lock_take(&process.lock);
  for (lineprof_session *session = process.sessions; session != NULL;
       session = session->next) {
    if (has_work_to_save(session)) {
      finish_own_session(session);
    }
  }
  process.exiting = true;
  /* This also runs when a plug-in that holds the profiler is unloaded. */
  if (process.sessions == NULL) {
    lp_signals_give_back(0);
  }
  while (process.has_thread && any_work_to_save() &&
         lp_wall_time() < deadline) {
    lp_lock_release(&process.lock);
    lp_timer_wake();
    lp_sleep(ENDING_PACE);
    lp_lock_take(&process.lock);
  }
  lp_lock_release(&process.lock);
  lp_signals_await_death();
}

/*
 * Most children only go on to exec, so the real work waits for the first poll.
 * The sessions of other threads stopped in the middle of anything.
 */
static void on_fork_in_child(void) {
  process.has_thread = false;
  lp_signals_forget();
  lp_destination_forked();
  for (lineprof_session *session = process.sessions; session != NULL;
       session = session->next) {
    lp_mutex_init(&session->mutex);
    lp_cpu_timer_forget(&session->cpu_timer);
    if (!is_on_this_thread(session)) {
      session->finished = true;
    } else if (session->begun && !session->finished) {
      session->requests = 0;
      lp_session_request(session, LP_REQUEST_RESET);
    }
  }
  unlock_all();
}

static bool add_handlers(lineprof_error *error) {
  if (!process.has_handlers) {
    process.has_handlers = atexit(on_exit_save) == 0 &&
                           lp_on_fork(lock_all, unlock_all, on_fork_in_child);
  }
  return process.has_handlers || lp_out_of_memory(error);
}

static bool is_name_taken(const lp_destination *destination) {
  for (const lineprof_session *session = process.sessions; session != NULL;
       session = session->next) {
    if (lp_destination_clashes(&session->destination, destination)) {
      return true;
    }
  }
  return false;
}

static bool start_cpu_timer(lineprof_session *session, lineprof_error *error) {
  if (session->host.timing == LINEPROF_TIMING_SIGNAL) {
    return lp_cpu_timer_start(&session->cpu_timer, lp_session_on_signal,
                              session, error);
  }
  /* To reach a VM whose hooks are off. Without it, the next call does. */
  if (session->held && session->host.interrupt != NULL &&
      session->host.timing == LINEPROF_TIMING_EVENTS) {
    lp_cpu_timer_start(&session->cpu_timer, lp_session_on_signal, session,
                       NULL);
  }
  return true;
}

static bool start_services(lineprof_session *session, lineprof_error *error) {
  bool needs_thread = session->destination.wanted || session->held ||
                      session->host.timing != LINEPROF_TIMING_EVENTS;
  if (needs_thread && !start_thread(error)) {
    return false;
  }
  if (session->toggle_signal != 0) {
    lp_signals_take_toggle(session->toggle_signal);
  }
  if (session->destination.wanted) {
    lp_signals_take_endings();
  }
  return true;
}

/* All the states that the environment starts keep to one schedule. */
static void join_schedule(lineprof_session *session) {
  if (!session->options->from_environment) {
    session->toggles_seen = lp_signals_toggles(session->toggle_signal);
    return;
  }
  process.environment_toggle = session->toggle_signal;
  if (process.environment_delay_until == 0) {
    process.environment_delay_until = session->delay_until;
  } else if (session->delay_until != 0) {
    session->delay_until = process.environment_delay_until;
  }
  lp_timer_catch_up(session);
  int64_t every = lp_options_number(session->options, LP_OPTION_EVERY);
  if (every > 0) {
    int64_t start = session->delay_until;
    session->next_save = (start != 0 ? start : lp_wall_time()) + every;
  }
}

bool lp_process_add(lineprof_session *session, lineprof_error *error) {
  lock_all();
  bool added =
      add_handlers(error) &&
      lp_destination_choose(&session->destination, is_name_taken, error) &&
      lp_destination_check(&session->destination, error) &&
      start_cpu_timer(session, error) && start_services(session, error);
  if (added) {
    join_schedule(session);
    session->next = process.sessions;
    process.sessions = session;
  } else {
    lp_cpu_timer_stop(&session->cpu_timer);
  }
  unlock_all();
  return added;
}

void lp_process_restart_in_child(lineprof_session *session) {
  lineprof_error error;
  lock_all();
  lp_cpu_timer_move(&session->cpu_timer);
  lp_timer_catch_up(session);
  if (!lp_destination_choose(&session->destination, is_name_taken, &error) ||
      !start_services(session, &error)) {
    lineprof_warn("a forked child is not profiled: ", error.message);
    session->finished = true;
  }
  unlock_all();
}

void lp_process_remove(lineprof_session *session) {
  lock_all();
  lineprof_session **link = &process.sessions;
  while (*link != NULL && *link != session) {
    link = &(*link)->next;
  }
  if (*link != NULL) {
    *link = session->next;
    lp_cpu_timer_stop(&session->cpu_timer);
    if (process.sessions == NULL) {
      stop_thread();
    }
  }
  unlock_all();
}
