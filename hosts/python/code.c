/* Describes code objects and built-in functions to the recorder. */
#include "host.h"

static Py_ssize_t slot;
static uint64_t generation;

bool lp_code_start(void) {
  return (slot = _PyEval_RequestCodeExtraIndex(PyMem_Free)) >= 0;
}

void lp_use_recorder(lineprof_recorder *recorder) {
  generation += recorder != lp_current.recorder;
  lp_current.recorder = recorder;
}

lp_code *lp_code_of(PyCodeObject *code) {
  void *extra = NULL;
  _PyCode_GetExtra((PyObject *)code, slot, &extra);
  if (extra == NULL && (extra = PyMem_Calloc(1, sizeof(lp_code))) != NULL &&
      _PyCode_SetExtra((PyObject *)code, slot, extra) != 0) {
    PyMem_Free(extra);
    return NULL;
  }
  return extra;
}

/* No line event comes before the first RESUME, which is on the `def` line. */
static size_t list_lines(PyCodeObject *code, int *lines) {
  long prologue = (code->_co_firsttraceable + 1L) * (long)sizeof(_Py_CODEUNIT);
  PyObject *ranges = PyObject_CallMethod((PyObject *)code, "co_lines", NULL);
  size_t count = 0;
  for (PyObject *range; ranges && (range = PyIter_Next(ranges));) {
    PyObject *line = PyTuple_GET_ITEM(range, 2);
    if (line != Py_None &&
        PyLong_AsLong(PyTuple_GET_ITEM(range, 1)) > prologue) {
      lines[count++] = (int)PyLong_AsLong(line);
    }
    Py_DECREF(range);
  }
  Py_XDECREF(ranges);
  return count;
}

/* With the functions inside it, so that those which never run are listed. */
static void describe(PyCodeObject *code, lineprof_source *source) {
  size_t size = (size_t)PyBytes_GET_SIZE(code->co_linetable);
  int *lines = PyMem_New(int, size + 1);
  lp_code *known = lp_code_of(code);
  if (lines != NULL && known != NULL) {
    bool top = PyUnicode_CompareWithASCIIString(code->co_name, "<module>") == 0;
    lineprof_function_info info = {
        .source = source,
        .name = PyUnicode_AsUTF8(code->co_qualname),
        .first_line = top ? 0 : code->co_firstlineno,
        /* The table has columns, which tell two lambdas on a line apart. */
        .identity =
            lineprof_hash(0, PyBytes_AS_STRING(code->co_linetable), size),
        .lines = lines};
    info.line_count = list_lines(code, lines);
    if (!PyErr_Occurred()) {
      known->function = lineprof_add_function(lp_current.recorder, &info);
      known->generation = generation;
    }
  }
  PyMem_Free(lines);
  for (Py_ssize_t index = 0;
       !PyErr_Occurred() && index < PyTuple_GET_SIZE(code->co_consts);
       index++) {
    PyObject *constant = PyTuple_GET_ITEM(code->co_consts, index);
    if (PyCode_Check(constant)) {
      describe((PyCodeObject *)constant, source);
    }
  }
}

/* The collector is held off, because finalizers would run unseen. */
static lineprof_function *add_code(PyCodeObject *code, const lp_code *known) {
  lineprof_recorder *recorder = lp_current.recorder;
  lineprof_session_lock(lp_current.session);
  int was_collecting = PyGC_Disable();
  PyObject *path = PyUnicode_EncodeFSDefault(code->co_filename);
  if (path != NULL) {
    describe(code, lineprof_add_file(recorder, PyBytes_AS_STRING(path)));
    Py_DECREF(path);
  }
  PyErr_Clear();
  bool added = known != NULL && known->generation == generation;
  if (!added) {
    lineprof_add_loss(recorder,
                      "Python had no memory or stack left to describe "
                      "some code, which is in (overflow: other code).");
  }
  if (was_collecting) {
    PyGC_Enable();
  }
  lineprof_session_unlock(lp_current.session);
  return added ? known->function
               : lineprof_row_function(recorder, LINEPROF_ROW_OVERFLOW);
}

lineprof_function *lp_function_of(PyCodeObject *code) {
  const lp_code *known = lp_code_of(code);
  return known && known->generation == generation ? known->function
                                                  : add_code(code, known);
}

/* The module, or the type that defines the method rather than inherits it. */
static const char *owner_of(const PyCFunctionObject *native) {
  PyObject *self = native->m_self;
  if (self != NULL && PyModule_Check(self) && PyModule_GetDef(self) != NULL) {
    return PyModule_GetDef(self)->m_name;
  }
  PyTypeObject *type =
      !self || PyType_Check(self) ? (PyTypeObject *)self : Py_TYPE(self);
  for (; type != NULL; type = type->tp_base) {
    for (PyMethodDef *row = type->tp_methods; row && row->ml_name; row++) {
      if (row == native->m_ml) {
        return type->tp_name;
      }
    }
  }
  return NULL;
}

void lp_note_threads(void) {
  lineprof_add_loss(lp_current.recorder,
                    "The program has other threads. Only the one that started "
                    "the recording is in it.");
}

lineprof_function *lp_native_of(const PyCFunctionObject *native) {
  uintptr_t identity = (uintptr_t)native->m_ml;
  lineprof_function *row =
      lineprof_add_native(lp_current.recorder, identity, NULL);
  if (row != NULL) {
    return row;
  }
  char name[200];
  lineprof_session_lock(lp_current.session);
  const char *owner = owner_of(native);
  bool plain = owner == NULL || strcmp(owner, "builtins") == 0;
  snprintf(name, sizeof name, "%s%s%s", plain ? "" : owner, plain ? "" : ".",
           native->m_ml->ml_name);
  row = lineprof_add_native(lp_current.recorder, identity, name);
  if (strcmp(name, "posix._exit") == 0) {
    lp_current.exit_row = row;
  } else if (strcmp(name, "_thread.start_new_thread") == 0) {
    lp_note_threads();
  }
  lineprof_session_unlock(lp_current.session);
  return row;
}
