/*
 * Resuming a stack activates its frames one by one. For a generator that
 * yields from deep in a recursion, that alone would make the run quadratic. So
 * a deep resumption skips each frame whose edge it has activated already: the
 * same lines and functions are on the stack without it. A skipped frame costs
 * nothing more until it is the top one again.
 */
#include "record/stacks.h"

enum { FIRST_CAPACITY = 8, DEEP = 32 };

static bool reserve(lineprof_recorder *recorder, lineprof_stack *stack,
                    size_t capacity) {
  if (capacity > (size_t)recorder->max_depth) {
    capacity = (size_t)recorder->max_depth;
  }
  size_t depth = stack->frames ? (size_t)(stack->top - stack->frames) : 0;
  lp_frame *frames =
      lineprof_resize(recorder, stack->frames, (capacity + 2) * sizeof *frames);
  if (frames == NULL) {
    return false;
  }
  stack->frames = frames;
  stack->top = frames + depth;
  stack->limit = frames + capacity;
  return true;
}

bool lp_stacks_grow(lineprof_recorder *recorder) {
  lineprof_stack *stack = recorder->running;
  if (stack->excess == 0) {
    size_t depth = lp_depth(recorder);
    if (depth >= (size_t)recorder->max_depth) {
      recorder->losses |= LP_LOSS_DEPTH;
    } else if (reserve(recorder, stack, depth * 2)) {
      recorder->top = stack->top;
      return true;
    }
    lp_push_unchecked(recorder, recorder->rows[LP_ROW_DEEP]);
  }
  stack->excess++;
  return false;
}

void lp_push_all(lineprof_recorder *recorder, const lineprof_frame *frames,
                 size_t depth) {
  for (size_t index = 0; index < depth; index++) {
    if (lp_push(recorder, frames[index].function)) {
      recorder->top->site =
          lp_site_at(recorder->top->function, frames[index].line);
    }
  }
}

void lp_pop_all(lineprof_recorder *recorder, size_t depth) {
  for (size_t index = 0; index < depth; index++) {
    lp_pop(recorder);
  }
}

/* `beneath` is the innermost active frame. */
static void reactivate(lineprof_recorder *recorder, lp_frame *frame,
                       const lp_frame *beneath) {
  const lp_link *link = lp_link_from(recorder, beneath, frame->function);
  frame->below = (uint32_t)(frame - beneath);
  frame->path = link->path;
  if (link->callee != frame->function) {
    frame->function = link->callee;
    frame->site = frame->function->sites;
    frame->edge = link->edge;
  } else if (frame->below == 1) {
    frame->edge = link->edge;
  }
  lp_activate(recorder, frame);
}

void lp_stacks_wake(lineprof_recorder *recorder, lp_frame *beneath) {
  reactivate(recorder, recorder->top, beneath);
}

static void suspend(lineprof_recorder *recorder, lineprof_stack *stack) {
  for (lp_frame *frame = stack->top; frame != stack->frames;) {
    uint32_t distance = frame->below;
    lp_deactivate(recorder, frame);
    frame -= distance;
    frame->above = distance;
  }
}

static void resume(lineprof_recorder *recorder, lineprof_stack *stack) {
  bool deep = stack->top - stack->frames > DEEP;
  uint64_t resumption = ++recorder->resumptions;
  lp_frame *beneath = stack->frames;
  uint32_t above = beneath->above;
  *beneath =
      *(stack->beneath ? stack->beneath->top : recorder->first_stack->frames);
  beneath->above = above;
  for (lp_frame *frame = beneath; frame != stack->top;) {
    frame += frame->above;
    if (!deep || frame == stack->top || frame->edge->resumption != resumption) {
      reactivate(recorder, frame, beneath);
      /* The first frame's edge depends on the resumer, so no other frame may be
       * skipped on its account. */
      if (beneath != stack->frames) {
        frame->edge->resumption = resumption;
      }
      beneath = frame;
    }
  }
}

/* Suspends every stack above `floor`, or all of them if it is NULL. */
static void suspend_above(lineprof_recorder *recorder,
                          const lineprof_stack *floor) {
  recorder->running->top = recorder->top;
  for (lineprof_stack *stack = recorder->running; stack != floor;
       stack = stack->beneath) {
    suspend(recorder, stack);
    stack->live = false;
  }
}

static void put_above(lineprof_recorder *recorder, lineprof_stack *stack,
                      lineprof_stack *floor) {
  stack->beneath = floor;
  *(floor != NULL ? &floor->above : &recorder->bottom) = stack;
}

/* Makes `stack` run. If it is suspended, it goes on top of `floor`. */
static void run_above(lineprof_recorder *recorder, lineprof_stack *stack,
                      lineprof_stack *floor) {
  if (stack->live) {
    suspend_above(recorder, stack);
  } else {
    floor = stack == recorder->first_stack ? NULL : floor;
    suspend_above(recorder, floor);
    put_above(recorder, stack, floor);
    stack->live = true;
    resume(recorder, stack);
  }
  stack->above = NULL;
  recorder->running = stack;
  recorder->top = stack->top;
}

void lp_stacks_switch(lineprof_recorder *recorder, lineprof_stack *stack) {
  run_above(recorder, stack, recorder->running);
}

void lp_stacks_transfer(lineprof_recorder *recorder, lineprof_stack *stack) {
  run_above(recorder, stack, recorder->running->beneath);
}

void lp_stacks_suspend_all(lineprof_recorder *recorder) {
  recorder->running->top = recorder->top;
  for (lineprof_stack *stack = recorder->running; stack != NULL;
       stack = stack->beneath) {
    suspend(recorder, stack);
  }
}

void lp_stacks_resume_all(lineprof_recorder *recorder) {
  for (lineprof_stack *stack = recorder->bottom; stack != NULL;
       stack = stack->above) {
    resume(recorder, stack);
  }
}

lp_site_record *lp_stacks_script_site(const lineprof_recorder *recorder) {
  const lineprof_stack *stack = recorder->running;
  const lp_frame *frame = recorder->top;
  while (frame->function->kind != LP_FUNCTION_SCRIPT) {
    if (frame != stack->frames) {
      frame--;
    } else if ((stack = stack->beneath) != NULL) {
      frame = stack->top;
    } else {
      return recorder->top->site;
    }
  }
  /* A call that has not reached its first line is about to. */
  return frame->site->line ? frame->site : frame->function->first_site;
}

lineprof_stack *lp_stacks_add(lineprof_recorder *recorder) {
  lineprof_stack *stack = lineprof_resize(recorder, NULL, sizeof *stack);
  if (stack == NULL) {
    return NULL;
  }
  *stack = (lineprof_stack){.next = recorder->stacks};
  if (!reserve(recorder, stack, FIRST_CAPACITY)) {
    return lineprof_resize(recorder, stack, 0);
  }
  stack->frames[0] = (lp_frame){0};
  if (stack->next != NULL) {
    stack->next->previous = stack;
  }
  return recorder->stacks = stack;
}

static void release(lineprof_recorder *recorder, lineprof_stack *stack) {
  *(stack->previous ? &stack->previous->next : &recorder->stacks) = stack->next;
  if (stack->next != NULL) {
    stack->next->previous = stack->previous;
  }
  lineprof_resize(recorder, stack->frames, 0);
  lineprof_resize(recorder, stack, 0);
}

void lp_stacks_remove(lineprof_recorder *recorder, lineprof_stack *stack) {
  if (stack == recorder->running) {
    lp_stacks_switch(recorder,
                     stack->beneath ? stack->beneath : recorder->first_stack);
  } else if (stack->live) {
    lp_stacks_suspend_all(recorder);
    put_above(recorder, stack->above, stack->beneath);
    lp_stacks_resume_all(recorder);
  }
  release(recorder, stack);
}

bool lp_stacks_start(lineprof_recorder *recorder) {
  lineprof_function *outside = recorder->rows[LINEPROF_ROW_OUTSIDE];
  lp_edge_record *edge = lp_find_edge(recorder, outside->sites, outside);
  lineprof_stack *stack = edge != NULL ? lp_stacks_add(recorder) : NULL;
  if (stack == NULL) {
    return false;
  }
  stack->live = true;
  stack->frames[0] = (lp_frame){.function = outside,
                                .site = outside->sites,
                                .path = recorder->root,
                                .edge = edge};
  recorder->running = recorder->bottom = recorder->first_stack = stack;
  recorder->top = stack->top;
  return true;
}

void lp_stacks_free(lineprof_recorder *recorder) {
  while (recorder->stacks != NULL) {
    release(recorder, recorder->stacks);
  }
}
