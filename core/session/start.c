/* Checks a host against the options, and makes and frees its session. */
#include "options/options.h"
#include "session/process.h"

static void apply_options(lineprof_session *session) {
  int64_t now = lp_wall_time();
  int64_t delay = lp_options_number(session->options, LP_OPTION_DELAY);
  int64_t every = lp_options_number(session->options, LP_OPTION_EVERY);
  session->toggle_signal = lp_options_signal(session->options);
  session->held = delay > 0 || session->toggle_signal != 0;
  session->delay_until = delay > 0 ? now + delay : 0;
  session->next_save = every > 0 ? now + delay + every : 0;
}

static void start_sampler(lineprof_session *session) {
  session->sampler = (lp_sampler){
      .host = &session->host,
      .recorder = session->recorder,
      .cpu_timer = &session->cpu_timer,
      .rate = lp_options_number(session->options, LP_OPTION_RATE),
      .filters = session->host.timing == LINEPROF_TIMING_SIGNAL &&
                 session->options->values[LP_OPTION_WRAPPED] != NULL};
  lp_sampler_start(&session->sampler);
}

static lineprof_profile *take_snapshot(void *session, lineprof_error *error) {
  return lp_session_snapshot(session, error);
}

static bool set_up(lineprof_session *session, lineprof_error *error) {
  lineprof_engine engine = session->host.engine;
  if (session->host.timing != LINEPROF_TIMING_EVENTS) {
    engine.measures |= LINEPROF_MEASURES_SAMPLES;
  }
  session->recorder = lineprof_recorder_new(&engine, session->options, error);
  if (session->recorder == NULL) {
    return false;
  }
  lp_session_keep_gate(session);
  lineprof_pause(session->recorder);
  lp_recorder_reset(session->recorder);
  start_sampler(session);
  apply_options(session);
  session->windows = (lp_windows){.destination = &session->destination,
                                  .snapshot = take_snapshot,
                                  .context = session};
  if (!lp_destination_start(&session->destination, session->options,
                            session->host.script, error) ||
      !lp_windows_check(session->options, session->destination.plain_path,
                        error) ||
      !lp_process_add(session, error)) {
    return false;
  }
  /* The process's other states may have been switched on already. */
  if (session->toggle_signal != 0 && !session->held) {
    lp_windows_join(&session->windows);
  }
  return true;
}

static bool check_host(const lineprof_host *host, lineprof_error *error) {
  bool complete =
      host->timing == LINEPROF_TIMING_EVENTS ||
      ((host->trace || host->sample) && host->interrupt != NULL &&
       (host->timing == LINEPROF_TIMING_SIGNAL || host->position != NULL));
  if ((host->keep != NULL) != (host->trace_kept != NULL)) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "the callbacks `keep` and `trace_kept` go together");
  }
  return complete || lineprof_fail(error, LINEPROF_ERROR_USAGE,
                                   "a host that samples needs the callbacks "
                                   "`interrupt` and `trace`, and under "
                                   "LINEPROF_TIMING_THREAD `position` too");
}

static bool check_options(const lineprof_host *host,
                          const lineprof_options *options,
                          lineprof_error *error) {
  const lineprof_engine *engine = &host->engine;
  const char *name = engine->name != NULL ? engine->name : "hook";
  const char *runtime = engine->runtime != NULL ? engine->runtime : "this host";
  const char *wanted = options->values[LP_OPTION_ENGINE];
  unsigned memory = LINEPROF_MEASURES_ALLOCATIONS | LINEPROF_MEASURES_HEAP;
  if (options->values[LP_OPTION_SPAN] != NULL &&
      host->timing != LINEPROF_TIMING_EVENTS && !host->follows_span_option) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "the %s engine of %s sees no calls, so it cannot "
                         "follow the option 'span'; choose another engine, or "
                         "mark the span in the program",
                         name, runtime);
  }
  if (strcmp(wanted, "auto") != 0 && strcmp(wanted, name) != 0) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "%s has no %s engine; use engine=%s", runtime, wanted,
                         name);
  }
  if (options->values[LP_OPTION_LIVE] &&
      !(engine->measures & LINEPROF_MEASURES_LIVE)) {
    return lineprof_fail(
        error, LINEPROF_ERROR_USAGE,
        "live memory is not measured on %s; leave the option 'live' out",
        runtime);
  }
  return !options->values[LP_OPTION_MEMORY] || (engine->measures & memory) ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "memory is not measured on %s; leave the option "
                       "'memory' out",
                       runtime);
}

lineprof_session *lineprof_session_start(const lineprof_host *host,
                                         const lineprof_options *options,
                                         lineprof_error *error) {
  if (host->size < offsetof(lineprof_host, interrupt)) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "set lineprof_host.size to sizeof(lineprof_host)");
    return NULL;
  }
  lineprof_options *copy = lp_options_copy(options);
  lineprof_session *session =
      copy ? lp_arena_array(&copy->arena, 1, sizeof *session) : NULL;
  if (session == NULL) {
    lineprof_options_free(copy);
    lp_out_of_memory(error);
    return NULL;
  }
  session->options = copy;
  memcpy(&session->host, host,
         host->size < sizeof *host ? host->size : sizeof *host);
  lp_mutex_init(&session->mutex);
  if (!check_host(&session->host, error) ||
      !check_options(&session->host, copy, error) || !set_up(session, error)) {
    lineprof_session_free(session);
    return NULL;
  }
  return session;
}

void lineprof_session_free(lineprof_session *session) {
  if (session != NULL) {
    lp_process_remove(session);
    lp_sampler_free(&session->sampler);
    lp_windows_forget(&session->windows);
    lineprof_recorder_free(session->recorder);
    lp_mutex_destroy(&session->mutex);
    /* The session lives in the arena of its options. */
    lineprof_options_free(session->options);
  }
}
