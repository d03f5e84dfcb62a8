/*
 * The stacks of frames, and the totals that pushing and popping them keeps.
 * Nothing here reads a clock. The common cases are inline, because a hook runs
 * them at every call.
 */
#ifndef LINEPROF_RECORD_STACKS_H
#define LINEPROF_RECORD_STACKS_H

#include "record/paths.h"

bool lp_stacks_start(lineprof_recorder *recorder);
void lp_stacks_free(lineprof_recorder *recorder);
void lp_stacks_switch(lineprof_recorder *recorder, lineprof_stack *stack);
void lp_stacks_transfer(lineprof_recorder *recorder, lineprof_stack *stack);
lineprof_stack *lp_stacks_add(lineprof_recorder *recorder);
void lp_stacks_remove(lineprof_recorder *recorder, lineprof_stack *stack);

/* Between these two no frame is active, so every total is complete. */
void lp_stacks_suspend_all(lineprof_recorder *recorder);
void lp_stacks_resume_all(lineprof_recorder *recorder);

/* Makes room for a frame. If it cannot, the frame goes to the overflow row. */
bool lp_stacks_grow(lineprof_recorder *recorder);

/* Activates the top frame, which a deep resumption skipped. */
void lp_stacks_wake(lineprof_recorder *recorder, lp_frame *beneath);

/* The innermost running line of a script, or the top frame's if none runs. */
lp_site_record *lp_stacks_script_site(const lineprof_recorder *recorder);

/* For a stack that does not run, or whose `top` is up to date. */
static inline size_t lp_depth_of(const lineprof_stack *stack) {
  return (size_t)(stack->top - stack->frames) +
         (stack->excess > 0 ? stack->excess - 1 : 0);
}

static inline size_t lp_depth(const lineprof_recorder *recorder) {
  recorder->running->top = recorder->top;
  return lp_depth_of(recorder->running);
}

/* For a stack that is listed from its outermost frame. */
void lp_push_all(lineprof_recorder *recorder, const lineprof_frame *frames,
                 size_t depth);
void lp_pop_all(lineprof_recorder *recorder, size_t depth);

/* Gives the running line self time. */
static inline void lp_book(lineprof_recorder *recorder, int64_t time_ns) {
  const lp_frame *frame = recorder->top;
  frame->path->cells[frame->site->index].self_ns += time_ns;
  frame->site->shared->self_ns += time_ns;
  frame->edge->self_ns += time_ns;
  recorder->booked_ns += time_ns;
}

/* Gives (outside scripts) time that is in the total of no waiting frame. */
static inline void lp_book_idle(lineprof_recorder *recorder, int64_t time_ns) {
  const lp_frame *outside = recorder->first_stack->frames;
  outside->path->cells[0].self_ns += time_ns;
  outside->edge->self_ns += time_ns;
  recorder->idle_ns += time_ns;
}

/*
 * The time that a line spends in callees goes to its innermost edge. This gives
 * that edge the time so far, makes `edge` the innermost, and returns the old
 * one.
 */
static inline lp_edge_record *lp_hand_over(const lineprof_recorder *recorder,
                                           lp_source_line *line,
                                           lp_edge_record *edge) {
  lp_edge_record *previous = line->innermost;
  int64_t mark = recorder->booked_ns - line->self_ns;
  if (previous != NULL) {
    previous->line_ns += mark - line->mark;
  }
  line->innermost = edge;
  line->mark = mark;
  return previous;
}

static inline lp_link *lp_link_from(lineprof_recorder *recorder,
                                    const lp_frame *caller,
                                    lineprof_function *callee) {
  lp_link *link = caller->path->cells[caller->site->index].links;
  while (link != NULL && link->callee != callee) {
    link = link->next;
  }
  if (LP_UNLIKELY(link == NULL)) {
    link = lp_find_link(recorder, caller->path, caller->site, callee);
  }
  return link;
}

static inline void lp_activate(lineprof_recorder *recorder, lp_frame *frame) {
  lp_edge_record *edge = frame->edge;
  frame->shadowed = lp_hand_over(recorder, edge->key.site->shared, edge);
  if (frame->function->depth++ == 0) {
    edge->entry_ns -= recorder->booked_ns;
  }
}

static inline void lp_deactivate(lineprof_recorder *recorder, lp_frame *frame) {
  lp_edge_record *edge = frame->edge;
  lp_hand_over(recorder, edge->key.site->shared, frame->shadowed);
  if (--frame->function->depth == 0) {
    edge->entry_ns += recorder->booked_ns;
  }
}

static inline void lp_push_unchecked(lineprof_recorder *recorder,
                                     lineprof_function *function) {
  const lp_link *link = lp_link_from(recorder, recorder->top, function);
  lp_frame *frame = ++recorder->top;
  frame->function = link->callee;
  frame->site = frame->function->sites;
  frame->path = link->path;
  frame->edge = link->edge;
  frame->below = 1;
  lp_activate(recorder, frame);
}

/* Returns false if the frame went to the overflow row. */
static inline bool lp_push(lineprof_recorder *recorder,
                           lineprof_function *function) {
  if (LP_UNLIKELY(recorder->top >= recorder->running->limit) &&
      !lp_stacks_grow(recorder)) {
    return false;
  }
  lp_push_unchecked(recorder, function);
  return true;
}

static inline void lp_pop(lineprof_recorder *recorder) {
  lineprof_stack *stack = recorder->running;
  lp_frame *frame = recorder->top;
  if (LP_UNLIKELY(frame == stack->frames ||
                  (stack->excess > 0 && --stack->excess > 0))) {
    return;
  }
  lp_deactivate(recorder, frame);
  recorder->top--;
  if (LP_UNLIKELY(frame->below > 1)) {
    lp_stacks_wake(recorder, frame - frame->below);
  }
}

#endif
