/*
 * The hooks of Python 3.11, which each thread has for itself. The trace hook
 * reports frames and lines, and the profile hook reports calls to C.
 */
#include "events.h"

#include <opcode.h>

static bool is_awake;
static bool is_watching; /* only hooks that are on can see code being entered */

static int on_trace(PyObject *unused, PyFrameObject *frame, int event,
                    PyObject *value);
static int on_profile(PyObject *unused, PyFrameObject *frame, int event,
                      PyObject *value);

static bool has_foreign_hook(const PyThreadState *thread) {
  return (thread->c_tracefunc && thread->c_tracefunc != on_trace) ||
         (thread->c_profilefunc && thread->c_profilefunc != on_profile);
}

static void set_hooks(PyThreadState *thread, bool on) {
  if (thread->c_tracefunc == (on ? NULL : on_trace)) {
    _PyEval_SetTrace(thread, on ? on_trace : NULL, NULL);
  }
  if (thread->c_profilefunc == (on ? NULL : on_profile)) {
    _PyEval_SetProfile(thread, on ? on_profile : NULL, NULL);
  }
  PyErr_Clear();
}

static void set_all_hooks(bool on) {
  is_awake = on;
  for (PyThreadState *thread =
           PyInterpreterState_ThreadHead(PyInterpreterState_Get());
       thread != NULL; thread = PyThreadState_Next(thread)) {
    set_hooks(thread, on);
  }
}

static lineprof_function *unseen_row(void) {
  return lineprof_row_function(lp_current.recorder, LINEPROF_ROW_UNSEEN);
}

static void give_way(void) {
  if (lp_current.strand->top->function != unseen_row()) {
    lp_add_loss("Another tool used sys.settrace or sys.setprofile. Lines and "
                "calls under it were missed, and their time is in (hidden by "
                "another hook).");
    lp_drop_frames();
    lp_push_native(unseen_row());
    lp_strands_report();
  }
}

/* Gives way to another tool's hook, and takes a cleared one back. */
static bool mend(PyThreadState *thread, int event) {
  if (has_foreign_hook(thread)) {
    give_way();
    return false;
  }
  set_hooks(thread, true);
  if (event == PyTrace_CALL) {
    lp_drop_frames();
  } else {
    lp_catch_up();
  }
  return true;
}

static inline bool follow(int event) {
  PyThreadState *thread = PyThreadState_Get();
  return lp_strands_follow(thread) && ((thread->c_tracefunc == on_trace &&
                                        thread->c_profilefunc == on_profile) ||
                                       mend(thread, event));
}

static int instruction_of(PyFrameObject *frame) {
  return PyFrame_GetLasti(frame) / (int)sizeof(_Py_CODEUNIT);
}

static int on_trace(PyObject *unused, PyFrameObject *frame, int event,
                    PyObject *value) {
  if (!follow(event)) {
    return 0;
  }
  PyCodeObject *code = PyFrame_GetCode(frame);
  bool failed = false;
  if (event == PyTrace_LINE) {
    failed = lp_is_recorded(code) && !lp_on_line(PyFrame_GetLineNumber(frame));
  } else if (event == PyTrace_CALL) {
    bool is_resumed = instruction_of(frame) > code->_co_firsttraceable;
    lp_on_enter(code, is_resumed ? PyFrame_GetLineNumber(frame) : LP_CALLED);
  } else if (event == PyTrace_RETURN) {
    lp_on_leave(code, value != NULL &&
                          _Py_OPCODE(_PyCode_CODE(
                              code)[instruction_of(frame)]) == YIELD_VALUE);
  }
  Py_DECREF(code);
  return failed ? -1 : 0;
}

/* A new thread has its state by then, and has yet to get the GIL. */
static bool starts_thread(PyObject *function) {
  const char *name = ((PyCFunctionObject *)function)->m_ml->ml_name;
  return name[0] == 's' && strncmp(name, "start_new", strlen("start_new")) == 0;
}

static int on_profile(PyObject *unused, PyFrameObject *frame, int event,
                      PyObject *value) {
  if (event == PyTrace_CALL || event == PyTrace_RETURN || !follow(event)) {
    return 0;
  }
  if (event == PyTrace_C_CALL) {
    PyCodeObject *code = PyFrame_GetCode(frame);
    lp_on_call(code, value);
    Py_DECREF(code);
    return 0;
  }
  lp_on_native_return();
  if (is_awake && starts_thread(value)) {
    set_all_hooks(true);
  }
  return 0;
}

bool lp_hooks_open(lineprof_error *error) {
  return !has_foreign_hook(PyThreadState_Get()) ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "another tool uses sys.settrace or sys.setprofile; run "
                       "the program without it");
}

void lp_hooks_close(void) {
  is_watching = false;
  set_all_hooks(false);
}

void lp_hooks_wake(void) {
  if (!is_awake) {
    set_all_hooks(true);
  }
}

void lp_hooks_rest(void) {
  if (!is_watching) {
    set_all_hooks(false);
  }
}

void lp_hooks_watch(PyCodeObject *code) {
  is_watching = true;
  lp_hooks_wake();
}

void lp_hooks_unmute(void) {}

bool lp_hooks_are_alone(void) { return true; }
