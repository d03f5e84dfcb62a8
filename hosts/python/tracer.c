/*
 * Turns CPython's events into the recorder's. The trace hook reports frames and
 * lines, and the profile hook reports calls to C.
 */
#include "host.h"

enum { MEASURES = LINEPROF_MEASURES_COUNTS | LINEPROF_MEASURES_RECURSION };

lp_recording lp_current;

static int on_trace(PyObject *unused, PyFrameObject *frame, int event,
                    PyObject *value);
static int on_profile(PyObject *unused, PyFrameObject *frame, int event,
                      PyObject *value);

void lp_set_hooks(bool on) {
  const PyThreadState *thread = PyThreadState_Get();
  if (on || thread->c_tracefunc == on_trace) {
    PyEval_SetTrace(on ? on_trace : NULL, NULL);
  }
  if (on || thread->c_profilefunc == on_profile) {
    PyEval_SetProfile(on ? on_profile : NULL, NULL);
  }
}

static bool has_foreign_hook(const PyThreadState *thread) {
  return (thread->c_tracefunc && thread->c_tracefunc != on_trace) ||
         (thread->c_profilefunc && thread->c_profilefunc != on_profile);
}

static void follow_wrapped(PyCodeObject *code, bool entering) {
  const lp_code *known = lp_current.wrapped_only ? lp_code_of(code) : NULL;
  size_t *depth = &lp_current.wrapped_depth;
  if (known != NULL && known->wrapped &&
      (entering ? ++*depth == 1 : *depth > 0 && --*depth == 0)) {
    lineprof_session_set_wrapped(lp_current.session, entering);
  }
}

/* A frame past its first instruction is resumed, or was called unseen. */
static void push(PyFrameObject *frame) {
  PyCodeObject *code = PyFrame_GetCode(frame);
  lineprof_function *function = lp_function_of(code);
  follow_wrapped(code, true);
  if (PyFrame_GetLasti(frame) / (int)sizeof(_Py_CODEUNIT) >
      code->_co_firsttraceable) {
    lineprof_enter(lp_current.recorder, function, PyFrame_GetLineNumber(frame));
  } else {
    lineprof_call(lp_current.recorder, function);
  }
  Py_DECREF(code);
}

static void pop(PyFrameObject *frame) {
  lineprof_return(lp_current.recorder);
  if (lp_current.wrapped_only) {
    PyCodeObject *code = PyFrame_GetCode(frame);
    follow_wrapped(code, false);
    Py_DECREF(code);
  }
}

/* Makes the recorder's stack that of `frame`. Running frames need no count. */
static void rebuild(PyFrameObject *frame) {
  PyObject *frames = PyList_New(0);
  while (frames != NULL && frame != NULL && frame != lp_current.floor &&
         PyList_Append(frames, (PyObject *)frame) == 0) {
    frame = PyFrame_GetBack(frame);
    Py_XDECREF(frame);
  }
  PyErr_Clear();
  lineprof_unwind(lp_current.recorder, 0);
  lp_current.wrapped_depth = 0;
  lineprof_session_set_wrapped(lp_current.session, false);
  for (Py_ssize_t index = frames ? PyList_GET_SIZE(frames) : 0; index-- > 0;) {
    push((PyFrameObject *)PyList_GET_ITEM(frames, index));
  }
  Py_XDECREF(frames);
}

static void catch_up(void *unused) {
  if (lp_current.hidden) {
    lineprof_divert(lp_current.recorder, LINEPROF_ROW_UNSEEN);
  }
}

/* Gives way to another tool's hook, and takes a cleared one back. */
static void mend(const PyThreadState *thread, PyFrameObject *frame) {
  if (lp_current.session == NULL || thread->id != lp_current.thread) {
    lp_set_hooks(false);
  } else if (!has_foreign_hook(thread)) {
    catch_up(NULL);
    lp_current.hidden = false;
    lp_set_hooks(true);
    rebuild(frame);
  } else if (!lp_current.hidden) {
    lineprof_session_lock(lp_current.session);
    lineprof_add_loss(lp_current.recorder,
                      "Another tool used sys.settrace or sys.setprofile. Lines "
                      "and calls under it were missed, and their time is in "
                      "(hidden by another hook).");
    lp_current.hidden = true;
    lineprof_session_unlock(lp_current.session);
  }
}

/* Returns whether the event is still to be reported. */
static inline bool is_followed(PyFrameObject *frame, int event) {
  const PyThreadState *thread = PyThreadState_Get();
  if (thread->id == lp_current.thread && thread->c_tracefunc == on_trace &&
      thread->c_profilefunc == on_profile) {
    return true;
  }
  mend(thread, frame);
  return thread->id == lp_current.thread && !lp_current.hidden &&
         event != PyTrace_CALL && event != PyTrace_C_RETURN &&
         event != PyTrace_C_EXCEPTION;
}

static int on_trace(PyObject *unused, PyFrameObject *frame, int event,
                    PyObject *value) {
  if (!is_followed(frame, event)) {
    return 0;
  }
  if (event == PyTrace_LINE) {
    lineprof_line(lp_current.recorder, PyFrame_GetLineNumber(frame));
  } else if (event == PyTrace_CALL) {
    push(frame);
  } else if (event == PyTrace_RETURN) {
    pop(frame);
  }
  return 0;
}

static int on_profile(PyObject *unused, PyFrameObject *frame, int event,
                      PyObject *value) {
  if (event == PyTrace_CALL || event == PyTrace_RETURN ||
      !is_followed(frame, event)) {
    return 0;
  }
  if (event != PyTrace_C_CALL) {
    lineprof_return(lp_current.recorder);
    return 0;
  }
  lineprof_function *function = lp_native_of((PyCFunctionObject *)value);
  lineprof_call(lp_current.recorder, function);
  /* os._exit, which ends multiprocessing's children, runs no exit handler. */
  if (function == lp_current.exit_row) {
    lineprof_profile_free(lp_stop(NULL));
  }
  return 0;
}

static lineprof_session *start_session(const lineprof_options *options,
                                       lineprof_error *error) {
  char runtime[32];
  snprintf(runtime, sizeof runtime, "Python 3.11.%lu", Py_Version >> 8 & 0xff);
  PyObject *words = PySys_GetObject("argv");
  PyObject *first = words ? PyList_GetItem(words, 0) : NULL;
  PyObject *path = first ? PyUnicode_EncodeFSDefault(first) : NULL;
  const char *script = path ? PyBytes_AS_STRING(path) : "";
  PyErr_Clear();
  lineprof_host host = {.size = sizeof host,
                        .engine = {runtime, "hook", MEASURES},
                        .script =
                            *script != '\0' && *script != '-' ? script : NULL,
                        .catch_up = catch_up};
  lineprof_session *session = lineprof_session_start(&host, options, error);
  Py_XDECREF(path);
  return session;
}

bool lp_start(const lineprof_options *options, const PyFrameObject *floor,
              lineprof_error *error) {
  PyThreadState *thread = PyThreadState_Get();
  if (lp_current.session != NULL || has_foreign_hook(thread)) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE, "%s",
                         lp_current.session
                             ? "a recording is already running; stop it first"
                             : "another tool uses sys.settrace or "
                               "sys.setprofile; run the program without it");
  }
  lineprof_session *session = start_session(options, error);
  if (session == NULL) {
    return false;
  }
  lineprof_recorder *recorder = lineprof_session_recorder(session);
  lineprof_session_lock(session);
  lineprof_set_language(recorder, "python");
  lineprof_offer_engine(recorder, "hook", MEASURES);
  lineprof_session_unlock(session);
  lp_current = (lp_recording){.session = session, .thread = thread->id};
  if (!lp_calibrate()) {
    lp_current = (lp_recording){0};
    lineprof_session_free(session);
    return lineprof_fail(error, LINEPROF_ERROR_SYSTEM, "interrupted");
  }
  if (PyThreadState_Next(PyInterpreterState_ThreadHead(thread->interp))) {
    lp_note_threads();
  }
  lp_current.floor = floor;
  lp_current.wrapped_only = lineprof_options_get(options, "wrapped") != NULL;
  rebuild(PyEval_GetFrame());
  lp_set_hooks(true);
  lineprof_session_resume(session);
  return true;
}

/* It calls nothing of Python's. The hooks remove themselves. */
lineprof_profile *lp_stop(lineprof_error *error) {
  lineprof_profile *profile = lineprof_session_stop(lp_current.session, error);
  lineprof_session_free(lp_current.session);
  lp_current = (lp_recording){0};
  return profile;
}
