/* Forks, and the endings that run none of C's exit handlers. */
#include "strands.h"

/* After KeyboardInterrupt, Python ends by a signal. */
static void finish(void) {
  if (lp_is_running()) {
    lineprof_profile_free(lp_stop(NULL));
  }
}

static PyObject *exit_at_once(PyObject *self, PyObject *words,
                              PyObject *named) {
  static char *names[] = {"status", NULL};
  int status = 0;
  if (!PyArg_ParseTupleAndKeywords(words, named, "i:_exit", names, &status)) {
    return NULL;
  }
  finish();
  _exit(status);
}

/*
 * os._exit ends the children of multiprocessing, and the hooks may be resting
 * then. The object is changed in place, because modules keep references to it.
 */
static bool replace_exit(PyObject *os) {
  static PyMethodDef method = {"_exit", LP_KEYWORDS(exit_at_once)};
  PyObject *function = PyObject_GetAttrString(os, "_exit");
  if (function != NULL && PyCFunction_CheckExact(function)) {
    PyCFunctionObject *native = (PyCFunctionObject *)function;
    method.ml_doc = native->m_ml->ml_doc;
    native->m_ml = &method;
    native->vectorcall = NULL;
  }
  Py_XDECREF(function);
  return function != NULL;
}

/* From 3.12 on, Python warns of a fork beside any thread, the timer's too. */
static void excuse_timer_thread(PyThreadState *thread) {
  if (!LP_HAS_MONITORING || thread->prev != NULL || thread->next != NULL) {
    return;
  }
  PyThreadState_EnterTracing(thread);
  PyObject *warnings = PyImport_ImportModule("warnings");
  Py_XDECREF(warnings == NULL ? NULL
                              : PyObject_CallMethod(
                                    warnings, "filterwarnings", "ssO", "ignore",
                                    "This process .* is multi-threaded",
                                    PyExc_DeprecationWarning));
  Py_XDECREF(warnings);
  PyThreadState_LeaveTracing(thread);
}

/* A child keeps only a session that was last used by the thread that forks. */
static PyObject *before_fork(PyObject *self, PyObject *unused) {
  if (lp_current.session != NULL) {
    excuse_timer_thread(PyThreadState_Get());
  }
  lp_strands_follow(PyThreadState_Get());
  return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyObject *in_child(PyObject *self, PyObject *unused) {
  if (lp_strands_follow(PyThreadState_Get())) {
    lp_strands_forget_others();
  }
  Py_RETURN_NONE;
}

static bool follow_forks(PyObject *posix) {
  static PyMethodDef before = {"before_fork", before_fork, METH_NOARGS, NULL};
  static PyMethodDef after = {"in_child", in_child, METH_NOARGS, NULL};
  PyObject *function = PyObject_GetAttrString(posix, "register_at_fork");
  PyObject *named =
      Py_BuildValue("{sNsN}", "before", PyCFunction_New(&before, NULL),
                    "after_in_child", PyCFunction_New(&after, NULL));
  PyObject *result = function && named
                         ? PyObject_VectorcallDict(function, NULL, 0, named)
                         : NULL;
  Py_XDECREF(function);
  Py_XDECREF(named);
  Py_XDECREF(result);
  return result != NULL;
}

bool lp_follow_process(void) {
  static bool is_followed;
  if (!is_followed) {
    PyObject *posix = PyImport_ImportModule("posix");
    is_followed = posix != NULL && replace_exit(posix) && follow_forks(posix) &&
                  Py_AtExit(finish) == 0;
    Py_XDECREF(posix);
  }
  return is_followed;
}
