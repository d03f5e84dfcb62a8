/* The entry points that a simple host calls as its program runs. */
#include "record/intervals.h"
#include "record/spans.h"
#include "record/threads.h"

/* An event inside the host's own bracket is through the gate already. */
static inline bool begin(lineprof_recorder *recorder, bool may_poll) {
  if (atomic_load_explicit(&recorder->gate.busy, memory_order_relaxed) > 0) {
    return false;
  }
  lp_gate_enter(&recorder->gate, may_poll);
  return true;
}

static inline void end(lineprof_recorder *recorder, bool entered) {
  if (entered) {
    lp_gate_leave(&recorder->gate);
  }
}

void lineprof_begin_event(lineprof_recorder *recorder) {
  lp_gate_enter(&recorder->gate, false);
}

void lineprof_end_event(lineprof_recorder *recorder) {
  lp_gate_leave(&recorder->gate);
}

static inline bool has_frames(const lineprof_recorder *recorder) {
  return recorder->top != recorder->running->frames;
}

static inline void call(lineprof_recorder *recorder,
                        lineprof_function *function, bool tail) {
  bool entered = begin(recorder, true);
  bool script = function->kind == LP_FUNCTION_SCRIPT;
  lp_interval_end(recorder, script ? LP_COST_CALL : LP_COST_NATIVE_CALL,
                  function->first_site);
  if (tail) {
    lp_pop(recorder);
  }
  if (lp_push(recorder, function) && !recorder->paused) {
    lp_edge_record *edge = recorder->top->edge;
    edge->calls++;
    edge->tail_calls += tail;
    edge->recursive_calls += function->depth > 1;
    if (LP_UNLIKELY(function->is_span)) {
      lp_spans_called(recorder);
    }
  }
  lp_interval_begin(recorder);
  end(recorder, entered);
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
                                    lp_site_record *site) {
  site->function->first_site = site;
  if (recorder->timed) {
    recorder->owed += recorder->costs[LP_COST_LINE];
  } else if (LP_UNLIKELY(site->steady_runs < LP_STEADY_RUNS)) {
    lp_interval_start_timing(recorder);
  }
}

void lineprof_line(lineprof_recorder *recorder, int line) {
  bool entered = begin(recorder, true);
  if (has_frames(recorder)) {
    lp_frame *frame = recorder->top;
    lp_site_record *site = lp_site_at(frame->function, line);
    if (frame->site == frame->function->sites && site != frame->site) {
      reach_first_line(recorder, site);
    } else {
      lp_interval_end(recorder, LP_COST_LINE, site);
      lp_interval_begin(recorder);
    }
    site->hits += !recorder->paused;
    frame->site = site;
  }
  end(recorder, entered);
}

void lineprof_return(lineprof_recorder *recorder) {
  bool entered = begin(recorder, true);
  if (has_frames(recorder)) {
    const lp_frame *frame = recorder->top;
    bool script = frame->function->kind == LP_FUNCTION_SCRIPT;
    lp_interval_end(recorder, script ? LP_COST_RETURN : LP_COST_NATIVE_RETURN,
                    frame[-1].site);
    lp_pop(recorder);
    if (LP_UNLIKELY(recorder->running->span_depth > 0)) {
      lp_spans_popped(recorder, false);
    }
    lp_interval_begin(recorder);
  }
  end(recorder, entered);
}

/*
 * Makes the time that this event took overhead: it grows with the stack, which
 * no probe measures. A host that counts steps reports another event at once, so
 * for it the clock need not be read here.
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

/*
 * A host that counts steps calls this from the hook of its next event, so the
 * cost of entering that hook has to come off the interval that ends here.
 */
static void close_before_event(lineprof_recorder *recorder) {
  if (recorder->counts_steps && !recorder->deferred) {
    recorder->owed += recorder->costs[LP_COST_NATIVE_RETURN];
  }
  lp_interval_close(recorder);
}

void lineprof_unwind(lineprof_recorder *recorder, size_t depth) {
  bool entered = begin(recorder, true);
  close_before_event(recorder);
  while (lp_depth(recorder) > depth) {
    lp_pop(recorder);
  }
  lp_spans_popped(recorder, true);
  drop_own_time(recorder);
  end(recorder, entered);
}

void lineprof_enter(lineprof_recorder *recorder, lineprof_function *function,
                    int line) {
  bool entered = begin(recorder, true);
  /* To resume a generator costs a simple host what a call does. */
  if (!recorder->counts_steps) {
    recorder->owed += recorder->costs[LP_COST_CALL];
  }
  lp_interval_close(recorder);
  if (lp_push(recorder, function)) {
    recorder->top->site = lp_site_at(recorder->top->function, line);
  }
  if (recorder->counts_steps) {
    drop_own_time(recorder);
  }
  end(recorder, entered);
}

static void before_switch(lineprof_recorder *recorder) {
  if (recorder->spans.coroutines != NULL) {
    lp_spans_before_switch(recorder);
  }
}

void lineprof_switch(lineprof_recorder *recorder, lineprof_stack *stack) {
  bool entered = begin(recorder, true);
  close_before_event(recorder);
  before_switch(recorder);
  lp_stacks_switch(recorder, stack ? stack : recorder->first_stack);
  drop_own_time(recorder);
  end(recorder, entered);
}

void lineprof_transfer(lineprof_recorder *recorder, lineprof_stack *stack) {
  bool entered = begin(recorder, true);
  close_before_event(recorder);
  before_switch(recorder);
  lp_stacks_transfer(recorder, stack ? stack : recorder->first_stack);
  drop_own_time(recorder);
  end(recorder, entered);
}

void lineprof_switch_thread(lineprof_recorder *recorder,
                            lineprof_stack *stack) {
  bool entered = begin(recorder, true);
  lp_interval_close(recorder);
  before_switch(recorder);
  lp_threads_switch(recorder, stack);
  lp_cpu_clock_follow(&recorder->cpu);
  recorder->turn_cpu = recorder->cpu;
  lp_interval_restart(recorder);
  end(recorder, entered);
}

lineprof_stack *lineprof_stack_new(lineprof_recorder *recorder) {
  bool entered = begin(recorder, false);
  lineprof_stack *stack = lp_stacks_add(recorder);
  end(recorder, entered);
  return stack;
}

void lineprof_stack_free(lineprof_recorder *recorder, lineprof_stack *stack) {
  if (stack == NULL) {
    return;
  }
  bool entered = begin(recorder, false);
  if (stack->live) {
    lp_interval_close(recorder);
  }
  lp_spans_forget(recorder, stack);
  lp_threads_forget(recorder, stack);
  lp_stacks_remove(recorder, stack);
  end(recorder, entered);
}

void lineprof_set_idle(lineprof_recorder *recorder, bool idle) {
  bool entered = begin(recorder, true);
  lp_interval_close(recorder);
  recorder->idle = idle;
  end(recorder, entered);
}

void lineprof_defer(lineprof_recorder *recorder, bool on) {
  recorder->deferred = on;
}

void lineprof_divert(lineprof_recorder *recorder, lineprof_row row) {
  bool entered = begin(recorder, false);
  /* Their ends may have gone unseen too. */
  lp_spans_forget_all(recorder);
  /* The row goes under no frame, since any of them may have ended unseen. */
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
  end(recorder, entered);
}

void lineprof_steps(lineprof_recorder *recorder, unsigned count) {
  recorder->steps += count;
}

bool lineprof_wants_detour(const lineprof_recorder *recorder) {
  return recorder->timed;
}

void lineprof_detour(lineprof_recorder *recorder, unsigned length) {
  if (recorder->timed) {
    recorder->owed += length * recorder->costs[LP_COST_DETOUR];
    recorder->timed_detours += length;
  }
}

static void count_allocation(lineprof_recorder *recorder, size_t bytes) {
  lp_site_record *site = lp_stacks_script_site(recorder);
  site->bytes += (int64_t)bytes;
  site->allocations++;
}

void lineprof_allocation(lineprof_recorder *recorder, size_t bytes) {
  bool entered = begin(recorder, false);
  if (!recorder->paused) {
    recorder->top->site->steady_runs = 0;
    if (!recorder->timed) {
      lp_interval_start_timing(recorder);
    }
    if (bytes > 0 &&
        (recorder->engine.measures & LINEPROF_MEASURES_ALLOCATIONS)) {
      count_allocation(recorder, bytes);
    }
  }
  end(recorder, entered);
}

lineprof_frame lineprof_running_line(lineprof_recorder *recorder) {
  bool entered = begin(recorder, false);
  const lp_site_record *site = lp_stacks_script_site(recorder);
  lineprof_frame running = {recorder->paused ? NULL : site->function,
                            site->line, 0};
  end(recorder, entered);
  return running;
}

void lineprof_pause(lineprof_recorder *recorder) {
  lp_spans_forget_all(recorder);
  if (!recorder->paused) {
    lp_interval_close(recorder);
    lp_threads_settle(recorder);
    recorder->recorded_ns +=
        lp_stopwatch_time(&recorder->stopwatch) - recorder->resumed_at;
    recorder->paused = true;
  }
}

void lineprof_resume(lineprof_recorder *recorder) {
  if (recorder->paused) {
    lp_threads_settle(recorder);
    recorder->paused = false;
    recorder->resumed_at = lp_stopwatch_time(&recorder->stopwatch);
    lp_interval_restart(recorder);
  }
}
