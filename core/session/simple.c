/* The session of a simple host, which sees only its recorder. */
#include "options/options.h"
#include "record/recorder.h"

enum { MEASURES = LINEPROF_MEASURES_COUNTS | LINEPROF_MEASURES_RECURSION };

static lineprof_session *start_session(const lineprof_host *host,
                                       lineprof_options *options,
                                       lineprof_error *error) {
  if (!lineprof_options_from_environment(options, error)) {
    return NULL;
  }
  if (options->values[LP_OPTION_WRAPPED] != NULL) {
    lineprof_fail(
        error, LINEPROF_ERROR_USAGE,
        "functions cannot be wrapped on %s; leave the option 'wrapped' out",
        host->engine.runtime ? host->engine.runtime : "this host");
    return NULL;
  }
  return lineprof_session_start(host, options, error);
}

static lineprof_recorder *begin_recording(lineprof_session *session,
                                          const char *language) {
  lineprof_recorder *recorder = lineprof_session_recorder(session);
  lineprof_session_lock(session);
  recorder->owner =
      (lp_owner){session, lineprof_session_lock, lineprof_session_unlock};
  lineprof_set_language(recorder, language);
  lineprof_offer_engine(recorder, recorder->engine.name, MEASURES);
  lineprof_session_unlock(session);
  lineprof_session_resume(session);
  return recorder;
}

lineprof_recorder *lineprof_start(const char *runtime, const char *language,
                                  const char *script, lineprof_error *error) {
  if (error != NULL) {
    *error = (lineprof_error){.status = LINEPROF_OK};
  }
  if (lineprof_environment() == NULL) {
    return NULL;
  }
  lineprof_options *options = lineprof_options_new(NULL);
  if (options == NULL) {
    lp_out_of_memory(error);
    return NULL;
  }
  lineprof_host host = {.size = sizeof host,
                        .engine = {.runtime = runtime, .measures = MEASURES},
                        .script = script};
  lineprof_session *session = start_session(&host, options, error);
  lineprof_options_free(options);
  return session != NULL ? begin_recording(session, language) : NULL;
}

lineprof_session *lineprof_session_of(lineprof_recorder *recorder) {
  return recorder->owner.session;
}

void lineprof_finish(lineprof_recorder *recorder) {
  lineprof_session *session = recorder != NULL ? recorder->owner.session : NULL;
  if (session != NULL) {
    lineprof_profile_free(lineprof_session_stop(session, NULL));
    lineprof_session_free(session);
  }
}
