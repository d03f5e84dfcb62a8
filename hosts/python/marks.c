#include "marks.h"

static lp_mark *marks;

lp_mark *lp_find_mark(const PyFrameObject *frame) {
  lp_mark *mark = NULL;
  HASH_FIND_PTR(marks, &frame, mark);
  return mark;
}

lp_mark *lp_add_mark(PyFrameObject *frame) {
  lp_mark *mark = lp_find_mark(frame);
  if (mark != NULL || frame == NULL || !(mark = calloc(1, sizeof *mark))) {
    return mark;
  }
  PyCodeObject *code = PyFrame_GetCode(frame);
  lp_described(code)->has_marks = true;
  Py_DECREF(code);
  mark->frame = frame;
  HASH_ADD_PTR(marks, frame, mark);
  if (mark->hh.tbl == NULL) {
    free(mark);
    return NULL;
  }
  return mark;
}

void lp_remove_mark(lp_mark *mark) {
  if (mark != NULL) {
    lineprof_stack_free(lp_current.recorder, mark->stack);
    HASH_DEL(marks, mark);
    free(mark);
  }
}

void lp_marks_free(void) {
  lp_mark *mark = marks;
  HASH_CLEAR(hh, marks);
  while (mark != NULL) {
    lp_mark *next = mark->hh.next;
    free(mark);
    mark = next;
  }
}
