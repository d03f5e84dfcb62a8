/*
 * Measures what the hooks cost, at the start only: inside an event, a probe
 * could run the program's signal handlers and switch to its threads.
 */
#include "strands.h"

/* The tuple begins in the order of lineprof_probe. No steps are reported. */
static const char program[] =
    "class Node:\n"
    "    kind, left, right = 'leaf', 1, 2\n"
    "def lines(rounds, node=Node(), items=[1, 2, 3, 4], seed=1):\n"
    "    for _ in range(rounds):\n"
    "        seed = (seed * 75 + 74) % 65537\n"
    "        item = items[seed & 3]\n"
    "        if seed & 4:\n"
    "            node.left = item\n"
    "        elif node.kind == 'leaf':\n"
    "            item = node.left + node.right\n"
    "def loop(rounds, x=0):\n"
    "    for i in range(rounds):\n"
    "        x = x + 1\n"
    "def increment(x):\n"
    "    return x + 1\n"
    "def calls(rounds, x=0):\n"
    "    for i in range(rounds):\n"
    "        x = increment(x)\n"
    "def native_calls(rounds, x=0):\n"
    "    for i in range(rounds):\n"
    "        x = abs(i)\n"
    "probes = lines, lines, loop, calls, native_calls, increment\n";

/* Hooks undo Python's specialisation of code, so there are two copies. */
static PyObject *plain_probes;
static PyObject *hooked_probes;

static bool run(void *unused, lineprof_probe probe, int rounds,
                lineprof_recorder *target) {
  if (!lp_current.is_probing || PyErr_Occurred()) {
    return false;
  }
  if (target != NULL) {
    lp_current.recorder = target;
    lp_hooks_probe(hooked_probes, true);
  }
  PyObject *probes = target != NULL ? hooked_probes : plain_probes;
  Py_XDECREF(
      PyObject_CallFunction(PyTuple_GET_ITEM(probes, probe), "i", rounds));
  if (target != NULL) {
    lp_hooks_probe(hooked_probes, false);
  }
  return true;
}

static PyObject *compile_probes(void) {
  PyObject *names = PyDict_New();
  PyObject *result =
      names ? PyRun_String(program, Py_file_input, names, names) : NULL;
  PyObject *probes =
      result ? Py_XNewRef(PyDict_GetItemString(names, "probes")) : NULL;
  Py_XDECREF(result);
  Py_XDECREF(names);
  return probes;
}

/* Its first frame stands for all the callers, so that it is never empty. */
static void calibrate_on(lp_strand *strand) {
  const PyThreadState *thread = PyThreadState_Get();
  lp_recording recording = lp_current;
  *strand->frames = (lp_frame){0};
  *++strand->top = (lp_frame){0};
  lp_current.strand = strand;
  lp_current.thread = thread->id;
  lp_current.context = thread->context_ver;
  lp_renew_code();
  lineprof_calibrate(recording.recorder, run, NULL);
  lp_renew_code();
  lp_current = recording;
}

bool lp_calibrate(void) {
  lp_strand strand = {0};
  int was_collecting = PyGC_Disable();
  lp_current.is_probing = true;
  bool ready = (plain_probes || (plain_probes = compile_probes())) &&
               (hooked_probes || (hooked_probes = compile_probes())) &&
               lp_strands_grow(&strand);
  if (ready) {
    calibrate_on(&strand);
  }
  lp_current.is_probing = false;
  lineprof_resize(lp_current.recorder, strand.frames, 0);
  if (was_collecting) {
    PyGC_Enable();
  }
  return ready && !PyErr_Occurred();
}
