/* lineprof.Profile, and the keywords that become options or settings. */
#include "host.h"

typedef struct profile_object {
  PyObject head;
  lineprof_profile *profile;
} profile_object;

PyObject *lp_raise(const lineprof_error *error) {
  return PyErr_Occurred()
             ? NULL
             : PyErr_Format(PyExc_RuntimeError, "lineprof: %s", error->message);
}

/* A list sets it repeatedly. */
static bool apply(const char *name, PyObject *value, lineprof_options *options,
                  lineprof_view *view, lineprof_error *error) {
  bool done = true;
  if (PyList_Check(value)) {
    for (Py_ssize_t index = 0; done && index < PyList_Size(value); index++) {
      done = apply(name, PyList_GET_ITEM(value, index), options, view, error);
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

bool lp_apply_keywords(PyObject *words, PyObject *named,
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

PyObject *lp_take_profile(bool stopping) {
  lineprof_error error = {.message =
                              "no recording is running; call start first"};
  profile_object *object =
      (profile_object *)PyType_GenericAlloc(&lp_profile_type, 0);
  if (object != NULL && lp_is_running()) {
    object->profile =
        stopping ? lp_stop(&error)
                 : lineprof_session_snapshot(lp_current.session, &error);
  }
  if (object == NULL || object->profile == NULL) {
    Py_XDECREF(object);
    return lp_raise(&error);
  }
  return (PyObject *)object;
}

static PyObject *render(lineprof_writer *write, PyObject *self, PyObject *words,
                        PyObject *named) {
  lineprof_error error;
  lineprof_view *view = lineprof_view_new();
  char *text = lp_apply_keywords(words, named, NULL, view, &error)
                   ? lineprof_render(write, ((profile_object *)self)->profile,
                                     view, &error)
                   : NULL;
  PyObject *result = text ? PyUnicode_FromString(text) : lp_raise(&error);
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
  return done ? Py_NewRef(Py_None) : lp_raise(&error);
}

static void free_profile(PyObject *self) {
  lineprof_profile_free(((profile_object *)self)->profile);
  PyObject_Free(self);
}

static PyMethodDef methods[] = {{"listing", LP_KEYWORDS(listing)},
                                {"json", LP_KEYWORDS(json)},
                                {"save", save, METH_O, NULL},
                                {0}};

PyTypeObject lp_profile_type = {
    LP_TYPE("Profile"), .tp_basicsize = sizeof(profile_object),
    .tp_dealloc = free_profile, .tp_methods = methods};
