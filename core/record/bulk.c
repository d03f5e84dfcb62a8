/* The entry points for hosts that keep their own counters and take samples. */
#include "record/coroutines.h"
#include "record/counters.h"
#include "record/stacks.h"

void lineprof_add_hits(lineprof_recorder *recorder, lineprof_function *function,
                       int line, int64_t hits) {
  (void)recorder;
  lp_site_at(function, line)->hits += hits;
}

void lineprof_add_calls(lineprof_recorder *recorder, lineprof_function *caller,
                        int line, lineprof_function *callee, int64_t calls,
                        int64_t tail_calls) {
  caller = caller != NULL ? caller : recorder->rows[LINEPROF_ROW_OUTSIDE];
  lp_edge_record *edge =
      lp_find_edge(recorder, lp_site_at(caller, line), callee);
  if (edge != NULL) {
    edge->calls += calls;
    edge->tail_calls += tail_calls;
  }
}

void lineprof_add_allocations(lineprof_recorder *recorder,
                              lineprof_function *function, int line,
                              int64_t bytes, int64_t count) {
  (void)recorder;
  lp_site_record *site = lp_site_at(function, line);
  site->bytes += bytes;
  site->allocations += count;
}

void lineprof_add_live(lineprof_recorder *recorder, lineprof_function *function,
                       int line, int64_t bytes, int64_t objects) {
  (void)recorder;
  lp_site_record *site = lp_site_at(function, line);
  site->live_bytes += bytes;
  site->live_objects += objects;
}

void lineprof_clear_live(lineprof_recorder *recorder) {
  for (lineprof_function *function = recorder->functions; function != NULL;
       function = function->hh.next) {
    for (size_t index = 0; index < function->site_count; index++) {
      function->sites[index].live_bytes = 0;
      function->sites[index].live_objects = 0;
    }
  }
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
  if (instruction > 0 && (size_t)instruction <= function->instruction_count) {
    function->instructions[instruction - 1].self_ns += time_ns;
  }
  if (function->kind == LP_FUNCTION_COLLECTOR) {
    lp_stacks_script_site(recorder)->collector_ns += time_ns;
  }
}

/* Pushes the frames, books the time and pops them, so that totals are kept as
 * for events. */
void lineprof_add_stack(lineprof_recorder *recorder,
                        const lineprof_frame *frames, size_t depth,
                        int64_t time_ns, int64_t samples) {
  lp_push_all(recorder, frames, depth);
  book_sample(recorder, depth > 0 ? frames[depth - 1].instruction : 0, time_ns,
              samples);
  if (recorder->spans.coroutines != NULL && !lp_recorder_is_timed(recorder)) {
    lp_spans_sample(recorder, time_ns);
  }
  lp_pop_all(recorder, depth);
}

static void clear_function(lineprof_function *function) {
  for (size_t index = 0; index < function->site_count; index++) {
    lp_site_record *site = &function->sites[index];
    site->hits = site->bytes = site->allocations = 0;
  }
  for (size_t index = 0; index < function->instruction_count; index++) {
    function->instructions[index].count = 0;
  }
}

void lineprof_clear_counts(lineprof_recorder *recorder) {
  lp_counters_forget_totals(recorder);
  for (lineprof_function *function = recorder->functions; function != NULL;
       function = function->hh.next) {
    clear_function(function);
  }
  for (lp_edge_record *edge = recorder->edges; edge != NULL;
       edge = edge->hh.next) {
    edge->calls = edge->tail_calls = edge->recursive_calls = 0;
  }
}
