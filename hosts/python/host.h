/* What the files of the CPython host share. The GIL guards all of it. */
#ifndef LINEPROF_PYTHON_HOST_H
#define LINEPROF_PYTHON_HOST_H

#include <Python.h>

#include <lineprof/lineprof.h>
#include <stdatomic.h>

/* The one recording. It follows the thread that started it. */
typedef struct lp_recording {
  lineprof_session *session; /* NULL when none is running */
  lineprof_recorder *recorder;
  uint64_t thread;
  const PyFrameObject *floor; /* it and its callers are left out */
  const lineprof_function *exit_row;
  bool wrapped_only;
  size_t wrapped_depth;
  atomic_bool hidden; /* another tool has one of the hooks */
} lp_recording;

extern lp_recording lp_current;

/* What a code object carries for us, and takes with it when it is freed. */
typedef struct lp_code {
  uint64_t generation; /* `function` is stale unless this is the latest */
  lineprof_function *function;
  bool wrapped;
} lp_code;

/* code.c */
bool lp_code_start(void);
void lp_use_recorder(lineprof_recorder *recorder);
lp_code *lp_code_of(PyCodeObject *code); /* NULL when out of memory */
lineprof_function *lp_function_of(PyCodeObject *code);
lineprof_function *lp_native_of(const PyCFunctionObject *native);
void lp_note_threads(void);

/* tracer.c */
bool lp_start(const lineprof_options *options, const PyFrameObject *floor,
              lineprof_error *error);
lineprof_profile *lp_stop(lineprof_error *error);
void lp_set_hooks(bool on);

/* probes.c */
bool lp_calibrate(void);

#endif
