/* Describes code objects and built-in functions to the recorder. */
#include "host.h"

#if !LP_HAS_MONITORING
#define PyUnstable_Eval_RequestCodeExtraIndex _PyEval_RequestCodeExtraIndex
#define PyUnstable_Code_GetExtra _PyCode_GetExtra
#define PyUnstable_Code_SetExtra _PyCode_SetExtra
#endif

enum { INSTRUCTION_SIZE = 2, RECENT_NATIVES = 509 };

static Py_ssize_t slot;
static uint64_t generation = 2; /* it is odd for the probes */

/* Saves a search of the recorder's table at each call. */
static struct recent_native {
  const PyMethodDef *method;
  lineprof_function *function;
} recent_natives[RECENT_NATIVES];

static void free_code(void *extra) {
  lp_code *known = extra;
  PyMem_Free(known != NULL ? known->lines : NULL);
  PyMem_Free(known);
}

bool lp_code_start(void) {
  return (slot = PyUnstable_Eval_RequestCodeExtraIndex(free_code)) >= 0;
}

void lp_renew_code(void) {
  generation += 2;
  memset(recent_natives, 0, sizeof recent_natives);
}

void lp_swap_code(void) {
  generation ^= 1;
  memset(recent_natives, 0, sizeof recent_natives);
}

lp_code *lp_code_of(PyCodeObject *code) {
  void *extra = NULL;
  PyUnstable_Code_GetExtra((PyObject *)code, slot, &extra);
  if (extra == NULL && (extra = PyMem_Calloc(1, sizeof(lp_code))) != NULL &&
      PyUnstable_Code_SetExtra((PyObject *)code, slot, extra) != 0) {
    PyMem_Free(extra);
    return NULL;
  }
  return extra;
}

bool lp_is_described(const lp_code *known) {
  return known != NULL && known->generation == generation;
}

void lp_watch(PyCodeObject *code) {
  lp_code *known = lp_code_of(code);
  if (known != NULL && known->watched != generation) {
    known->watched = generation;
    lp_hooks_watch(code);
  }
}

/* Python's own answer takes a search from the start of the function. */
int lp_line_at(PyCodeObject *code, int offset) {
  lp_code *known = lp_code_of(code);
  if (known != NULL && known->lines == NULL) {
    known->lines = PyMem_Calloc((size_t)Py_SIZE(code), sizeof *known->lines);
  }
  int index = offset / INSTRUCTION_SIZE;
  if (known == NULL || known->lines == NULL ||
      (size_t)index >= (size_t)Py_SIZE(code)) {
    return PyCode_Addr2Line(code, offset);
  }
  if (known->lines[index] == 0) {
    known->lines[index] = PyCode_Addr2Line(code, offset);
  }
  return known->lines[index];
}

/* No line event comes before the first RESUME, which is on the `def` line. */
static size_t list_lines(PyCodeObject *code, int *lines) {
  long prologue = (code->_co_firsttraceable + 1L) * INSTRUCTION_SIZE;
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

/*
 * A frame that is a span must keep its stack while it is suspended. And a
 * coroutine cannot be moved to one later, from under a frame that is a span.
 */
static bool needs_stack(const PyCodeObject *code, lineprof_function *function) {
  return lineprof_is_span(function)
             ? code->co_flags & LP_RESUMABLE
             : lp_current.has_span_option && lp_is_task_code(code);
}

/* With the functions inside it, so that those which never run are listed. */
static void describe(PyCodeObject *code, lineprof_source *source) {
  size_t size = (size_t)PyBytes_GET_SIZE(code->co_linetable);
  int *lines = PyMem_New(int, size + 1);
  lp_code *known = lp_code_of(code);
  if (lines != NULL && known != NULL && !lp_is_described(known)) {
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
      known->needs_stack = needs_stack(code, known->function);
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
static lp_code *add_code(PyCodeObject *code, lp_code *known) {
  static lp_code overflow;
  lineprof_session_lock(lp_current.session);
  int was_collecting = PyGC_Disable();
  describe(code, lp_source_of(code));
  PyErr_Clear();
  if (!lp_is_described(known)) {
    lp_add_loss("Python had no memory or stack left to describe some code, "
                "which is in (overflow: other code).");
    known = &overflow;
    known->function =
        lineprof_row_function(lp_current.recorder, LINEPROF_ROW_OVERFLOW);
  }
  if (was_collecting) {
    PyGC_Enable();
  }
  lineprof_session_unlock(lp_current.session);
  return known;
}

lp_code *lp_described(PyCodeObject *code) {
  lp_code *known = lp_code_of(code);
  return lp_is_described(known) ? known : add_code(code, known);
}

/* `async with` enters through a coroutine that ends before the block begins. */
bool lp_is_task_code(const PyCodeObject *code) {
  return (code->co_flags & CO_COROUTINE) &&
         PyUnicode_CompareWithASCIIString(code->co_name, "__aenter__") != 0;
}

/* ---- Built-in functions ------------------------------------------------- */

/* The module, or the type that defines the method rather than inherits it. */
static const char *owner_of(PyObject *callable, const PyMethodDef *method) {
  PyObject *self = PyCFunction_Check(callable)
                       ? ((PyCFunctionObject *)callable)->m_self
                       : (PyObject *)PyDescr_TYPE(callable);
  if (self != NULL && PyModule_Check(self) && PyModule_GetDef(self) != NULL) {
    return PyModule_GetDef(self)->m_name;
  }
  PyTypeObject *type =
      !self || PyType_Check(self) ? (PyTypeObject *)self : Py_TYPE(self);
  for (; type != NULL; type = type->tp_base) {
    for (PyMethodDef *row = type->tp_methods; row && row->ml_name; row++) {
      if (row == method) {
        return type->tp_name;
      }
    }
  }
  return NULL;
}

static lineprof_function *add_native(PyObject *callable,
                                     const PyMethodDef *method) {
  uintptr_t identity = (uintptr_t)method;
  lineprof_function *function =
      lineprof_add_native(lp_current.recorder, identity, NULL);
  if (function == NULL) {
    char name[200];
    lineprof_session_lock(lp_current.session);
    const char *owner = owner_of(callable, method);
    bool plain = owner == NULL || strcmp(owner, "builtins") == 0;
    snprintf(name, sizeof name, "%s%s%s", plain ? "" : owner, plain ? "" : ".",
             method->ml_name);
    function = lineprof_add_native(lp_current.recorder, identity, name);
    lineprof_session_unlock(lp_current.session);
  }
  return function;
}

static const PyMethodDef *method_of(PyObject *callable) {
  if (PyCFunction_CheckExact(callable) || PyCMethod_CheckExact(callable)) {
    return ((PyCFunctionObject *)callable)->m_ml;
  }
  return Py_IS_TYPE(callable, &PyMethodDescr_Type)
             ? ((PyMethodDescrObject *)callable)->d_method
             : NULL;
}

lineprof_function *lp_native_of(PyObject *callable) {
  const PyMethodDef *method = method_of(callable);
  if (method == NULL) {
    return NULL;
  }
  struct recent_native *recent =
      &recent_natives[(uintptr_t)method / sizeof *method % RECENT_NATIVES];
  if (recent->method != method) {
    *recent = (struct recent_native){method, add_native(callable, method)};
  }
  return recent->function;
}
