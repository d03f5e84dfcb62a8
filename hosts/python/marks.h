/*
 * The few frames that need more than the mirror has, because it must outlast a
 * yield or an await.
 *
 * A frame that yields simply leaves the recorder's stack. But a span belongs to
 * a stack, so a coroutine with a span gets one of its own, and stays on that
 * while it is suspended. And a frame in a region is chosen when it is resumed.
 */
#ifndef LINEPROF_PYTHON_MARKS_H
#define LINEPROF_PYTHON_MARKS_H

#include "strands.h"

typedef struct lp_mark {
  const PyFrameObject *frame; /* only compared */
  lineprof_stack *stack;      /* or NULL */
  int regions;
  UT_hash_handle hh;
} lp_mark;

lp_mark *lp_find_mark(const PyFrameObject *frame);

/* Finds or adds one. It returns NULL when out of memory. */
lp_mark *lp_add_mark(PyFrameObject *frame);

/* Accepts NULL. The mark's stack is freed too. */
void lp_remove_mark(lp_mark *mark);

void lp_marks_free(void);

#endif
