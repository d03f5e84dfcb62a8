/* The entry points that a simple host calls as its program runs. */
#include "record/intervals.h"

static inline void begin(lineprof_recorder *recorder, bool may_poll) {
  lp_gate_enter(&recorder->gate, may_poll);
}

static inline void end(lineprof_recorder *recorder) {
  lp_gate_leave(&recorder->gate);
}

static inline bool has_frames(const lineprof_recorder *recorder) {
  return recorder->top != recorder->running->frames;
}

static inline void call(lineprof_recorder *recorder,
                        lineprof_function *function, bool tail) {
  begin(recorder, true);
  bool script = function->kind == LP_FUNCTION_SCRIPT;
  lp_interval_end(recorder, script ? LP_COST_CALL : LP_COST_NATIVE_CALL,
                  function->first_place);
  if (tail) {
    lp_pop(recorder);
  }
  if (lp_push(recorder, function) && !recorder->paused) {
    lp_call *edge = recorder->top->call;
    edge->calls++;
    edge->tail_calls += tail;
    edge->recursive_calls += function->depth > 1;
  }
  lp_interval_begin(recorder);
  end(recorder);
}

void lineprof_call(lineprof_recorder *recorder, lineprof_function *function) {
  call(recorder, function, false);
}

void lineprof_tail_call(lineprof_recorder *recorder,
                        lineprof_function *function) {
  call(recorder, function, true);
}

/* The moment between a call and its first line counts as part of that line. */
static inline void reach_first_line(lineprof_recorder *recorder,
                                    lp_place *place) {
  place->function->first_place = place;
  if (recorder->timed) {
    recorder->owed += recorder->costs[LP_COST_LINE];
  } else if (LP_UNLIKELY(place->steady_runs < LP_STEADY_RUNS)) {
    lp_interval_start_timing(recorder);
  }
}

void lineprof_line(lineprof_recorder *recorder, int line) {
  begin(recorder, true);
  if (has_frames(recorder)) {
    lp_frame *frame = recorder->top;
    lp_place *place = lp_find_place(frame->function, line);
    if (frame->place == frame->function->places && place != frame->place) {
      reach_first_line(recorder, place);
    } else {
      lp_interval_end(recorder, LP_COST_LINE, place);
      lp_interval_begin(recorder);
    }
    place->hits += !recorder->paused;
    frame->place = place;
  }
  end(recorder);
}

void lineprof_return(lineprof_recorder *recorder) {
  begin(recorder, true);
  if (has_frames(recorder)) {
    const lp_frame *frame = recorder->top;
    bool script = frame->function->kind == LP_FUNCTION_SCRIPT;
    lp_interval_end(recorder, script ? LP_COST_RETURN : LP_COST_NATIVE_RETURN,
                    frame[-1].place);
    lp_pop(recorder);
    lp_interval_begin(recorder);
  }
  end(recorder);
}

/*
 * Work that grows with the stack is not what the probes measured. A host that
 * counts steps reports an event next, so until then there is nothing to time.
 */
static void drop_own_time(lineprof_recorder *recorder) {
  if (recorder->calibration == NULL || recorder->deferred) {
    return;
  }
  if (recorder->counts_steps) {
    recorder->timed = false;
    recorder->steps = 0;
  } else {
    recorder->since = lp_stopwatch_ticks(&recorder->stopwatch);
  }
}

/* That event's hook is what ends the interval, so its cost is in it. */
static void close_before_event(lineprof_recorder *recorder) {
  if (recorder->counts_steps && !recorder->deferred) {
    recorder->owed += recorder->costs[LP_COST_NATIVE_RETURN];
  }
  lp_interval_close(recorder);
}

void lineprof_unwind(lineprof_recorder *recorder, size_t depth) {
  begin(recorder, true);
  close_before_event(recorder);
  while (lp_depth(recorder) > depth) {
    lp_pop(recorder);
  }
  drop_own_time(recorder);
  end(recorder);
}

void lineprof_enter(lineprof_recorder *recorder, lineprof_function *function,
                    int line) {
  begin(recorder, true);
  /* To resume a generator costs a simple host what a call does. */
  if (!recorder->counts_steps) {
    recorder->owed += recorder->costs[LP_COST_CALL];
  }
  lp_interval_close(recorder);
  if (lp_push(recorder, function)) {
    recorder->top->place = lp_find_place(recorder->top->function, line);
  }
  if (recorder->counts_steps) {
    drop_own_time(recorder);
  }
  end(recorder);
}

void lineprof_switch(lineprof_recorder *recorder, lineprof_stack *stack) {
  begin(recorder, true);
  close_before_event(recorder);
  lp_stacks_switch(recorder, stack ? stack : recorder->first_stack);
  drop_own_time(recorder);
  end(recorder);
}

void lineprof_transfer(lineprof_recorder *recorder, lineprof_stack *stack) {
  begin(recorder, true);
  close_before_event(recorder);
  lp_stacks_transfer(recorder, stack ? stack : recorder->first_stack);
  drop_own_time(recorder);
  end(recorder);
}

lineprof_stack *lineprof_stack_new(lineprof_recorder *recorder) {
  begin(recorder, false);
  lineprof_stack *stack = lp_stacks_add(recorder);
  end(recorder);
  return stack;
}

void lineprof_stack_free(lineprof_recorder *recorder, lineprof_stack *stack) {
  if (stack == NULL) {
    return;
  }
  begin(recorder, false);
  if (stack->live) {
    lp_interval_close(recorder);
  }
  lp_stacks_remove(recorder, stack);
  end(recorder);
}

void lineprof_set_idle(lineprof_recorder *recorder, bool idle) {
  begin(recorder, true);
  lp_interval_close(recorder);
  recorder->idle = idle;
  end(recorder);
}

void lineprof_defer(lineprof_recorder *recorder, bool on) {
  recorder->deferred = on;
}

void lineprof_divert(lineprof_recorder *recorder, lineprof_row row) {
  begin(recorder, false);
  /* Under no frame: which of them were still running is unknown too. */
  int64_t since = recorder->since;
  lp_frame *top = recorder->top;
  lineprof_stack *running = recorder->running;
  lp_frame frames[2] = {recorder->first_stack->frames[0]};
  lineprof_stack apart = {.frames = frames, .limit = frames + 1};
  lp_stacks_suspend_all(recorder);
  recorder->running = &apart;
  recorder->top = frames;
  lp_push_unchecked(recorder, lineprof_row_function(recorder, row));
  recorder->since = since;
  lp_interval_close(recorder);
  lp_pop(recorder);
  recorder->running = running;
  recorder->top = top;
  lp_stacks_resume_all(recorder);
  end(recorder);
}

void lineprof_steps(lineprof_recorder *recorder, unsigned count) {
  recorder->steps += count;
}

void lineprof_detour(lineprof_recorder *recorder, unsigned length) {
  if (recorder->timed) {
    recorder->owed += length * recorder->costs[LP_COST_DETOUR];
    recorder->timed_detours += length;
  }
}

static void count_allocation(lineprof_recorder *recorder, size_t bytes) {
  lp_place *place = lp_stacks_script_place(recorder);
  place->bytes += (int64_t)bytes;
  place->allocations++;
}

void lineprof_allocation(lineprof_recorder *recorder, size_t bytes) {
  begin(recorder, false);
  if (!recorder->paused) {
    recorder->top->place->steady_runs = 0;
    if (!recorder->timed) {
      lp_interval_start_timing(recorder);
    }
    if (bytes > 0 &&
        (recorder->engine.measures & LINEPROF_MEASURES_ALLOCATIONS)) {
      count_allocation(recorder, bytes);
    }
  }
  end(recorder);
}

void lineprof_pause(lineprof_recorder *recorder) {
  if (!recorder->paused) {
    lp_interval_close(recorder);
    recorder->recorded_ns +=
        lp_stopwatch_time(&recorder->stopwatch) - recorder->resumed_at;
    recorder->paused = true;
  }
}

void lineprof_resume(lineprof_recorder *recorder) {
  if (recorder->paused) {
    recorder->paused = false;
    recorder->resumed_at = lp_stopwatch_time(&recorder->stopwatch);
    lp_interval_restart(recorder);
  }
}
