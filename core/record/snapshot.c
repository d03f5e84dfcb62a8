/* Copies a recorder's tables into a finished profile. */
#include "os/command_line.h"
#include "record/aborts.h"
#include "record/calibration.h"
#include "record/counters.h"
#include "record/intervals.h"
#include "record/threads.h"

#include <inttypes.h>

static bool copy_sources(const lineprof_recorder *recorder,
                         lineprof_profile *profile) {
  lp_arena *arena = &profile->arena;
  profile->sources =
      lp_arena_array(arena, HASH_COUNT(recorder->sources), sizeof(lp_source));
  if (profile->sources == NULL) {
    return false;
  }
  for (const lineprof_source *source = recorder->sources; source != NULL;
       source = source->hh.next) {
    lp_source copy = source->value;
    if (!(copy.name = lp_arena_string(arena, copy.name)) ||
        (copy.text &&
         !(copy.text = lp_arena_bytes(arena, copy.text, copy.size)))) {
      return false;
    }
    profile->sources[profile->source_count++] = copy;
  }
  return true;
}

static bool edge_is_used(const lp_edge_record *edge) {
  return edge->calls || edge->line_ns || edge->entry_ns || edge->self_ns;
}

/* Marks, in each path's `nodes`, the cells that have time or lead to some. */
static bool mark_paths(lineprof_recorder *recorder, lp_arena *scratch,
                       size_t *count) {
  int *marks = NULL;
  size_t cells = 0;
  for (lp_path *path = recorder->newest_path; path; path = path->older) {
    cells += path->function->site_count;
  }
  if ((marks = lp_arena_array(scratch, cells, sizeof *marks)) == NULL) {
    return false;
  }
  for (lp_path *path = recorder->newest_path; path; path = path->older) {
    path->nodes = marks;
    marks += path->function->site_count;
  }
  lp_series_mark(recorder);
  for (lp_path *path = recorder->newest_path; path; path = path->older) {
    for (size_t index = 0; index < path->function->site_count; index++) {
      if (path->nodes[index] || path->cells[index].self_ns) {
        path->nodes[index] = true;
        path->function->index = true;
        ++*count;
        if (path->parent != NULL && path->parent != recorder->root) {
          path->parent->nodes[path->parent_site] = true;
        }
      }
    }
  }
  return true;
}

/* Leaves out the native functions and rows that have nothing to show. */
static size_t number_functions(lineprof_recorder *recorder) {
  const lineprof_function *outside = recorder->rows[LINEPROF_ROW_OUTSIDE];
  int count = 0;
  for (const lp_edge_record *edge = recorder->edges; edge;
       edge = edge->hh.next) {
    lineprof_function *caller = edge->key.site->function;
    edge->key.callee->index |= edge_is_used(edge);
    caller->index |= edge_is_used(edge) && caller != outside;
  }
  for (lineprof_function *function = recorder->functions; function != NULL;
       function = function->hh.next) {
    bool used = function->index || function->kind == LP_FUNCTION_SCRIPT ||
                function->sites->allocations > 0 ||
                function->sites->live_bytes > 0;
    function->index = used ? count++ : LP_NONE;
  }
  return (size_t)count;
}

static int find_opcode(lineprof_profile *profile, const char **known,
                       const char *name) {
  for (size_t index = 0; index < profile->opcode_count; index++) {
    if (known[index] == name) {
      return (int)index;
    }
  }
  for (size_t index = 0; index < profile->opcode_count; index++) {
    if (strcmp(known[index], name) == 0) {
      return (int)index;
    }
  }
  const char *copy = lp_arena_string(&profile->arena, name);
  if (copy == NULL || profile->opcode_count == LP_MAX_OPCODES) {
    return LP_NONE;
  }
  known[profile->opcode_count] = name;
  profile->opcodes[profile->opcode_count] = copy;
  return (int)profile->opcode_count++;
}

static bool copy_instructions(lineprof_profile *profile, const char **opcodes,
                              const lineprof_function *function,
                              lp_function *copy) {
  size_t text_size = 0;
  bool ran = false;
  for (size_t index = 0; index < function->instruction_count; index++) {
    text_size += strlen(function->instructions[index].info.operands) + 1;
    ran |= function->instructions[index].count ||
           function->instructions[index].self_ns;
  }
  if (!ran) {
    return true;
  }
  char *text = lp_arena_array(&profile->arena, text_size, 1);
  copy->instructions = lp_arena_array(
      &profile->arena, function->instruction_count, sizeof(lp_instruction));
  if (text == NULL || copy->instructions == NULL) {
    return false;
  }
  for (size_t index = 0; index < function->instruction_count; index++) {
    const lp_instruction_record *instruction = &function->instructions[index];
    int opcode = find_opcode(profile, opcodes, instruction->info.opcode);
    if (opcode == LP_NONE) {
      return false;
    }
    copy->instructions[copy->instruction_count++] =
        (lp_instruction){instruction->info.line, opcode, text,
                         instruction->count, instruction->self_ns};
    text = stpcpy(text, instruction->info.operands) + 1;
  }
  return true;
}

static bool copy_function(lineprof_profile *profile,
                          const lineprof_function *function,
                          lp_function *copy) {
  bool script = function->kind == LP_FUNCTION_SCRIPT;
  *copy =
      (lp_function){.name = lp_arena_string(&profile->arena, function->name),
                    .kind = function->kind,
                    .source = script ? function->source->index : LP_NONE,
                    .first_line = function->first_line,
                    .last_line = function->last_line > function->first_line
                                     ? function->last_line
                                     : function->first_line,
                    .identity = script ? function->key.identity : 0,
                    .sites = lp_arena_array(
                        &profile->arena, function->site_count, sizeof(lp_site)),
                    .site_count = function->site_count,
                    .uncounted = function->uncounted};
  if (copy->name == NULL || copy->sites == NULL) {
    return false;
  }
  for (size_t index = 0; index < function->site_count; index++) {
    const lp_site_record *site = &function->sites[index];
    copy->sites[index] = (lp_site){.line = site->line,
                                   .hits = script ? site->hits : 0,
                                   .collector_ns = site->collector_ns,
                                   .compiled_ns = site->compiled_ns,
                                   .interpreted_ns = site->interpreted_ns,
                                   .bytes = site->bytes,
                                   .live_bytes = site->live_bytes,
                                   .live_objects = site->live_objects,
                                   .allocations = site->allocations};
  }
  return true;
}

static bool copy_functions(lineprof_recorder *recorder,
                           lineprof_profile *profile, lp_arena *scratch) {
  const char **opcodes =
      lp_arena_array(scratch, LP_MAX_OPCODES, sizeof(char *));
  profile->opcodes =
      lp_arena_array(&profile->arena, LP_MAX_OPCODES, sizeof(char *));
  profile->function_count = number_functions(recorder);
  profile->functions = lp_arena_array(&profile->arena, profile->function_count,
                                      sizeof(lp_function));
  bool copied = opcodes && profile->opcodes && profile->functions;
  int serial = 0;
  for (const lineprof_function *function = recorder->functions;
       copied && function != NULL; function = function->hh.next) {
    serial++;
    if (function->index != LP_NONE) {
      lp_function *copy = &profile->functions[function->index];
      copied = copy_function(profile, function, copy) &&
               copy_instructions(profile, opcodes, function, copy);
      copy->serial = serial;
    }
  }
  return copied;
}

static lp_edge make_edge(const lineprof_recorder *recorder,
                         const lp_edge_record *edge) {
  const lineprof_function *outside = recorder->rows[LINEPROF_ROW_OUTSIDE];
  const lineprof_function *caller = edge->key.site->function;
  const lineprof_function *callee = edge->key.callee;
  bool recursion = recorder->engine.measures & LINEPROF_MEASURES_RECURSION;
  /* No frame is ever pushed for the time outside scripts. */
  bool idle = caller == outside && callee == outside;
  return (lp_edge){.caller = caller == outside ? LP_NONE : caller->index,
                   .line = edge->key.site->line,
                   .callee = callee->index,
                   .calls = edge->calls,
                   .tail_calls = edge->tail_calls,
                   .recursive_calls = recursion ? edge->recursive_calls : 0,
                   .line_ns = idle ? edge->self_ns : edge->line_ns,
                   .entry_ns = idle ? edge->self_ns : edge->entry_ns,
                   .native_ns =
                       callee->kind == LP_FUNCTION_SCRIPT ? 0 : edge->self_ns};
}

static bool copy_edges(const lineprof_recorder *recorder,
                       lineprof_profile *profile) {
  profile->edges = lp_arena_array(&profile->arena, HASH_COUNT(recorder->edges),
                                  sizeof(lp_edge));
  for (const lp_edge_record *edge = recorder->edges;
       profile->edges && edge != NULL; edge = edge->hh.next) {
    if (edge_is_used(edge)) {
      profile->edges[profile->edge_count++] = make_edge(recorder, edge);
    }
  }
  return profile->edges != NULL;
}

/* Paths are listed newest first, so numbering backwards puts parents first. */
static void number_nodes(const lineprof_recorder *recorder, size_t count) {
  for (lp_path *path = recorder->newest_path; path; path = path->older) {
    for (size_t index = path->function->site_count; index-- > 0;) {
      path->nodes[index] = path->nodes[index] ? (int)--count : LP_NONE;
    }
  }
}

static bool copy_nodes(const lineprof_recorder *recorder,
                       lineprof_profile *profile) {
  profile->nodes =
      lp_arena_array(&profile->arena, profile->node_count, sizeof(lp_node));
  if (profile->nodes == NULL) {
    return false;
  }
  number_nodes(recorder, profile->node_count);
  for (const lp_path *path = recorder->newest_path; path; path = path->older) {
    const lineprof_function *function = path->function;
    bool root = path->parent == NULL || path->parent == recorder->root;
    for (size_t index = 0; index < function->site_count; index++) {
      if (path->nodes[index] != LP_NONE) {
        int64_t self_ns = path->cells[index].self_ns;
        profile->nodes[path->nodes[index]] =
            (lp_node){root ? LP_NONE : path->parent->nodes[path->parent_site],
                      function->index, function->sites[index].line,
                      path->repeat, self_ns};
        profile->functions[function->index].sites[index].self_ns += self_ns;
      }
    }
  }
  return true;
}

/* Where a host did not say which lines hold code, those never reached go. */
static void drop_unreached_lines(const lineprof_recorder *recorder,
                                 lineprof_profile *profile) {
  for (const lineprof_function *function = recorder->functions;
       function != NULL; function = function->hh.next) {
    if (function->index == LP_NONE || function->knows_lines) {
      continue;
    }
    lp_function *copy = &profile->functions[function->index];
    copy->site_count = 1;
    for (size_t index = 1; index < function->site_count; index++) {
      const lp_site *site = &copy->sites[index];
      if (function->sites[index].has_code || site->hits || site->self_ns ||
          site->allocations || site->live_bytes) {
        copy->sites[copy->site_count++] = *site;
      }
    }
  }
}

static bool add_note(lineprof_profile *profile, const char *text) {
  const char *copy = lp_arena_string(&profile->arena, text);
  profile->notes[profile->note_count++] = copy;
  return copy != NULL;
}

static bool copy_notes(const lineprof_recorder *recorder,
                       lineprof_profile *profile) {
  /* In the order of lp_loss. */
  static const char *const losses[] = {
      "The profiler ran out of memory, so some figures are missing or in an "
      "overflow row.",
      "The program loaded more code than max_sources (or 128 MiB of text) "
      "allows. The rest is in (overflow: other code).",
      "A stack was deeper than max_depth. What ran above it is in (overflow: "
      "deeper frames).",
      "There were more call paths than max_paths. Lines and functions are "
      "exact, but the tree has the rest under (overflow: other call paths)."};
  size_t kinds = sizeof losses / sizeof *losses;
  const char *caveat = lp_calibration_caveat(recorder);
  size_t count = kinds + 1;
  for (const lp_note *note = recorder->notes; note != NULL; note = note->next) {
    count++;
  }
  profile->incomplete = recorder->losses != 0;
  profile->notes = lp_arena_array(&profile->arena, count, sizeof(char *));
  bool copied = profile->notes != NULL;
  for (size_t kind = 0; copied && kind < kinds; kind++) {
    copied = !(recorder->losses >> kind & 1) || add_note(profile, losses[kind]);
  }
  for (const lp_note *note = recorder->notes; copied && note != NULL;
       note = note->next) {
    copied = add_note(profile, note->text);
  }
  return copied && (caveat == NULL || add_note(profile, caveat));
}

static int64_t overhead(lineprof_recorder *recorder) {
  if (!lp_recorder_is_timed(recorder)) {
    return recorder->sampling_overhead_ns;
  }
  int64_t recorded_ns = recorder->recorded_ns;
  if (!recorder->paused) {
    recorded_ns +=
        lp_stopwatch_time(&recorder->stopwatch) - recorder->resumed_at;
  }
  int64_t rest = recorded_ns - (lp_program_time(recorder) - recorder->bulk_ns);
  return rest > 0 ? rest : 0;
}

static bool copy_runtime(const lineprof_recorder *recorder,
                         lineprof_profile *profile) {
  lp_arena *arena = &profile->arena;
  return (profile->runtime =
              lp_arena_string(arena, recorder->engine.runtime)) &&
         (profile->engine = lp_arena_string(arena, recorder->engine.name)) &&
         (recorder->language == NULL ||
          (profile->language = lp_arena_string(arena, recorder->language))) &&
         lp_profile_set_offers(profile, recorder->offers,
                               recorder->offer_count);
}

static void copy_figures(const lineprof_recorder *recorder,
                         lineprof_profile *profile) {
  const int64_t *figures = recorder->figures;
  profile->collections = figures[LINEPROF_FIGURE_COLLECTIONS];
  profile->peak_bytes = figures[LINEPROF_FIGURE_PEAK_BYTES];
  profile->growth_bytes = figures[LINEPROF_FIGURE_GROWTH_BYTES];
  profile->young_bytes = figures[LINEPROF_FIGURE_YOUNG_BYTES];
  profile->live_collections = figures[LINEPROF_FIGURE_LIVE_COLLECTIONS];
  profile->live_sample_bytes = figures[LINEPROF_FIGURE_LIVE_SAMPLE_BYTES];
  profile->generational = figures[LINEPROF_FIGURE_GENERATIONAL] != 0;
}

static bool copy_header(lineprof_recorder *recorder,
                        lineprof_profile *profile) {
  profile->clock = recorder->cpu_clock ? "cpu" : "wall";
  profile->measures = recorder->engine.measures;
  profile->runs = 1;
  profile->overhead_ns = overhead(recorder);
  profile->elapsed_ns =
      recorder->booked_ns + recorder->idle_ns + profile->overhead_ns;
  lp_recorder_usage(recorder, &profile->user_ns, &profile->system_ns);
  profile->samples = recorder->samples;
  if (recorder->bulk_ns > 0) {
    profile->sample_ns =
        (int64_t)(recorder->squared_weights / (double)recorder->bulk_ns);
  }
  copy_figures(recorder, profile);
  profile->snapshot = ++recorder->snapshots;
  profile->recording =
      lp_arena_format(&profile->arena, "%016" PRIx64, recorder->identity);
  profile->command = lp_command_line(&profile->arena);
  return profile->command != NULL && profile->recording != NULL &&
         copy_runtime(recorder, profile);
}

static bool copy_all(lineprof_recorder *recorder, lineprof_profile *profile) {
  lp_arena scratch = lp_arena_make(&recorder->arena.allocator);
  for (lineprof_function *function = recorder->functions; function != NULL;
       function = function->hh.next) {
    function->index = false;
  }
  bool copied =
      copy_header(recorder, profile) && copy_notes(recorder, profile) &&
      copy_sources(recorder, profile) &&
      mark_paths(recorder, &scratch, &profile->node_count) &&
      copy_functions(recorder, profile, &scratch) &&
      lp_aborts_copy(recorder, profile) && copy_edges(recorder, profile) &&
      copy_nodes(recorder, profile) && lp_series_copy(recorder, profile);
  if (copied) {
    drop_unreached_lines(recorder, profile);
  }
  lp_arena_free(&scratch);
  return copied;
}

lineprof_profile *lineprof_recorder_snapshot(lineprof_recorder *recorder,
                                             lineprof_error *error) {
  lp_interval_close(recorder);
  lp_threads_settle(recorder);
  lp_counters_add_up(recorder);
  lp_stacks_suspend_all(recorder);
  lineprof_profile *profile = lp_profile_new(&recorder->arena.allocator);
  if (profile == NULL || !copy_all(recorder, profile)) {
    lineprof_profile_free(profile);
    profile = NULL;
    lp_out_of_memory(error);
  }
  lp_stacks_resume_all(recorder);
  lp_interval_restart(recorder);
  return profile;
}
