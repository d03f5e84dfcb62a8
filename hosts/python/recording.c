/* Starts and stops the recording. */
#include "events.h"
#include "marks.h"

enum { MEASURES = LINEPROF_MEASURES_COUNTS | LINEPROF_MEASURES_RECURSION };

lp_recording lp_current;

static PyObject *wrapped_code; /* a list, or NULL */

void lp_add_loss(const char *note) {
  if (lp_current.session != NULL) {
    lineprof_session_lock(lp_current.session);
    lineprof_add_loss(lp_current.recorder, note);
    lineprof_session_unlock(lp_current.session);
  }
}

bool lp_wrap(PyCodeObject *code, bool needs_watching) {
  lp_code *known = lp_code_of(code);
  if (known == NULL) {
    return PyErr_NoMemory();
  }
  if (!known->wrapped &&
      ((wrapped_code == NULL && (wrapped_code = PyList_New(0)) == NULL) ||
       PyList_Append(wrapped_code, (PyObject *)code) != 0)) {
    return false;
  }
  known->wrapped = true;
  if (needs_watching && lp_current.scope == LP_SCOPE_CHOSEN) {
    lp_watch(code);
  }
  return true;
}

/* With -c or -m there is no script, and the core takes the program's name. */
static PyObject *find_script(void) {
  PyObject *words = PySys_GetObject("argv");
  PyObject *first = words ? PyList_GetItem(words, 0) : NULL;
  PyObject *path = first ? PyUnicode_EncodeFSDefault(first) : NULL;
  PyErr_Clear();
  if (path != NULL && strchr("-", *PyBytes_AS_STRING(path)) != NULL) {
    Py_CLEAR(path);
  }
  return path;
}

static lineprof_session *start_session(const lineprof_options *options,
                                       lineprof_error *error) {
  char runtime[32];
  snprintf(runtime, sizeof runtime, "Python %d.%d.%lu", PY_MAJOR_VERSION,
           PY_MINOR_VERSION, Py_Version >> 8 & 0xff);
  PyObject *script = find_script();
  lineprof_host host = {.size = sizeof host,
                        .engine = {runtime, "hook", MEASURES},
                        .script = script ? PyBytes_AS_STRING(script) : NULL};
  lineprof_session *session = lineprof_session_start(&host, options, error);
  Py_XDECREF(script);
  if (session != NULL) {
    lineprof_recorder *recorder = lineprof_session_recorder(session);
    lineprof_session_lock(session);
    lineprof_set_language(recorder, "python");
    lineprof_offer_engine(recorder, "hook", MEASURES);
    lineprof_session_unlock(session);
  }
  return session;
}

static void await_chosen_code(void) {
  lp_hooks_rest();
  for (Py_ssize_t index = 0;
       wrapped_code != NULL && index < PyList_GET_SIZE(wrapped_code); index++) {
    lp_watch((PyCodeObject *)PyList_GET_ITEM(wrapped_code, index));
  }
}

static void end_recording(void) {
  lineprof_session *session = lp_current.session;
  lp_marks_free();
  lp_strands_free();
  lp_current = (lp_recording){0};
  lineprof_session_free(session);
  if (Py_IsInitialized()) {
    lp_hooks_close();
  }
}

static bool check_start(lineprof_error *error) {
  if (lp_current.session != NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "a recording is already running; stop it first");
  }
  if (PyInterpreterState_Get() != PyInterpreterState_Main()) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "only Python's main interpreter can be recorded");
  }
  return lp_follow_process() ||
         lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                       "Python has no room for another exit handler; start "
                       "earlier");
}

bool lp_start(const lineprof_options *options, bool awaits_main,
              lineprof_error *error) {
  if (!check_start(error) || !lp_hooks_open(error)) {
    return false;
  }
  lineprof_session *session = start_session(options, error);
  if (session == NULL) {
    lp_hooks_close();
    return false;
  }
  lp_current = (lp_recording){.session = session,
                              .recorder = lineprof_session_recorder(session)};
  lp_renew_code();
  lp_hooks_wake();
  if (!lp_calibrate()) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    end_recording();
    PyErr_Restore(type, value, traceback);
    return lineprof_fail(error, LINEPROF_ERROR_SYSTEM, "interrupted");
  }
  lp_current.has_span_option = lineprof_options_get(options, "span") != NULL;
  lp_current.scope = lineprof_options_get(options, "wrapped") ? LP_SCOPE_CHOSEN
                     : awaits_main                            ? LP_SCOPE_MAIN
                                                              : LP_SCOPE_ALL;
  if (lp_current.scope == LP_SCOPE_CHOSEN) {
    await_chosen_code();
  }
  if (lp_strands_follow(PyThreadState_Get())) {
    lp_catch_up();
  }
  lineprof_session_resume(session);
  return true;
}

lineprof_profile *lp_stop(lineprof_error *error) {
  lineprof_profile *profile = lineprof_session_stop(lp_current.session, error);
  end_recording();
  return profile;
}
