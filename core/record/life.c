/* Makes, resets and frees a recorder, with all of its parts. */
#include "options/options.h"
#include "os/self.h"
#include "record/aborts.h"
#include "record/calibration.h"
#include "record/causes.h"
#include "record/counters.h"
#include "record/marks.h"
#include "record/spans.h"
#include "record/stacks.h"
#include "record/threads.h"

static void start_clocks(lineprof_recorder *recorder) {
  int64_t user_ns = 0;
  int64_t system_ns = 0;
  lp_recorder_usage(recorder, &user_ns, &system_ns);
  recorder->first_user_ns += user_ns;
  recorder->first_system_ns += system_ns;
  recorder->resumed_at = lp_stopwatch_time(&recorder->stopwatch);
  recorder->spans.began = recorder->resumed_at;
  recorder->since = lp_stopwatch_restart(&recorder->stopwatch);
  recorder->timed = true;
}

/* Containers repeat process ids and addresses, but not the nanosecond too. */
static void begin_recording(lineprof_recorder *recorder) {
  int64_t parts[] = {lp_process_id(), (intptr_t)recorder, lp_wall_time()};
  recorder->identity = lineprof_hash(0, parts, sizeof parts);
  recorder->snapshots = 0;
  recorder->turn_cpu = recorder->cpu;
  start_clocks(recorder);
}

static void reset_function(lineprof_function *function) {
  for (size_t index = 0; index < function->site_count; index++) {
    lp_site_record *site = &function->sites[index];
    site->own.self_ns = site->collector_ns = 0;
    site->compiled_ns = site->interpreted_ns = 0;
  }
  for (size_t index = 0; index < function->instruction_count; index++) {
    function->instructions[index].self_ns = 0;
  }
}

void lp_recorder_reset(lineprof_recorder *recorder) {
  lp_stacks_suspend_all(recorder);
  lineprof_clear_counts(recorder);
  lineprof_clear_live(recorder);
  lp_causes_forget(recorder);
  lp_counters_reset(recorder);
  lp_aborts_reset(recorder);
  lp_spans_reset(recorder);
  lp_threads_forget(recorder, NULL);
  for (lineprof_function *function = recorder->functions; function != NULL;
       function = function->hh.next) {
    reset_function(function);
  }
  for (lp_edge_record *edge = recorder->edges; edge != NULL;
       edge = edge->hh.next) {
    edge->line_ns = edge->entry_ns = edge->self_ns = 0;
  }
  for (lp_path *path = recorder->newest_path; path; path = path->older) {
    for (size_t index = 0; index < path->function->site_count; index++) {
      path->cells[index].self_ns = 0;
    }
  }
  recorder->booked_ns = recorder->recorded_ns = recorder->bulk_ns = 0;
  recorder->idle_ns = recorder->sampling_overhead_ns = recorder->samples = 0;
  recorder->timed_steps = recorder->steps = recorder->owed = 0;
  recorder->overlap_ns = 0;
  recorder->squared_weights = 0;
  memset(recorder->figures, 0, sizeof recorder->figures);
  lp_stacks_resume_all(recorder);
  begin_recording(recorder);
}

static bool name_engine(lineprof_recorder *recorder,
                        const lineprof_engine *engine) {
  lp_arena *arena = &recorder->arena;
  recorder->engine = (lineprof_engine){
      lp_arena_string(arena, engine->runtime ? engine->runtime : "unknown"),
      lp_arena_string(arena, engine->name ? engine->name : "hook"),
      engine->measures ? engine->measures : LINEPROF_MEASURES_COUNTS};
  return recorder->engine.runtime != NULL && recorder->engine.name != NULL;
}

static bool add_rows(lineprof_recorder *recorder) {
  for (int row = 0; row < LP_ROW_COUNT; row++) {
    if ((recorder->rows[row] = lp_add_row(recorder, row)) == NULL) {
      return false;
    }
  }
  return true;
}

static lineprof_recorder *create(const lineprof_engine *engine,
                                 const lineprof_options *options) {
  lp_arena arena = lp_arena_make(&options->arena.allocator);
  lineprof_recorder *recorder = lp_arena_array(&arena, 1, sizeof *recorder);
  if (recorder == NULL) {
    return NULL;
  }
  recorder->arena = arena;
  recorder->spans.due_ns = INT64_MAX;
  recorder->max_sources = lp_options_number(options, LP_OPTION_MAX_SOURCES);
  recorder->max_depth = lp_options_number(options, LP_OPTION_MAX_DEPTH);
  recorder->max_paths = lp_options_number(options, LP_OPTION_MAX_PATHS);
  recorder->cpu_clock = lp_options_cpu_clock(options);
  if (!name_engine(recorder, engine) || !add_rows(recorder) ||
      !lp_marks_start(recorder, options->values[LP_OPTION_SPAN]) ||
      !lp_paths_start(recorder) || !lp_stacks_start(recorder)) {
    lineprof_recorder_free(recorder);
    return NULL;
  }
  lp_cpu_clock_bind(&recorder->cpu);
  lp_stopwatch_start(&recorder->stopwatch, options->clock,
                     recorder->cpu_clock ? &recorder->cpu : NULL);
  lp_calibration_start(recorder);
  begin_recording(recorder);
  return recorder;
}

lineprof_recorder *lineprof_recorder_new(const lineprof_engine *engine,
                                         const lineprof_options *options,
                                         lineprof_error *error) {
  lineprof_options *defaults = options ? NULL : lineprof_options_new(NULL);
  lineprof_recorder *recorder = NULL;
  if (options != NULL || defaults != NULL) {
    recorder = create(engine, options ? options : defaults);
  }
  lineprof_options_free(defaults);
  if (recorder == NULL) {
    lp_out_of_memory(error);
  }
  return recorder;
}

void lineprof_recorder_free(lineprof_recorder *recorder) {
  if (recorder == NULL) {
    return;
  }
  lp_calibration_free(recorder);
  lp_causes_forget(recorder);
  lp_spans_free(recorder);
  lp_threads_forget(recorder, NULL);
  lp_stacks_free(recorder);
  lp_paths_free(recorder);
  lp_aborts_free(recorder);
  lp_free_code(recorder);
  lineprof_resize(recorder, recorder->trace.frames, 0);
  lp_arena_free(&recorder->arena);
}
