/* The context managers: spans, regions and recordings. */
#include "events.h"
#include "marks.h"

/* ---- Spans -------------------------------------------------------------- */

typedef struct span_object {
  PyObject head;
  lineprof_span number;
} span_object;

PyObject *lp_begin_span(PyObject *module, PyObject *name) {
  const char *text = NULL;
  if (!PyArg_Parse(name, "s:span", &text)) {
    return NULL;
  }
  span_object *span = (span_object *)PyType_GenericAlloc(&lp_span_type, 0);
  if (span != NULL && lp_strands_follow(PyThreadState_Get()) &&
      !lp_is_empty(lp_current.strand)) {
    lp_separate_coroutine();
    span->number = lineprof_span_begin(lp_current.recorder, text);
  }
  return (PyObject *)span;
}

static void end_span(PyObject *self,
                     void (*end)(lineprof_recorder *, lineprof_span)) {
  span_object *span = (span_object *)self;
  if (span->number != 0 && lp_strands_follow(PyThreadState_Get())) {
    end(lp_current.recorder, span->number);
  }
  span->number = 0;
}

static PyObject *finish_span(PyObject *self, PyObject *unused) {
  end_span(self, lineprof_span_finish);
  Py_RETURN_NONE;
}

static void free_span(PyObject *self) {
  end_span(self, lineprof_span_abandon);
  PyObject_Free(self);
}

static PyObject *enter_span(PyObject *self, PyObject *unused) {
  return Py_NewRef(self);
}

static PyMethodDef span_methods[] = {
    {"finish", finish_span, METH_NOARGS, NULL},
    {"__enter__", enter_span, METH_NOARGS, NULL},
    {"__exit__", finish_span, METH_VARARGS, NULL},
    {0}};

PyTypeObject lp_span_type = {
    LP_TYPE("Span"), .tp_basicsize = sizeof(span_object),
    .tp_dealloc = free_span, .tp_methods = span_methods};

/* ---- Regions ------------------------------------------------------------ */

static bool is_choosing(void) {
  return lp_current.scope == LP_SCOPE_CHOSEN &&
         lp_strands_follow(PyThreadState_Get());
}

static PyObject *enter_region(PyObject *self, PyObject *unused) {
  PyFrameObject *frame = PyEval_GetFrame();
  lp_mark *mark = is_choosing() ? lp_add_mark(frame) : NULL;
  if (mark != NULL) {
    mark->regions++;
    PyCodeObject *code = PyFrame_GetCode(frame);
    if (code->co_flags & LP_RESUMABLE) {
      lp_watch(code);
    }
    Py_DECREF(code);
    if (lp_is_empty(lp_current.strand)) {
      lp_catch_up();
    }
  }
  return Py_NewRef(self);
}

static PyObject *exit_region(PyObject *self, PyObject *unused) {
  PyFrameObject *frame = PyEval_GetFrame();
  lp_mark *mark = is_choosing() ? lp_find_mark(frame) : NULL;
  if (mark != NULL && mark->regions > 0 && --mark->regions == 0) {
    if (!lp_is_in_chosen_frame()) {
      lp_drop_frames();
    }
    if (mark->stack == NULL || lp_is_empty(lp_current.strand)) {
      lp_remove_mark(mark);
    }
  }
  Py_RETURN_NONE;
}

static PyMethodDef region_methods[] = {
    {"__enter__", enter_region, METH_NOARGS, NULL},
    {"__exit__", exit_region, METH_VARARGS, NULL},
    {0}};

PyTypeObject lp_region_type = {
    LP_TYPE("region"), .tp_basicsize = sizeof(PyObject),
    .tp_new = PyType_GenericNew, .tp_methods = region_methods};

/* ---- Recordings --------------------------------------------------------- */

typedef struct record_object {
  PyObject head;
  PyObject *words; /* the arguments for `start` */
  PyObject *named;
  PyObject *profile; /* once it has stopped its own recording */
  bool is_owner;
} record_object;

static PyObject *new_record(PyTypeObject *type, PyObject *words,
                            PyObject *named) {
  record_object *record = (record_object *)PyType_GenericAlloc(type, 0);
  if (record != NULL) {
    record->words = Py_NewRef(words);
    record->named = Py_XNewRef(named);
  }
  return (PyObject *)record;
}

static void free_record(PyObject *self) {
  record_object *record = (record_object *)self;
  Py_XDECREF(record->words);
  Py_XDECREF(record->named);
  Py_XDECREF(record->profile);
  PyObject_Free(self);
}

static PyObject *enter_record(PyObject *self, PyObject *unused) {
  record_object *record = (record_object *)self;
  Py_CLEAR(record->profile);
  record->is_owner = !lp_is_running();
  PyObject *result = record->is_owner
                         ? lp_start_with(NULL, record->words, record->named)
                         : Py_NewRef(Py_None);
  Py_XDECREF(result);
  return result != NULL ? enter_region(self, NULL) : NULL;
}

static PyObject *exit_record(PyObject *self, PyObject *unused) {
  record_object *record = (record_object *)self;
  if (!record->is_owner || !lp_is_running()) {
    return exit_region(self, NULL);
  }
  record->profile = lp_take_profile(true);
  return record->profile != NULL ? Py_NewRef(Py_None) : NULL;
}

static PyObject *get_profile(PyObject *self, void *unused) {
  PyObject *profile = ((record_object *)self)->profile;
  return profile != NULL ? Py_NewRef(profile) : lp_take_profile(false);
}

static PyMethodDef record_methods[] = {
    {"__enter__", enter_record, METH_NOARGS, NULL},
    {"__exit__", exit_record, METH_VARARGS, NULL},
    {0}};

static PyGetSetDef record_members[] = {{.name = "profile", .get = get_profile},
                                       {0}};

PyTypeObject lp_record_type = {LP_TYPE("record"),
                               .tp_basicsize = sizeof(record_object),
                               .tp_new = new_record,
                               .tp_dealloc = free_record,
                               .tp_methods = record_methods,
                               .tp_getset = record_members};
