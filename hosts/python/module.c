/* The functions that Python code calls. lineprof/_native.pyi documents them. */
#include "host.h"

typedef struct profile_object {
  PyObject head;
  lineprof_profile *profile;
} profile_object;

static PyTypeObject profile_type;

static PyObject *raise_error(const lineprof_error *error) {
  return PyErr_Occurred()
             ? NULL
             : PyErr_Format(PyExc_RuntimeError, "lineprof: %s", error->message);
}

static PyObject *none_unless_failed(bool done, const lineprof_error *error) {
  return done ? Py_NewRef(Py_None) : raise_error(error);
}

/* Sets an option, or a setting if there is a view. A list sets it repeatedly.
 */
static bool apply(const char *name, PyObject *value, lineprof_options *options,
                  lineprof_view *view, lineprof_error *error) {
  bool done = true;
  if (view != NULL && PyList_Check(value)) {
    for (Py_ssize_t index = 0; done && index < PyList_Size(value); index++) {
      done = apply(name, PyList_GET_ITEM(value, index), NULL, view, error);
    }
    return done;
  }
  PyObject *word =
      PyBool_Check(value)
          ? PyUnicode_FromString(value == Py_True ? "true" : "false")
      : PyNumber_Check(value) ? PyObject_Str(value)
                              : Py_NewRef(value);
  PyObject *bytes = NULL;
  done = word != NULL && PyUnicode_FSConverter(word, &bytes) &&
         (view ? lineprof_view_set(view, name, PyBytes_AS_STRING(bytes), error)
               : lineprof_options_set(options, name, PyBytes_AS_STRING(bytes),
                                      error));
  Py_XDECREF(word);
  Py_XDECREF(bytes);
  return done;
}

static bool apply_all(PyObject *words, PyObject *named,
                      lineprof_options *options, lineprof_view *view,
                      lineprof_error *error) {
  PyObject *key = NULL;
  PyObject *value = NULL;
  bool done =
      (options || view || PyErr_NoMemory()) && PyArg_ParseTuple(words, "");
  for (Py_ssize_t at = 0;
       done && named && PyDict_Next(named, &at, &key, &value);) {
    const char *name = PyUnicode_AsUTF8(key);
    done = name != NULL && apply(name, value, options, view, error);
  }
  return done;
}

static PyObject *start(PyObject *self, PyObject *words, PyObject *named) {
  lineprof_error error;
  lineprof_options *options = lineprof_options_new(NULL);
  bool done = apply_all(words, named, options, NULL, &error) &&
              lp_start(options, NULL, &error);
  lineprof_options_free(options);
  return none_unless_failed(done, &error);
}

static bool start_from_environment(const PyFrameObject *floor,
                                   lineprof_error *error) {
  lineprof_options *options = lineprof_options_new(NULL);
  bool done = (options != NULL || PyErr_NoMemory()) &&
              lineprof_options_from_environment(options, error) &&
              lp_start(options, floor, error);
  lineprof_options_free(options);
  return done;
}

static PyObject *follow_environment(PyObject *self, PyObject *unused) {
  lineprof_error error;
  return none_unless_failed(
      !lineprof_environment() || start_from_environment(NULL, &error), &error);
}

/* As the interpreter runs a script, so that a traceback shows none of ours. */
static PyObject *run(PyObject *self, PyObject *path) {
  lineprof_error error;
  const char *name = PyBytes_AsString(path);
  FILE *file = name != NULL ? fopen(name, "rbe") : NULL;
  if (file == NULL) {
    return name != NULL ? PyErr_SetFromErrno(PyExc_OSError) : NULL;
  }
  if (!start_from_environment(PyEval_GetFrame(), &error)) {
    fclose(file);
    return raise_error(&error);
  }
  return PyBool_FromLong(PyRun_SimpleFileEx(file, name, true) == 0);
}

static PyObject *take_profile(bool stopping) {
  lineprof_error error = {.message =
                              "no recording is running; call start first"};
  profile_object *object =
      (profile_object *)PyType_GenericAlloc(&profile_type, 0);
  if (object != NULL && lp_current.session != NULL) {
    object->profile =
        stopping ? lp_stop(&error)
                 : lineprof_session_snapshot(lp_current.session, &error);
  }
  if (object == NULL || object->profile == NULL) {
    Py_XDECREF(object);
    return raise_error(&error);
  }
  return (PyObject *)object;
}

static PyObject *stop(PyObject *self, PyObject *unused) {
  return take_profile(true);
}

static PyObject *snapshot(PyObject *self, PyObject *unused) {
  return take_profile(false);
}

static PyObject *steer(void (*action)(lineprof_session *)) {
  if (lp_current.session != NULL) {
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
  return PyBool_FromLong(lp_current.session != NULL);
}

static PyObject *wrap(PyObject *self, PyObject *function) {
  if (!PyFunction_Check(function)) {
    return PyErr_Format(PyExc_TypeError,
                        "lineprof: wrap takes a function written in Python; "
                        "put it below other decorators");
  }
  lp_code *code = lp_code_of((PyCodeObject *)PyFunction_GET_CODE(function));
  if (code == NULL) {
    return PyErr_NoMemory();
  }
  code->wrapped = true;
  return Py_NewRef(function);
}

static PyObject *describe_option(PyObject *self, PyObject *index) {
  lineprof_option_info info;
  if (!lineprof_describe_option(PyLong_AsSize_t(index), &info)) {
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
  }
  return Py_BuildValue("sizs", info.name, info.letter, info.argument,
                       info.help);
}

static PyObject *render(lineprof_writer *write, PyObject *self, PyObject *words,
                        PyObject *named) {
  lineprof_error error;
  lineprof_view *view = lineprof_view_new();
  char *text = apply_all(words, named, NULL, view, &error)
                   ? lineprof_render(write, ((profile_object *)self)->profile,
                                     view, &error)
                   : NULL;
  PyObject *result = text ? PyUnicode_FromString(text) : raise_error(&error);
  lineprof_view_free(view);
  free(text);
  return result;
}

static PyObject *listing(PyObject *self, PyObject *words, PyObject *named) {
  return render(lineprof_write_listing, self, words, named);
}

static PyObject *json(PyObject *self, PyObject *words, PyObject *named) {
  return render(lineprof_write_json, self, words, named);
}

static PyObject *save(PyObject *self, PyObject *path) {
  lineprof_error error;
  PyObject *bytes = NULL;
  bool done = PyUnicode_FSConverter(path, &bytes) &&
              lineprof_profile_save(((profile_object *)self)->profile,
                                    PyBytes_AS_STRING(bytes), &error);
  Py_XDECREF(bytes);
  return none_unless_failed(done, &error);
}

static void free_profile(PyObject *self) {
  lineprof_profile_free(((profile_object *)self)->profile);
  PyObject_Free(self);
}

#define KEYWORDS(function)                                                     \
  _PyCFunction_CAST(function), METH_VARARGS | METH_KEYWORDS, NULL

static PyMethodDef methods[] = {{"listing", KEYWORDS(listing)},
                                {"json", KEYWORDS(json)},
                                {"save", save, METH_O, NULL},
                                {0}};

static PyTypeObject profile_type = {.ob_base.ob_base.ob_refcnt = 1,
                                    .tp_name = "lineprof.Profile",
                                    .tp_basicsize = sizeof(profile_object),
                                    .tp_dealloc = free_profile,
                                    .tp_methods = methods};

static PyMethodDef functions[] = {
    {"start", KEYWORDS(start)},
    {"stop", stop, METH_NOARGS, NULL},
    {"snapshot", snapshot, METH_NOARGS, NULL},
    {"pause", pause_recording, METH_NOARGS, NULL},
    {"resume", resume_recording, METH_NOARGS, NULL},
    {"running", running, METH_NOARGS, NULL},
    {"wrap", wrap, METH_O, NULL},
    {"follow_environment", follow_environment, METH_NOARGS, NULL},
    {"run", run, METH_O, NULL},
    {"describe_option", describe_option, METH_O, NULL},
    {0}};

/* After KeyboardInterrupt, Python ends by a signal and skips C's handlers. */
static void finish(void) {
  if (lp_current.session != NULL) {
    lineprof_profile_free(lp_stop(NULL));
  }
}

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lineprof",
                                   .m_size = -1, .m_methods = functions};
  if (!lp_code_start() || Py_AtExit(finish) != 0) {
    return PyErr_Format(PyExc_ImportError,
                        "lineprof: Python has no room for another extension's "
                        "hooks; import lineprof earlier");
  }
  PyObject *module = PyModule_Create(&definition);
  if (module != NULL && (PyModule_AddType(module, &profile_type) != 0 ||
                         PyModule_AddStringConstant(module, "__version__",
                                                    lineprof_version()) != 0)) {
    Py_CLEAR(module);
  }
  return module;
}
