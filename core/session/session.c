#include "session/session.h"

#include "options/options.h"
#include "os/signals.h"
#include "os/wakeup.h"
#include "record/causes.h"
#include "record/intervals.h"
#include "record/marks.h"
#include "session/ticks.h"

#include <errno.h>

void lineprof_session_hold(lineprof_session *session) {
  lp_mutex_lock(&session->mutex);
}

void lineprof_session_release(lineprof_session *session) {
  lp_mutex_unlock(&session->mutex);
}

void lineprof_session_lock(lineprof_session *session) {
  int saved_errno = errno;
  lineprof_session_hold(session);
  if (session->lock_depth++ == 0) {
    session->inside = true;
    session->saved_errno = saved_errno;
    lp_interval_close(session->recorder);
    lp_sampler_halt(&session->sampler);
    if (lp_cpu_clock_follow(&session->recorder->cpu)) {
      lp_cpu_timer_move(&session->cpu_timer);
      lp_sampler_moved(&session->sampler);
    }
  }
}

void lineprof_session_unlock(lineprof_session *session) {
  int saved_errno = errno;
  if (--session->lock_depth == 0) {
    saved_errno = session->saved_errno;
    lp_sampler_go_on(&session->sampler);
    if (lp_recorder_is_timed(session->recorder)) {
      lp_interval_restart(session->recorder);
    }
    session->inside = false;
  }
  lineprof_session_release(session);
  errno = saved_errno;
}

void lp_session_lock_up_to_date(lineprof_session *session) {
  lineprof_session_hold(session);
  if (session->host.catch_up && session->recording && !session->lock_depth) {
    session->host.catch_up(session->host.context);
  }
  lineprof_session_lock(session);
  lineprof_session_release(session);
}

/* Brings the recorder, and then the host, in line with what is wished. */
static void follow_wishes(lineprof_session *session) {
  bool wrapped = session->options->values[LP_OPTION_WRAPPED] != NULL;
  bool wanted = session->resumed && !session->held && !session->finished &&
                (!wrapped || session->wrapped_running);
  if (wanted != session->recording) {
    lp_sampler_switch(&session->sampler, wanted);
    session->recording = wanted;
    (wanted ? lineprof_resume : lineprof_pause)(session->recorder);
  }
  if (wanted == session->followed) {
    return;
  }
  if (session->from_outside && !lp_session_needs_no_vm(session)) {
    session->requests |= LP_REQUEST_FOLLOW;
    /* A blocked VM cannot say where it waits, so the host has to look. */
    if (wanted && session->host.catch_up != NULL) {
      session->host.catch_up(session->host.context);
    }
    return;
  }
  session->followed = wanted;
  if (session->host.follow != NULL) {
    session->host.follow(session->host.context, wanted);
  }
}

static void set_wish(lineprof_session *session, bool *wish, bool value) {
  lp_session_lock_up_to_date(session);
  session->begun |= value && wish == &session->resumed;
  session->wrapped_ran |= value && wish == &session->wrapped_running;
  *wish = value;
  follow_wishes(session);
  lineprof_session_unlock(session);
}

void lineprof_session_pause(lineprof_session *session) {
  session->destination.was_paused = true;
  set_wish(session, &session->resumed, false);
}

void lineprof_session_resume(lineprof_session *session) {
  bool first = !session->begun;
  set_wish(session, &session->resumed, true);
  if (first) {
    lp_timer_wake();
  }
}

void lineprof_session_set_wrapped(lineprof_session *session, bool running) {
  set_wish(session, &session->wrapped_running, running);
}

static void note_taken_signals(lineprof_session *session) {
  if (session->toggle_signal &&
      !lp_signals_has_toggle(session->toggle_signal)) {
    char note[160];
    snprintf(note, sizeof note,
             "The program took SIG%s for itself, so that signal did not switch "
             "recording. Name another in the signal option.",
             session->options->values[LP_OPTION_SIGNAL]);
    lineprof_add_note(session->recorder, note);
  }
  if (session->host.timing == LINEPROF_TIMING_SIGNAL &&
      lp_cpu_timer_was_taken(&session->cpu_timer)) {
    lineprof_add_note(session->recorder,
                      "The program took SIGURG for itself, which ended "
                      "sampling. Choose another engine.");
  }
}

static lineprof_profile *take_snapshot(lineprof_session *session,
                                       lineprof_error *error) {
  lp_sampler_settle(&session->sampler);
  if (session->begun && session->host.flush != NULL) {
    session->host.flush(session->host.context);
  }
  note_taken_signals(session);
  /* Shown in this snapshot only: the next sample still claims that time. */
  lineprof_frame rest = {.function = session->recorder->rows[LP_ROW_UNSAMPLED]};
  int64_t rest_ns = lp_sampler_unplaced(&session->sampler);
  lineprof_add_stack(session->recorder, &rest, 1, rest_ns, 0);
  lineprof_profile *profile =
      lineprof_recorder_snapshot(session->recorder, error);
  lineprof_add_stack(session->recorder, &rest, 1, -rest_ns, 0);
  if (!session->windows.is_open) {
    lp_series_next_era(session->recorder);
  }
  return profile;
}

/* A host does not say whether it can wrap functions, so it shows only now. */
static void note_if_never_wrapped(lineprof_session *session) {
  if (session->options->values[LP_OPTION_WRAPPED] && !session->wrapped_ran) {
    lineprof_add_note(session->recorder,
                      "Nothing was recorded in one process, because the option "
                      "'wrapped' is on and no wrapped function ran there. If "
                      "none ran in its children either, wrap one, if this "
                      "runtime can, or leave the option out.");
  }
}

static lineprof_profile *finish(lineprof_session *session,
                                lineprof_error *error) {
  bool saved_before = session->finished;
  session->resumed = false;
  follow_wishes(session);
  note_if_never_wrapped(session);
  lp_windows_end(&session->windows);
  lp_marks_note_unused(session->recorder);
  lineprof_error cause;
  lineprof_profile *profile = take_snapshot(session, &cause);
  if (profile == NULL) {
    /* An allocation that failed once may not fail again. */
    session->recorder->losses |= LP_LOSS_MEMORY;
    profile = take_snapshot(session, &cause);
  }
  if (profile == NULL && error != NULL) {
    *error = cause;
  }
  if (!saved_before) {
    lp_destination_finish(&session->destination, profile, &cause);
  }
  session->finished = true;
  return profile;
}

static void save_snapshot(lineprof_session *session) {
  lineprof_error error;
  lineprof_profile *profile = take_snapshot(session, &error);
  bool saved = profile != NULL &&
               lp_destination_save(&session->destination, profile, &error);
  /* Once is enough: a full disk would otherwise fill the program's log too. */
  if (!saved && !session->save_failed) {
    lineprof_warn("a snapshot was not saved: ", error.message);
  }
  session->save_failed = !saved;
  lineprof_profile_free(profile);
  /* From its end, so that slow snapshots leave the program time to run. */
  int64_t every = lp_options_number(session->options, LP_OPTION_EVERY);
  if (every > 0) {
    session->next_save = lp_wall_time() + every;
  }
}

static void follow_toggle(lineprof_session *session) {
  if (session->toggle_signal == 0 || session->finished ||
      session->windows.is_open != session->held) {
    return;
  }
  if (session->held) {
    lp_windows_close(&session->windows, !session->save_failed);
  } else {
    /* What allocated in the last window has no place in this one. */
    lp_causes_forget(session->recorder);
    lp_series_next_era(session->recorder);
    lp_windows_open(&session->windows);
  }
}

static void start_again_in_child(lineprof_session *session) {
  lp_cpu_clock_bind(&session->recorder->cpu);
  lp_sampler_start(&session->sampler);
  lp_recorder_reset(session->recorder);
  lp_windows_forget(&session->windows);
  /* The kernel has zeroed a child's usage. */
  session->recorder->first_user_ns = session->recorder->first_system_ns = 0;
  if (session->host.reset != NULL) {
    session->host.reset(session->host.context);
  }
}

void lp_session_request(lineprof_session *session, unsigned requests) {
  if (!session->recorder->gate.closed) {
    session->requested_at = lp_wall_time();
  }
  session->requests |= requests;
  session->recorder->gate.closed = true;
  if (session->host.interrupt != NULL) {
    session->host.interrupt(session->host.context, NULL);
  }
}

void lp_session_serve(lineprof_session *session) {
  lp_session_lock_up_to_date(session);
  unsigned requests = atomic_exchange(&session->requests, 0);
  if (requests & LP_REQUEST_RESET) {
    start_again_in_child(session);
  }
  lp_sampler_settle(&session->sampler);
  if (requests != 0) {
    follow_wishes(session);
  }
  if (requests & LP_REQUEST_FINISH) {
    lineprof_profile_free(finish(session, NULL));
  } else if ((requests & LP_REQUEST_SAVE) && session->destination.path &&
             !session->finished) {
    save_snapshot(session);
  }
  follow_toggle(session);
  lineprof_session_unlock(session);
  /* Until this store, an event waits for the mutex. */
  session->recorder->gate.closed = session->requests != 0;
}

void lp_session_serve_from_outside(lineprof_session *session) {
  session->from_outside = true;
  lp_session_serve(session);
  session->from_outside = false;
}

bool lineprof_vm_is_calling(const lineprof_session *session) {
  return !lineprof_on_timer_thread() && !session->from_outside;
}

/* A nudge has no registers of the VM's, so it makes no sample. */
void lp_session_on_signal(void *context, const lineprof_registers *registers,
                          bool is_tick) {
  lineprof_session *session = context;
  bool reachable = !session->inside && !session->finished;
  if (session->host.timing == LINEPROF_TIMING_SIGNAL && is_tick) {
    lp_ticks_take(&session->sampler, reachable ? registers : NULL);
  } else if (session->host.timing == LINEPROF_TIMING_EVENTS && reachable) {
    session->host.interrupt(session->host.context, registers);
  }
}

static void enter_closed_gate(void *context, bool may_poll) {
  lineprof_session *session = context;
  if (may_poll && session->host.interrupt == NULL) {
    lineprof_session_poll(session);
  }
  lineprof_session_hold(session);
}

static void leave_closed_gate(void *session) {
  lineprof_session_release(session);
}

void lp_session_keep_gate(lineprof_session *session) {
  session->recorder->session = session;
  session->recorder->gate.keeper =
      (lp_gate_keeper){enter_closed_gate, leave_closed_gate, session};
}

lineprof_profile *lp_session_snapshot(lineprof_session *session,
                                      lineprof_error *error) {
  lp_session_lock_up_to_date(session);
  lineprof_profile *profile = take_snapshot(session, error);
  lineprof_session_unlock(session);
  return profile;
}

lineprof_profile *lp_session_stop(lineprof_session *session,
                                  lineprof_error *error) {
  lp_session_lock_up_to_date(session);
  lineprof_profile *profile = finish(session, error);
  session->stopped = true;
  lineprof_session_unlock(session);
  return profile;
}

void lineprof_session_set_context(lineprof_session *session, void *context) {
  session->host.context = context;
}

lineprof_recorder *lineprof_session_recorder(lineprof_session *session) {
  return session->recorder;
}
