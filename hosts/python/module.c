/* The functions that Python code calls. lineprof/_native.pyi documents them. */
#include "host.h"

PyObject *lp_start_with(PyObject *module, PyObject *words, PyObject *named) {
  lineprof_error error;
  lineprof_options *options = lineprof_options_new(NULL);
  bool done = lp_apply_keywords(words, named, options, NULL, &error) &&
              lp_start(options, false, &error);
  lineprof_options_free(options);
  return done ? Py_NewRef(Py_None) : lp_raise(&error);
}

static PyObject *follow_environment(PyObject *self, PyObject *awaits_main) {
  if (lineprof_environment() == NULL) {
    Py_RETURN_NONE;
  }
  lineprof_error error;
  lineprof_options *options = lineprof_options_new(NULL);
  bool done = (options != NULL || PyErr_NoMemory()) &&
              lineprof_options_from_environment(options, &error) &&
              lp_start(options, awaits_main == Py_True, &error);
  lineprof_options_free(options);
  return done ? Py_NewRef(Py_None) : lp_raise(&error);
}

static PyObject *stop(PyObject *self, PyObject *unused) {
  return lp_take_profile(true);
}

static PyObject *snapshot(PyObject *self, PyObject *unused) {
  return lp_take_profile(false);
}

static PyObject *steer(void (*action)(lineprof_session *)) {
  if (lp_is_running()) {
    action(lp_current.session);
  }
  Py_RETURN_NONE;
}

static PyObject *pause_recording(PyObject *self, PyObject *unused) {
  return steer(lineprof_session_pause);
}

static PyObject *resume_recording(PyObject *self, PyObject *unused) {
  return steer(lineprof_session_resume);
}

static PyObject *running(PyObject *self, PyObject *unused) {
  return PyBool_FromLong(lp_is_running());
}

static PyObject *wake(PyObject *self, PyObject *unused) {
  if (lp_is_running()) {
    lp_hooks_wake();
  }
  Py_RETURN_NONE;
}

static PyObject *make_waker(PyObject *function) {
  PyObject *module = PyImport_ImportModule("lineprof._waker");
  PyObject *waker =
      module ? PyObject_CallMethod(module, "make_waker", "O", function) : NULL;
  Py_XDECREF(module);
  return waker;
}

static PyObject *wrap(PyObject *self, PyObject *function) {
  if (!PyFunction_Check(function)) {
    return PyErr_Format(PyExc_TypeError,
                        "lineprof: wrap takes a function written in Python; "
                        "put it below other decorators");
  }
  PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(function);
  bool needs_waker = !LP_HAS_MONITORING && !(code->co_flags & LP_RESUMABLE) &&
                     lp_current.scope == LP_SCOPE_CHOSEN;
  if (!lp_wrap(code, !needs_waker)) {
    return NULL;
  }
  return needs_waker ? make_waker(function) : Py_NewRef(function);
}

static PyObject *describe_option(PyObject *self, PyObject *index) {
  lineprof_option_info info;
  if (!lineprof_describe_option(PyLong_AsSize_t(index), &info)) {
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
  }
  return Py_BuildValue("sizs", info.name, info.letter, info.argument,
                       info.help);
}

static PyMethodDef functions[] = {
    {"start", LP_KEYWORDS(lp_start_with)},
    {"stop", stop, METH_NOARGS, NULL},
    {"snapshot", snapshot, METH_NOARGS, NULL},
    {"pause", pause_recording, METH_NOARGS, NULL},
    {"resume", resume_recording, METH_NOARGS, NULL},
    {"running", running, METH_NOARGS, NULL},
    {"wrap", wrap, METH_O, NULL},
    {"span", lp_begin_span, METH_O, NULL},
    {"wake", wake, METH_NOARGS, NULL},
    {"follow_environment", follow_environment, METH_O, NULL},
    {"describe_option", describe_option, METH_O, NULL},
    {0}};

static bool fill(PyObject *module) {
  return PyModule_AddType(module, &lp_profile_type) == 0 &&
         PyModule_AddType(module, &lp_span_type) == 0 &&
         PyModule_AddType(module, &lp_region_type) == 0 &&
         PyModule_AddType(module, &lp_record_type) == 0 &&
         PyModule_AddStringConstant(module, "__version__",
                                    lineprof_version()) == 0 &&
         lp_sources_start(module);
}

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lineprof",
                                   .m_size = -1, .m_methods = functions};
  if (!lp_code_start()) {
    return PyErr_Format(PyExc_ImportError,
                        "lineprof: Python has no room for another extension's "
                        "data on code; import lineprof earlier");
  }
  PyObject *module = PyModule_Create(&definition);
  if (module != NULL && !fill(module)) {
    Py_CLEAR(module);
  }
  return module;
}
