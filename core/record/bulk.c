/* The entry points for hosts that keep their own counters and take samples. */
#include "record/counters.h"
#include "record/stacks.h"

void lineprof_add_hits(lineprof_recorder *recorder, lineprof_function *function,
                       int line, int64_t hits) {
  (void)recorder;
  lp_find_place(function, line)->hits += hits;
}

void lineprof_add_calls(lineprof_recorder *recorder, lineprof_function *caller,
                        int line, lineprof_function *callee, int64_t calls,
                        int64_t tail_calls) {
  caller = caller != NULL ? caller : recorder->rows[LINEPROF_ROW_OUTSIDE];
  lp_call *call = lp_find_call(recorder, lp_find_place(caller, line), callee);
  if (call != NULL) {
    call->calls += calls;
    call->tail_calls += tail_calls;
  }
}

void lineprof_add_allocations(lineprof_recorder *recorder,
                              lineprof_function *function, int line,
                              int64_t bytes, int64_t count) {
  (void)recorder;
  lp_place *place = lp_find_place(function, line);
  place->bytes += bytes;
  place->allocations += count;
}

static void book_sample(lineprof_recorder *recorder, int instruction,
                        int64_t time_ns, int64_t samples) {
  lineprof_function *function = recorder->top->function;
  lp_book(recorder, time_ns);
  recorder->bulk_ns += time_ns;
  if (samples > 0) {
    recorder->samples += samples;
    recorder->squared_weights +=
        (double)time_ns * (double)time_ns / (double)samples;
  }
  if (instruction > 0 && (size_t)instruction <= function->step_count) {
    function->steps[instruction - 1].self_ns += time_ns;
  }
  if (function->kind == LP_FUNCTION_COLLECTOR) {
    lp_stacks_script_place(recorder)->collector_ns += time_ns;
  }
}

/* A sample is a visit to a stack, so one mechanism keeps all the totals. */
void lineprof_add_stack(lineprof_recorder *recorder,
                        const lineprof_frame *frames, size_t depth,
                        int64_t time_ns, int64_t samples) {
  for (size_t index = 0; index < depth; index++) {
    if (lp_push(recorder, frames[index].function)) {
      recorder->top->place =
          lp_find_place(recorder->top->function, frames[index].line);
    }
  }
  book_sample(recorder, depth > 0 ? frames[depth - 1].instruction : 0, time_ns,
              samples);
  for (size_t index = 0; index < depth; index++) {
    lp_pop(recorder);
  }
}

static void clear_function(lineprof_function *function) {
  for (size_t index = 0; index < function->place_count; index++) {
    lp_place *place = &function->places[index];
    place->hits = place->bytes = place->allocations = 0;
  }
  for (size_t index = 0; index < function->step_count; index++) {
    function->steps[index].count = 0;
  }
}

void lineprof_clear_counts(lineprof_recorder *recorder) {
  lp_counters_forget_totals(recorder);
  for (lineprof_function *function = recorder->functions; function != NULL;
       function = function->hh.next) {
    clear_function(function);
  }
  for (lp_call *call = recorder->calls; call != NULL; call = call->hh.next) {
    call->calls = call->tail_calls = call->recursive_calls = 0;
  }
}
