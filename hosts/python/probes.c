/*
 * Measures what the hooks cost, at the start only: inside an event, a probe
 * could run the program's signal handlers and switch to its threads.
 */
#include "host.h"

/* A tuple in the order of lineprof_probe. With no steps, one is never run. */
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
    "probes = lines, lines, loop, calls, native_calls\n";

static PyObject *probes; /* NULL except during the start */

static bool run(void *unused, lineprof_probe probe, int rounds,
                lineprof_recorder *target) {
  if (probes == NULL || PyErr_Occurred()) {
    return false;
  }
  if (target != NULL) {
    lp_use_recorder(target);
    lp_set_hooks(true);
  }
  PyObject *result =
      PyObject_CallFunction(PyTuple_GET_ITEM(probes, probe), "i", rounds);
  Py_XDECREF(result);
  lp_set_hooks(false);
  return true;
}

bool lp_calibrate(void) {
  lineprof_recorder *recorder = lineprof_session_recorder(lp_current.session);
  int was_collecting = PyGC_Disable();
  lp_use_recorder(recorder);
  lp_set_hooks(false);
  PyObject *names = PyDict_New();
  PyObject *result =
      names ? PyRun_String(program, Py_file_input, names, names) : NULL;
  if (result != NULL) {
    probes = PyDict_GetItemString(names, "probes");
    lineprof_calibrate(recorder, run, NULL);
    probes = NULL;
    lineprof_add_note(recorder,
                      "The cost of tracing is only estimated, so short lines "
                      "and calls can look far slower or faster than they are.");
  }
  lp_use_recorder(recorder);
  Py_XDECREF(result);
  Py_XDECREF(names);
  if (was_collecting) {
    PyGC_Enable();
  }
  return !PyErr_Occurred();
}
