/*
 * Measures what the hooks cost, at the start and all through the run. A probe
 * is Python code, in which Python may switch threads or run signal handlers.
 * So the host, and not the recorder, chooses the moments.
 */
#include "strands.h"

#include <signal.h>

/* Some ten milliseconds, of which probing then takes a hundredth or two. */
enum { LINES_BETWEEN = 150000 };

#define FOUR(text) text text text text

/*
 * The tuple is in the order of lineprof_probe, and no steps are reported. As in
 * most real code, the numbers of `lines` are too large for Python's stock of
 * integers, so that each event allocates one.
 */
// clang-format off
static const char program[] =
    "class Node:\n"
    "    def __init__(self):\n"
    "        self.seed, self.left, self.right = 1, 1, 2\n"
    "LIMIT, ITEMS = 3, [1, 2, 3, 4]\n"
    "def loop(rounds, x=0):\n"
    "    for i in range(rounds):\n"
    "        x = x + 1\n"
    "def increment(x):\n"
    "    return x + 1\n"
    "def calls(rounds, x=0):\n"
    "    for i in range(rounds):\n"
    "        x = increment(x)\n"
    "def native_calls(rounds, table={1: 2}):\n"
    "    for i in range(rounds):\n"
    "        x = table.get(i, 0)\n"
    FOUR(FOUR(FOUR(FOUR("\n"))))
    "def lines(rounds, node=Node()):\n"
    "    seed = node.seed\n"
    "    for _ in range(rounds):\n"
    "        seed = (seed * 75 + 74) % 65537\n"
    "        item = ITEMS[seed & 3]\n"
    "        if seed & 4:\n"
    "            node.left = item\n"
    "        elif LIMIT > item:\n"
    "            item = node.left + node.right\n"
    "        if seed & 16:\n"
    "            left, right = item, LIMIT\n"
    "        elif seed & 32:\n"
    "            ITEMS[3] = 4\n"
    "    node.seed = seed\n"
    "probes = lines, lines, loop, calls, native_calls\n";
// clang-format on

/* Hooks undo Python's specialisation of code, so there are two copies. */
static PyObject *plain_probes;
static PyObject *hooked_probes;

bool lp_is_plain_probe(const PyCodeObject *code) {
  return lp_current.is_probing &&
         PyUnicode_CompareWithASCIIString(code->co_filename, "<plain>") == 0;
}

static bool run(void *unused, lineprof_probe probe, int rounds,
                lineprof_recorder *target) {
  if (!lp_current.is_probing || PyErr_Occurred()) {
    return false;
  }
  PyThreadState *thread = PyThreadState_Get();
  bool suspends_hooks = target == NULL && !LP_HAS_MONITORING;
  if (suspends_hooks) {
    PyThreadState_EnterTracing(thread);
  }
  lp_current.recorder = target;
  lp_current.thread = target != NULL ? thread->id : 0;
  PyObject *probes = target != NULL ? hooked_probes : plain_probes;
  Py_XDECREF(
      PyObject_CallFunction(PyTuple_GET_ITEM(probes, probe), "i", rounds));
  if (suspends_hooks) {
    PyThreadState_LeaveTracing(thread);
  }
  return true;
}

static PyObject *compile_probes(const char *name) {
  PyObject *names = PyDict_New();
  PyObject *code =
      names ? Py_CompileString(program, name, Py_file_input) : NULL;
  PyObject *result = code ? PyEval_EvalCode(code, names, names) : NULL;
  PyObject *probes =
      result ? Py_XNewRef(PyDict_GetItemString(names, "probes")) : NULL;
  Py_XDECREF(result);
  Py_XDECREF(code);
  Py_XDECREF(names);
  return probes;
}

/* Its first frame stands for all the callers, so that it is never empty. */
static void calibrate_on(lp_strand *strand, lineprof_recorder *recorder) {
  *strand->frames = (lp_frame){0};
  *++strand->top = (lp_frame){0};
  lp_current.strand = strand;
  lp_current.context = PyThreadState_Get()->context_ver;
  lp_swap_code();
  lineprof_session_lock(lp_current.session);
  lineprof_calibrate(recorder, run, NULL);
  lineprof_session_unlock(lp_current.session);
  lp_swap_code();
}

bool lp_calibrate(void) {
  lp_recording recording = lp_current;
  lp_strand strand = {0};
  int was_collecting = PyGC_Disable();
  lp_current = (lp_recording){.session = recording.session,
                              .recorder = recording.recorder,
                              .is_probing = true,
                              .lines_to_probing = INT_MAX};
  if ((plain_probes || (plain_probes = compile_probes("<plain>"))) &&
      (hooked_probes || (hooked_probes = compile_probes("<hooked>"))) &&
      lp_strands_grow(&strand)) {
    calibrate_on(&strand, recording.recorder);
  }
  lp_current = recording;
  lp_current.lines_to_probing = LINES_BETWEEN;
  lineprof_resize(recording.recorder, strand.frames, 0);
  if (was_collecting) {
    PyGC_Enable();
  }
  return !PyErr_Occurred();
}

static bool has_room_on_stack(const PyThreadState *thread) {
  enum { ROOM = 20 };
#if LP_HAS_MONITORING
  return thread->py_recursion_remaining > ROOM;
#else
  return thread->recursion_remaining > ROOM;
#endif
}

static bool can_probe(const PyThreadState *thread) {
  return lp_is_running() && thread->prev == NULL && thread->next == NULL &&
         has_room_on_stack(thread) && lp_hooks_are_alone();
}

/* The handler of a signal that has just come runs first, and is recorded. */
bool lp_calibrate_again(void) {
  PyThreadState *thread = PyThreadState_Get();
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  lp_current.lines_to_probing = LINES_BETWEEN;
  PyThreadState_LeaveTracing(thread);
  bool done =
      PyErr_CheckSignals() == 0 && (!can_probe(thread) || lp_calibrate());
  PyThreadState_EnterTracing(thread);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return done;
}
