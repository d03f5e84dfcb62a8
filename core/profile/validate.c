#include "profile/decode.h"

#include "profile/totals.h"

#include <stdlib.h>
#include <string.h>

static bool require(bool condition, const char *flaw, lineprof_error *error) {
  if (!condition) {
    lineprof_fail(error, LINEPROF_ERROR_FORMAT, "%s", flaw);
  }
  return condition;
}

static bool is_index(int index, size_t count) {
  return index >= 0 && (size_t)index < count;
}

static bool has_site(const lineprof_profile *profile, int function, int line) {
  return is_index(function, profile->function_count) &&
         lp_find_site(&profile->functions[function], line) != NULL;
}

/* ---- Indexes and order ------------------------------------------------- */

static bool sites_are_in_order(const lp_function *function) {
  for (size_t index = 1; index < function->site_count; index++) {
    if (function->sites[index].line <= function->sites[index - 1].line) {
      return false;
    }
  }
  return function->site_count > 0 && function->sites[0].line == 0;
}

static bool opcodes_exist(const lp_function *function, size_t opcode_count) {
  for (size_t index = 0; index < function->instruction_count; index++) {
    if (!is_index(function->instructions[index].opcode, opcode_count)) {
      return false;
    }
  }
  return true;
}

static bool modes_fit(const lp_function *function) {
  for (size_t index = 0; index < function->site_count; index++) {
    const lp_site *site = &function->sites[index];
    if (site->compiled_ns > site->self_ns - site->interpreted_ns) {
      return false;
    }
  }
  return true;
}

static bool check_function(const lineprof_profile *profile,
                           const lp_function *function, lineprof_error *error) {
  bool source_fits = function->kind == LP_FUNCTION_SCRIPT
                         ? is_index(function->source, profile->source_count)
                         : function->source == LP_NONE;
  return require(*function->name != '\0', "a function has no name", error) &&
         require(source_fits, "a function has a bad source", error) &&
         require(sites_are_in_order(function),
                 "a function's lines are out of order", error) &&
         require(modes_fit(function),
                 "a line's compiled and interpreted time exceed its own",
                 error) &&
         require(opcodes_exist(function, profile->opcode_count),
                 "an instruction has an unknown opcode", error);
}

static bool check_edge(const lineprof_profile *profile, const lp_edge *edge,
                       lineprof_error *error) {
  bool from_site = edge->caller == LP_NONE
                       ? edge->line == 0
                       : has_site(profile, edge->caller, edge->line);
  return require(from_site, "a call comes from an unknown line", error) &&
         require(is_index(edge->callee, profile->function_count),
                 "a call goes to an unknown function", error) &&
         require(edge->tail_calls <= edge->calls &&
                     edge->recursive_calls <= edge->calls,
                 "there are more tail or recursive calls than calls", error) &&
         require(edge->native_ns == 0 ||
                     profile->functions[edge->callee].kind !=
                         LP_FUNCTION_SCRIPT,
                 "a script function has native time", error);
}

static bool check_node(const lineprof_profile *profile, size_t index,
                       lineprof_error *error) {
  const lp_node *node = &profile->nodes[index];
  return require(node->parent == LP_NONE || is_index(node->parent, index),
                 "a call path comes before its parent", error) &&
         require(has_site(profile, node->function, node->line),
                 "a call path ends at an unknown line", error);
}

static bool check_abort(const lineprof_profile *profile, const lp_abort *abort,
                        lineprof_error *error) {
  return require(has_site(profile, abort->function, abort->line) &&
                     profile->functions[abort->function].source != LP_NONE &&
                     is_index(abort->start, profile->function_count),
                 "an abort is at an unknown line", error);
}

static bool check_structure(const lineprof_profile *profile,
                            lineprof_error *error) {
  bool valid = require(strcmp(profile->clock, "wall") == 0 ||
                           strcmp(profile->clock, "cpu") == 0,
                       "the clock is unknown", error);
  for (size_t index = 0; valid && index < profile->function_count; index++) {
    valid = check_function(profile, &profile->functions[index], error);
  }
  for (size_t index = 0; valid && index < profile->edge_count; index++) {
    valid = check_edge(profile, &profile->edges[index], error);
  }
  for (size_t index = 0; valid && index < profile->node_count; index++) {
    valid = check_node(profile, index, error);
  }
  for (size_t index = 0; valid && index < profile->abort_count; index++) {
    valid = check_abort(profile, &profile->aborts[index], error);
  }
  const char *flaw = valid ? lp_flaw_in_spans(profile) : NULL;
  return valid && require(flaw == NULL, flaw, error);
}

/* ---- Sums -------------------------------------------------------------- */

/* If each figure's sum over the profile fits, so does any part of it. */
typedef struct grand_sums {
  int64_t hits, self_ns, collector_ns, bytes, allocations;
  int64_t executions, instruction_ns, calls, native_ns, node_ns, aborts;
  int64_t live_bytes, live_objects; /* without their signs */
  bool overflowed;
} grand_sums;

static void add(grand_sums *sums, int64_t *sum, int64_t value) {
  sums->overflowed |= __builtin_add_overflow(*sum, value, sum);
}

static void add_function(grand_sums *sums, const lp_function *function) {
  for (size_t index = 0; index < function->site_count; index++) {
    const lp_site *site = &function->sites[index];
    add(sums, &sums->hits, site->hits);
    add(sums, &sums->self_ns, site->self_ns);
    add(sums, &sums->collector_ns, site->collector_ns);
    add(sums, &sums->bytes, site->bytes);
    add(sums, &sums->allocations, site->allocations);
    add(sums, &sums->live_bytes, llabs(site->live_bytes));
    add(sums, &sums->live_objects, llabs(site->live_objects));
  }
  for (size_t index = 0; index < function->instruction_count; index++) {
    add(sums, &sums->executions, function->instructions[index].count);
    add(sums, &sums->instruction_ns, function->instructions[index].self_ns);
  }
}

static bool check_grand_sums(const lineprof_profile *profile,
                             lineprof_error *error) {
  grand_sums sums = {0};
  for (size_t index = 0; index < profile->function_count; index++) {
    add_function(&sums, &profile->functions[index]);
  }
  for (size_t index = 0; index < profile->edge_count; index++) {
    add(&sums, &sums.calls, profile->edges[index].calls);
    add(&sums, &sums.native_ns, profile->edges[index].native_ns);
  }
  for (size_t index = 0; index < profile->node_count; index++) {
    add(&sums, &sums.node_ns, profile->nodes[index].self_ns);
  }
  for (size_t index = 0; index < profile->abort_count; index++) {
    add(&sums, &sums.aborts, profile->aborts[index].count);
  }
  return require(!sums.overflowed, "its figures are too large to add", error) &&
         require(sums.self_ns == profile->elapsed_ns - profile->overhead_ns,
                 "its times do not add up to the recorded time", error) &&
         require(sums.node_ns == sums.self_ns,
                 "its call paths do not add up to the recorded time", error) &&
         require(sums.collector_ns <= sums.self_ns &&
                     sums.instruction_ns <= sums.self_ns &&
                     sums.native_ns <= sums.self_ns,
                 "a part of the run took longer than the whole", error);
}

/* The grand sums are equal, so if no site is exceeded then each is matched. */
static bool check_node_sums(const lineprof_profile *profile, lp_arena *scratch,
                            lineprof_error *error) {
  int64_t **sums =
      lp_arena_array(scratch, profile->function_count, sizeof *sums);
  if (sums == NULL) {
    return lp_out_of_memory(error);
  }
  for (size_t index = 0; index < profile->node_count; index++) {
    const lp_node *node = &profile->nodes[index];
    const lp_function *function = &profile->functions[node->function];
    int64_t **of_sites = &sums[node->function];
    if (*of_sites == NULL &&
        !(*of_sites = lp_arena_array(scratch, function->site_count,
                                     sizeof **of_sites))) {
      return lp_out_of_memory(error);
    }
    const lp_site *site = lp_find_site(function, node->line);
    int64_t sum = (*of_sites)[site - function->sites] += node->self_ns;
    if (!require(sum <= site->self_ns,
                 "a line's call paths do not add up to its time", error)) {
      return false;
    }
  }
  return true;
}

static bool is_within_run(const lp_figures *figures, int64_t program_ns) {
  return figures->total_ns <= program_ns && figures->own_ns <= program_ns;
}

static bool check_totals(const lineprof_profile *profile, lp_arena *scratch,
                         lineprof_error *error) {
  lp_totals totals;
  if (!lp_totals_make(&totals, profile, scratch)) {
    return lp_out_of_memory(error);
  }
  /* Totals saturate, so the largest value may stand for a larger one. */
  bool within = totals.program_ns < INT64_MAX;
  for (size_t index = 0; within && index < totals.line_count; index++) {
    within = is_within_run(&totals.lines[index].figures, totals.program_ns);
  }
  for (size_t index = 0; within && index < profile->function_count; index++) {
    within = is_within_run(&totals.functions[index].figures, totals.program_ns);
  }
  return require(within, "a line or function took longer than the whole run",
                 error);
}

bool lp_profile_validate(const lineprof_profile *profile,
                         lineprof_error *error) {
  lp_arena scratch = lp_arena_make(&profile->arena.allocator);
  bool valid = check_structure(profile, error) &&
               check_grand_sums(profile, error) &&
               check_node_sums(profile, &scratch, error) &&
               check_totals(profile, &scratch, error);
  lp_arena_free(&scratch);
  return valid;
}
