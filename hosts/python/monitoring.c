/* The hooks from Python 3.12 on: callbacks of sys.monitoring, written in C. */
#include "events.h"

/* The others are meant for debuggers, coverage, cProfile and optimisers. */
enum { FIRST_TOOL = 4, LAST_TOOL = 3, TOOL_COUNT = 6 };

typedef struct callback {
  PyObject head;
  vectorcallfunc call;
} callback;

static PyTypeObject callback_type = {
    LP_TYPE("callback"), .tp_basicsize = sizeof(callback),
    .tp_vectorcall_offset = offsetof(callback, call),
    .tp_call = PyVectorcall_Call,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL};

static PyObject *monitoring;
static PyObject *disable;
static PyObject *watched; /* a list of code */
static int tool;
static bool is_awake;
static bool has_muted;

/* ---- Events ------------------------------------------------------------- */

/* None is immortal, so returning it takes no reference. */
#define CALLBACK(name)                                                         \
  static PyObject *name(PyObject *self, PyObject *const *values, size_t count, \
                        PyObject *names)

static inline int number(PyObject *value) {
  return (int)PyUnstable_Long_CompactValue((PyLongObject *)value);
}

static inline bool follow(void) {
  return lp_strands_follow(PyThreadState_Get());
}

/* Code that has never run inside a chosen frame may run at full speed. */
static PyObject *ignore(PyCodeObject *code) {
  if (lp_current.is_probing) {
    return lp_is_plain_probe(code) ? disable : Py_None;
  }
  lp_code *known =
      lp_current.scope == LP_SCOPE_CHOSEN ? lp_code_of(code) : NULL;
  if (known == NULL || lp_is_described(known)) {
    return Py_None;
  }
  known->muted = has_muted = true;
  return disable;
}

static inline PyObject *hit(PyCodeObject *code, int line) {
  if (!follow() || !lp_is_recorded(code)) {
    return Py_NewRef(ignore(code));
  }
  return lp_on_line(line) ? Py_None : NULL;
}

CALLBACK(on_line) { return hit((PyCodeObject *)values[0], number(values[1])); }

/* sys.settrace reports a backward jump within a line, and LINE does not. */
CALLBACK(on_jump) {
  PyCodeObject *code = (PyCodeObject *)values[0];
  int from = number(values[1]);
  int to = number(values[2]);
  int line = to > from ? -1 : lp_line_at(code, to);
  return line < 0 || line != lp_line_at(code, from) ? Py_NewRef(disable)
                                                    : hit(code, line);
}

CALLBACK(on_start) {
  PyCodeObject *code = (PyCodeObject *)values[0];
  if (!follow()) {
    return Py_NewRef(lp_is_plain_probe(code) ? disable : Py_None);
  }
  lp_on_enter(code, LP_CALLED);
  Py_RETURN_NONE;
}

CALLBACK(on_resume) {
  PyCodeObject *code = (PyCodeObject *)values[0];
  if (follow()) {
    lp_on_enter(code, lp_line_at(code, number(values[1])));
  }
  Py_RETURN_NONE;
}

CALLBACK(on_return) {
  PyCodeObject *code = (PyCodeObject *)values[0];
  return follow() && lp_on_leave(code, false) ? Py_None
                                              : Py_NewRef(ignore(code));
}

CALLBACK(on_yield) {
  PyCodeObject *code = (PyCodeObject *)values[0];
  return follow() && lp_on_leave(code, true) ? Py_None
                                             : Py_NewRef(ignore(code));
}

CALLBACK(on_unwind) {
  if (follow()) {
    lp_on_leave((PyCodeObject *)values[0], false);
  }
  Py_RETURN_NONE;
}

CALLBACK(on_call) {
  PyCodeObject *code = (PyCodeObject *)values[0];
  return follow() && lp_on_call(code, values[2]) ? Py_None
                                                 : Py_NewRef(ignore(code));
}

CALLBACK(on_native_return) {
  if (follow()) {
    lp_on_native_return();
  }
  Py_RETURN_NONE;
}

/* ---- Switching them on and off ------------------------------------------ */

/* A throw enters a frame too, but cannot be watched for one code object. */
enum { WATCHED = 1, RESTING = 2, OTHERS = 4 };

static const struct {
  const char *name;
  vectorcallfunc call;
  int group;
} events[] = {{"PY_START", on_start, WATCHED},
              {"PY_RESUME", on_resume, WATCHED},
              {"PY_RETURN", on_return, OTHERS},
              {"PY_YIELD", on_yield, OTHERS},
              {"LINE", on_line, OTHERS},
              {"JUMP", on_jump, OTHERS},
              {"CALL", on_call, OTHERS},
              {"C_RETURN", on_native_return, OTHERS},
              {"C_RAISE", on_native_return, OTHERS},
              {"PY_THROW", on_resume, RESTING},
              {"PY_UNWIND", on_unwind, OTHERS}};

enum { EVENT_COUNT = sizeof events / sizeof *events };

static long bits[EVENT_COUNT];

static long events_in(int groups) {
  long set = 0;
  for (int index = 0; index < EVENT_COUNT; index++) {
    set |= events[index].group & groups ? bits[index] : 0;
  }
  return set;
}

/* An event has nobody to raise an exception to. */
static void check(PyObject *result) {
  if (result == NULL) {
    PyErr_Clear();
    lp_add_loss("sys.monitoring refused to switch events, so some lines and "
                "calls may be missing.");
  }
  Py_XDECREF(result);
}

static void set_events(int groups) {
  check(PyObject_CallMethod(monitoring, "set_events", "il", tool,
                            events_in(groups)));
}

static void set_local_events(PyObject *code, int groups) {
  check(PyObject_CallMethod(monitoring, "set_local_events", "iOl", tool, code,
                            events_in(groups)));
}

static bool register_callback(PyObject *names, int index) {
  callback *object = PyObject_New(callback, &callback_type);
  PyObject *bit = PyObject_GetAttrString(names, events[index].name);
  PyObject *result = NULL;
  if (object != NULL && bit != NULL) {
    object->call = events[index].call;
    bits[index] = PyLong_AsLong(bit);
    result = PyObject_CallMethod(monitoring, "register_callback", "iOO", tool,
                                 bit, object);
  }
  Py_XDECREF(object);
  Py_XDECREF(bit);
  Py_XDECREF(result);
  return result != NULL;
}

static bool take_tool(void) {
  for (tool = FIRST_TOOL; tool >= LAST_TOOL; tool--) {
    PyObject *result =
        PyObject_CallMethod(monitoring, "use_tool_id", "is", tool, "lineprof");
    if (result != NULL) {
      Py_DECREF(result);
      return true;
    }
    PyErr_Clear();
  }
  return false;
}

bool lp_hooks_open(lineprof_error *error) {
  if (watched == NULL &&
      !((monitoring = Py_XNewRef(PySys_GetObject("monitoring"))) &&
        (disable = PyObject_GetAttrString(monitoring, "DISABLE")) &&
        PyType_Ready(&callback_type) == 0 && (watched = PyList_New(0)))) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE, "sys.monitoring is gone");
  }
  if (!take_tool()) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "other tools use sys.monitoring's numbers 3 and 4; "
                         "run the program without one of them");
  }
  PyObject *names = PyObject_GetAttrString(monitoring, "events");
  bool done = names != NULL;
  for (int index = 0; done && index < EVENT_COUNT; index++) {
    done = register_callback(names, index);
  }
  Py_XDECREF(names);
  return done;
}

void lp_hooks_close(void) {
  for (Py_ssize_t index = 0; index < PyList_GET_SIZE(watched); index++) {
    set_local_events(PyList_GET_ITEM(watched, index), 0);
  }
  PyList_SetSlice(watched, 0, PY_SSIZE_T_MAX, NULL);
  set_events(0);
  is_awake = false;
  lp_hooks_unmute();
  check(PyObject_CallMethod(monitoring, "free_tool_id", "i", tool));
}

void lp_hooks_wake(void) {
  if (!is_awake) {
    is_awake = true;
    set_events(WATCHED | RESTING | OTHERS);
  }
}

void lp_hooks_rest(void) {
  is_awake = false;
  set_events(RESTING);
}

void lp_hooks_watch(PyCodeObject *code) {
  check(PyList_Append(watched, (PyObject *)code) == 0 ? Py_None : NULL);
  set_local_events((PyObject *)code, WATCHED);
}

void lp_hooks_unmute(void) {
  if (has_muted) {
    has_muted = false;
    check(PyObject_CallMethod(monitoring, "restart_events", NULL));
  }
}

bool lp_hooks_are_alone(void) {
  const PyThreadState *thread = PyThreadState_Get();
  bool alone = thread->c_tracefunc == NULL && thread->c_profilefunc == NULL;
  for (int other = 0; alone && other < TOOL_COUNT; other++) {
    PyObject *name = PyObject_CallMethod(monitoring, "get_tool", "i", other);
    alone = other == tool || name == Py_None;
    check(name);
  }
  return alone;
}
