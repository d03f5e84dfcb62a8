/*
 * Turns Python's events into the recorder's, for either kind of hook. Each is
 * for the running frame, whose code is given, and lp_strands_follow comes
 * first. lp_on_call and lp_on_leave return whether the frame is recorded.
 */
#ifndef LINEPROF_PYTHON_EVENTS_H
#define LINEPROF_PYTHON_EVENTS_H

#include "strands.h"

/* Makes the mirror that of the running frame, if that is to be recorded. */
bool lp_catch_up(void);

/* Takes every frame off the running strand. */
void lp_drop_frames(void);

/* Whether the running frame or one of its callers is chosen. */
bool lp_is_in_chosen_frame(void);

/* Moves the innermost coroutine to a stack of its own, unless it has one. */
void lp_separate_coroutine(void);

enum { LP_CALLED = -2 }; /* in place of the line at which a frame is resumed */

void lp_on_enter(PyCodeObject *code, int resumed_line);
bool lp_on_leave(const PyCodeObject *code, bool yields);
void lp_push_native(lineprof_function *function);

/* Counts an event that was of no use, and rests the hooks after many. */
bool lp_ignore_event(void);

static inline bool lp_is_recorded(const PyCodeObject *code) {
  const lp_strand *strand = lp_current.strand;
  if (LP_UNLIKELY(strand->top->code != code)) {
    return lp_is_empty(strand) && lp_current.scope != LP_SCOPE_ALL
               ? lp_ignore_event()
               : lp_catch_up();
  }
  return true;
}

/*
 * For a frame that is recorded. It returns false with an exception. Python has
 * just run its signal handlers if the frame has begun or has jumped back.
 */
static inline bool lp_on_line(int line) {
  lp_frame *frame = lp_current.strand->top;
  bool is_calm = line <= frame->line || frame->line == 0;
  frame->line = line;
  lineprof_line(lp_current.recorder, line);
  return !LP_UNLIKELY(--lp_current.lines_to_probing < 0 && is_calm) ||
         lp_calibrate_again();
}

static inline bool lp_on_call(const PyCodeObject *code, PyObject *callable) {
  if (!lp_is_recorded(code)) {
    return false;
  }
  lineprof_function *function =
      PyFunction_Check(callable) ? NULL : lp_native_of(callable);
  if (function != NULL) {
    lp_push_native(function);
  }
  return true;
}

static inline void lp_on_native_return(void) {
  lp_strand *strand = lp_current.strand;
  if (strand->top->code == NULL && !lp_is_empty(strand)) {
    strand->top--;
    lineprof_return(lp_current.recorder);
  }
}

#endif
