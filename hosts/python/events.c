#include "events.h"

#include "marks.h"

/* Waking the hooks again costs about as much as this many ignored events. */
enum { PATIENCE = 4000 };

static int ignored_events;

bool lp_ignore_event(void) {
  if (lp_current.scope == LP_SCOPE_CHOSEN && ++ignored_events >= PATIENCE) {
    ignored_events = 0;
    if (lp_strands_are_empty()) {
      lp_hooks_rest();
    }
  }
  return false;
}

/* ---- The mirror --------------------------------------------------------- */

static inline lp_frame *push(lp_strand *strand, const PyCodeObject *code,
                             lineprof_function *function) {
  if (LP_UNLIKELY(strand->top == strand->last) && !lp_strands_grow(strand)) {
    return NULL;
  }
  lp_frame *frame = ++strand->top;
  *frame =
      (lp_frame){.code = code, .function = function, .stack = frame[-1].stack};
  return frame;
}

void lp_push_native(lineprof_function *function) {
  if (push(lp_current.strand, NULL, function) != NULL) {
    lineprof_call(lp_current.recorder, function);
  }
}

/* The frame stays on a stack of its own, for when it is resumed. */
static inline void suspend_top(lp_strand *strand) {
  const lp_frame *frame = strand->top--;
  if (LP_UNLIKELY(frame->stack != strand->top->stack)) {
    lineprof_switch(lp_current.recorder, strand->top->stack);
  } else {
    lineprof_return(lp_current.recorder);
  }
}

void lp_drop_frames(void) {
  while (!lp_is_empty(lp_current.strand)) {
    suspend_top(lp_current.strand);
  }
  lp_strands_report();
}

static lp_frame *push_script(const PyCodeObject *code, lp_code *known) {
  lp_strand *strand = lp_current.strand;
  if (LP_UNLIKELY(known->muted)) {
    known->muted = false;
    lp_hooks_unmute();
  }
  lp_frame *frame = push(strand, code, known->function);
  if (LP_UNLIKELY(frame == strand->frames + 1)) {
    ignored_events = 0;
    lp_hooks_wake();
    lp_strands_report();
  }
  return frame;
}

/* For a frame that is resumed, or was called unseen. `mark` may be NULL. */
static void resume(const PyCodeObject *code, lp_code *known,
                   const lp_mark *mark, int line) {
  lp_frame *frame = push_script(code, known);
  if (frame == NULL) {
    return;
  }
  frame->line = line;
  frame->is_marked = mark != NULL;
  if (mark != NULL && mark->stack != NULL) {
    frame->stack = mark->stack;
    lineprof_switch(lp_current.recorder, frame->stack);
  } else {
    lineprof_enter(lp_current.recorder, frame->function, line);
  }
}

static void give_stack(lp_frame *frame, lp_mark *mark) {
  if (mark != NULL &&
      (mark->stack = lineprof_stack_new(lp_current.recorder)) != NULL) {
    frame->is_marked = true;
    frame->stack = mark->stack;
    lineprof_switch(lp_current.recorder, frame->stack);
  }
}

/* ---- Catching up with Python's frames ----------------------------------- */

/* Python keeps a running frame's object and code alive. */
static PyFrameObject *caller_of(PyFrameObject *frame) {
  PyFrameObject *caller = frame != NULL ? PyFrame_GetBack(frame) : NULL;
  Py_XDECREF(caller);
  return caller;
}

static PyCodeObject *code_of(PyFrameObject *frame) {
  PyCodeObject *code = PyFrame_GetCode(frame);
  Py_DECREF(code);
  return code;
}

static bool is_chosen(PyFrameObject *frame) {
  const lp_code *known = lp_code_of(code_of(frame));
  const lp_mark *mark = lp_find_mark(frame);
  return (known != NULL && known->wrapped) || (mark && mark->regions > 0);
}

/* How many frames to record, from `frame` outwards. */
static size_t count_wanted(PyFrameObject *frame) {
  size_t wanted = 0;
  for (size_t depth = 1; frame != NULL; frame = caller_of(frame), depth++) {
    if (lp_current.scope == LP_SCOPE_ALL ||
        (lp_current.scope == LP_SCOPE_CHOSEN && is_chosen(frame))) {
      wanted = depth;
    }
  }
  PyErr_Clear();
  return wanted;
}

bool lp_is_in_chosen_frame(void) { return count_wanted(PyEval_GetFrame()) > 0; }

/* The collector is held off, because a finalizer could switch threads. */
static void rebuild(int skipped) {
  int was_collecting = PyGC_Disable();
  PyFrameObject *frame = PyEval_GetFrame();
  frame = skipped > 0 ? caller_of(frame) : frame;
  size_t count = count_wanted(frame);
  PyFrameObject **frames = PyMem_New(PyFrameObject *, count);
  for (size_t index = 0; frames != NULL && index < count; index++) {
    frames[index] = frame;
    frame = caller_of(frame);
  }
  if (!lp_is_empty(lp_current.strand)) {
    lp_drop_frames();
  }
  while (frames != NULL && count-- > 0) {
    PyCodeObject *code = code_of(frames[count]);
    resume(code, lp_described(code), lp_find_mark(frames[count]),
           PyFrame_GetLineNumber(frames[count]));
  }
  PyMem_Free(frames);
  if (was_collecting) {
    PyGC_Enable();
  }
}

bool lp_catch_up(void) {
  rebuild(0);
  return !lp_is_empty(lp_current.strand);
}

static void move_to_own_stack(lp_frame *first, lp_mark *mark) {
  const lp_frame *top = lp_current.strand->top;
  for (const lp_frame *frame = first; frame <= top; frame++) {
    lineprof_return(lp_current.recorder);
  }
  give_stack(first, mark);
  for (lp_frame *frame = first; frame <= top; frame++) {
    frame->stack = first->stack;
    lineprof_enter(lp_current.recorder, frame->function, frame->line);
  }
}

void lp_separate_coroutine(void) {
  const lp_strand *strand = lp_current.strand;
  PyFrameObject *real = PyEval_GetFrame();
  for (lp_frame *frame = strand->top;
       frame != strand->frames && frame->stack == frame[-1].stack; frame--) {
    if (frame->code == NULL) {
      continue;
    }
    if (real == NULL || code_of(real) != frame->code) {
      return;
    }
    if (lp_is_task_code(frame->code)) {
      move_to_own_stack(frame, lp_add_mark(real));
      return;
    }
    real = caller_of(real);
  }
}

/* ---- Entering and leaving ----------------------------------------------- */

/* Python runs a module, a folder or an archive through that function. */
static bool is_main(const PyCodeObject *code) {
  PyObject *name = PyDict_GetItemString(PyEval_GetGlobals(), "__name__");
  return (name != NULL && PyUnicode_Check(name) &&
          PyUnicode_CompareWithASCIIString(name, "__main__") == 0) ||
         PyUnicode_CompareWithASCIIString(code->co_name,
                                          "_run_module_as_main") == 0;
}

/* Whether a frame that enters an empty strand is recorded. */
static bool begins_strand(PyCodeObject *code, bool is_resumed) {
  if (lp_current.scope == LP_SCOPE_CHOSEN) {
    const lp_code *known = lp_code_of(code);
    return (known != NULL &&
            (known->wrapped || (known->has_marks && is_resumed &&
                                is_chosen(PyEval_GetFrame())))) ||
           lp_ignore_event();
  }
  if (lp_current.scope == LP_SCOPE_MAIN && !is_main(code)) {
    return false;
  }
  lp_current.scope = LP_SCOPE_ALL;
  rebuild(1);
  return true;
}

static void call(const PyCodeObject *code, lp_code *known) {
  if (LP_UNLIKELY(known->has_marks)) {
    /* It is that of a generator which Python has dropped without an event. */
    lp_remove_mark(lp_find_mark(PyEval_GetFrame()));
  }
  lp_frame *frame = push_script(code, known);
  if (frame == NULL) {
    return;
  }
  if (LP_UNLIKELY(known->needs_stack)) {
    give_stack(frame, lp_add_mark(PyEval_GetFrame()));
  }
  lineprof_call(lp_current.recorder, frame->function);
}

void lp_on_enter(PyCodeObject *code, int resumed_line) {
  if (LP_UNLIKELY(lp_is_empty(lp_current.strand)) &&
      !begins_strand(code, resumed_line != LP_CALLED)) {
    return;
  }
  lp_code *known = lp_described(code);
  if (resumed_line == LP_CALLED) {
    call(code, known);
  } else {
    resume(code, known,
           known->has_marks ? lp_find_mark(PyEval_GetFrame()) : NULL,
           resumed_line);
  }
}

bool lp_on_leave(const PyCodeObject *code, bool yields) {
  if (!lp_is_recorded(code)) {
    return false;
  }
  lp_strand *strand = lp_current.strand;
  if (LP_UNLIKELY(strand->top->is_marked) && !yields) {
    strand->top--;
    lineprof_return(lp_current.recorder);
    lp_remove_mark(lp_find_mark(PyEval_GetFrame()));
  } else {
    suspend_top(strand);
  }
  if (LP_UNLIKELY(lp_is_empty(strand))) {
    lp_strands_report();
  }
  return true;
}
