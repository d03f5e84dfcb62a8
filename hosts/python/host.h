/* What the files of the CPython host share. The GIL guards all of it. */
#ifndef LINEPROF_PYTHON_HOST_H
#define LINEPROF_PYTHON_HOST_H

#include <Python.h>

#include <lineprof/lineprof.h>

#define LP_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LP_HAS_MONITORING (PY_VERSION_HEX >= 0x030C0000)

enum { LP_RESUMABLE = CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR };

/* Which frames begin a stack. All that they call is recorded too. */
typedef enum lp_scope {
  LP_SCOPE_ALL,
  LP_SCOPE_CHOSEN, /* wrapped functions, and frames that are in a region */
  LP_SCOPE_MAIN    /* none, until Python has started and runs the program */
} lp_scope;

/* The one recording. */
typedef struct lp_recording {
  lineprof_session *session; /* NULL when none is running */
  lineprof_recorder *recorder;
  struct lp_strand *strand;
  uint64_t thread; /* these two are as they were when it was looked up */
  uint64_t context;
  lp_scope scope;
  bool has_span_option;
  bool is_probing;
  int lines_to_probing;
} lp_recording;

extern lp_recording lp_current;

/* Other threads, and signal handlers, can run while the start is probing. */
static inline bool lp_is_running(void) {
  return lp_current.session != NULL && !lp_current.is_probing;
}

/* ---- code.c ------------------------------------------------------------- */

/* What a code object carries for us, and takes with it when it is freed. */
typedef struct lp_code {
  uint64_t generation; /* the next two are stale unless this is current */
  lineprof_function *function;
  bool needs_stack; /* each of its frames gets one of its own */
  bool has_marks;   /* some of its frames may be in marks.c's table */
  uint64_t watched; /* the generation in which it was */
  bool wrapped;
  bool muted; /* some of its events were switched off, as not chosen */
  int *lines; /* by instruction, as far as lp_line_at has been asked */
} lp_code;

bool lp_code_start(void);
lp_code *lp_code_of(PyCodeObject *code);   /* NULL when out of memory */
lp_code *lp_described(PyCodeObject *code); /* never NULL */
bool lp_is_described(const lp_code *known);
void lp_watch(PyCodeObject *code); /* lp_hooks_watch, once for a recording */
void lp_renew_code(void);          /* for a new recording */
void lp_swap_code(void);           /* to the recorder for probes, and back */
bool lp_is_task_code(const PyCodeObject *code);
int lp_line_at(PyCodeObject *code, int offset);

/* Returns NULL unless `callable` is a built-in function or method. */
lineprof_function *lp_native_of(PyObject *callable);

/* ---- sources.c ---------------------------------------------------------- */

bool lp_sources_start(PyObject *module);
lineprof_source *lp_source_of(const PyCodeObject *code);

/* ---- process.c ---------------------------------------------------------- */

/* Follows forks and exits from now on. */
bool lp_follow_process(void);

/* ---- recording.c -------------------------------------------------------- */

bool lp_start(const lineprof_options *options, bool awaits_main,
              lineprof_error *error);
void lp_add_loss(const char *note);

/* Marks code as wrapped, for this recording and all later ones. */
bool lp_wrap(PyCodeObject *code, bool needs_watching);
lineprof_profile *lp_stop(lineprof_error *error);

/* ---- monitoring.c, or tracing.c before Python 3.12 ---------------------- */

bool lp_hooks_open(lineprof_error *error);
void lp_hooks_close(void);

/* Switches the events of all code on, or leaves those of watched code only. */
void lp_hooks_wake(void);
void lp_hooks_rest(void);

/* Has the code's calls and resumptions reported even while the hooks rest. */
void lp_hooks_watch(PyCodeObject *code);

/* Makes up for events that were switched off when the code was not chosen. */
void lp_hooks_unmute(void);

/* False if another tool would see the probes run. */
bool lp_hooks_are_alone(void);

/* ---- probes.c ----------------------------------------------------------- */

/* Each returns false with an exception. The second is for inside an event. */
bool lp_calibrate(void);
bool lp_calibrate_again(void);

/* Whether it is the copy of a probe that must run with no events. */
bool lp_is_plain_probe(const PyCodeObject *code);

/* ---- The types that Python code sees, and errors ------------------------ */

#define LP_TYPE(name)                                                          \
  .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "lineprof." name

#define LP_KEYWORDS(function)                                                  \
  _PyCFunction_CAST(function), METH_VARARGS | METH_KEYWORDS, NULL

extern PyTypeObject lp_profile_type, lp_span_type, lp_region_type,
    lp_record_type;

/* Keeps an exception that is set already. It returns NULL. */
PyObject *lp_raise(const lineprof_error *error);

/* Sets keywords as options, or as settings if there is a view. */
bool lp_apply_keywords(PyObject *words, PyObject *named,
                       lineprof_options *options, lineprof_view *view,
                       lineprof_error *error);

PyObject *lp_take_profile(bool stopping);
PyObject *lp_start_with(PyObject *module, PyObject *words, PyObject *named);
PyObject *lp_begin_span(PyObject *module, PyObject *name);

#endif
