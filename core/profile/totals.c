#include "profile/totals.h"

#include <stdlib.h>
#include <string.h>

typedef struct owned_site {
  int source;
  int function;
  const lp_site *site;
} owned_site;

/* Saturates, because the reader uses these sums to judge unchecked figures. */
static void add(int64_t *sum, int64_t value) {
  if (__builtin_add_overflow(*sum, value, sum)) {
    *sum = INT64_MAX;
  }
}

static void add_calls(lp_calls *sum, lp_calls calls) {
  add(&sum->all, calls.all);
  add(&sum->tail, calls.tail);
  add(&sum->recursive, calls.recursive);
}

/* Leaves out the total, which lines and functions work out differently. */
static void add_site(lp_figures *figures, const lp_site *site) {
  add(&figures->hits, site->hits);
  add(&figures->self_ns, site->self_ns);
  add(&figures->own_ns, site->self_ns);
  add(&figures->collector_ns, site->collector_ns);
  add(&figures->compiled_ns, site->compiled_ns);
  add(&figures->interpreted_ns, site->interpreted_ns);
  add(&figures->bytes, site->bytes);
  add(&figures->allocations, site->allocations);
  add(&figures->live_bytes, site->live_bytes);
  add(&figures->live_objects, site->live_objects);
}

static int compare_line_with_site(const void *line, const void *site) {
  return lp_compare(*(const int *)line, ((const lp_site *)site)->line);
}

const lp_site *lp_find_site(const lp_function *function, int line) {
  return bsearch(&line, function->sites, function->site_count, sizeof(lp_site),
                 compare_line_with_site);
}

const lp_line_total *lp_find_code_from(const lp_source_total *source,
                                       int64_t line) {
  size_t low = 0;
  size_t high = source->line_count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (source->lines[middle].line < line) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < source->line_count ? &source->lines[low] : NULL;
}

/* ---- Lines ------------------------------------------------------------- */

static int compare_sites(const void *left_site, const void *right_site) {
  const owned_site *left = left_site;
  const owned_site *right = right_site;
  int order = lp_compare(left->source, right->source);
  order = order ? order : lp_compare(left->site->line, right->site->line);
  order = order ? order : lp_compare(right->site->self_ns, left->site->self_ns);
  order = order ? order : lp_compare(right->site->hits, left->site->hits);
  return order ? order : lp_compare(left->function, right->function);
}

static owned_site *sort_sites(const lineprof_profile *profile, size_t count,
                              lp_arena *scratch) {
  owned_site *sites = lp_arena_array(scratch, count, sizeof *sites);
  if (sites == NULL) {
    return NULL;
  }
  owned_site *next = sites;
  for (size_t index = 0; index < profile->function_count; index++) {
    const lp_function *function = &profile->functions[index];
    for (size_t site = 0; site < function->site_count; site++) {
      *next++ =
          (owned_site){function->source, (int)index, &function->sites[site]};
    }
  }
  qsort(sites, count, sizeof *sites, compare_sites);
  return sites;
}

/* Sites come in order, so a shared line is the last one that was added. */
static lp_line_total *line_for(lp_totals *totals, const owned_site *owned) {
  lp_line_total *next = &totals->lines[totals->line_count];
  if (totals->line_count > 0 && owned->source != LP_NONE &&
      owned->site->line != 0 && next[-1].source == owned->source &&
      next[-1].line == owned->site->line) {
    return next - 1;
  }
  totals->line_count++;
  next->source = owned->source;
  next->line = owned->site->line;
  next->function = owned->function;
  return next;
}

static void add_owned_site(lp_totals *totals, const lineprof_profile *profile,
                           const owned_site *owned) {
  const lp_function *function = &profile->functions[owned->function];
  const lp_site *site = owned->site;
  lp_function_total *owner = &totals->functions[owned->function];
  lp_line_total *line = line_for(totals, owned);
  owner->lines[site - function->sites] = line;
  add_site(&owner->figures, site);
  add_site(&line->figures, site);
  owner->figures.uncounted = function->uncounted;
  line->figures.uncounted |= function->uncounted;
  add(&line->figures.total_ns, site->self_ns);
  add(&totals->compiled_ns, site->compiled_ns);
  add(&totals->interpreted_ns, site->interpreted_ns);
  add(&totals->bytes, site->bytes);
  add(&totals->allocations, site->allocations);
  add(&totals->live_bytes, site->live_bytes);
  add(&totals->live_objects, site->live_objects);
  if (function->kind == LP_FUNCTION_COLLECTOR) {
    add(&totals->collector_ns, site->self_ns);
  }
}

static bool sum_sites(lp_totals *totals, const lineprof_profile *profile,
                      lp_arena *arena, lp_arena *scratch) {
  size_t count = 0;
  for (size_t index = 0; index < profile->function_count; index++) {
    count += profile->functions[index].site_count;
  }
  totals->lines = lp_arena_array(arena, count, sizeof *totals->lines);
  lp_line_total **links = lp_arena_array(arena, count, sizeof(lp_line_total *));
  const owned_site *sites = sort_sites(profile, count, scratch);
  if (totals->lines == NULL || links == NULL || sites == NULL) {
    return false;
  }
  for (size_t index = 0; index < profile->function_count; index++) {
    totals->functions[index].lines = links;
    links += profile->functions[index].site_count;
  }
  for (size_t index = 0; index < count; index++) {
    add_owned_site(totals, profile, &sites[index]);
  }
  return true;
}

lp_line_total *lp_line_of(const lp_totals *totals,
                          const lineprof_profile *profile, int function,
                          int line) {
  const lp_function *owner = &profile->functions[function];
  return totals->functions[function]
      .lines[lp_find_site(owner, line) - owner->sites];
}

/* ---- Calls ------------------------------------------------------------- */

/* Returns NULL for a call from the host. */
static lp_line_total *calling_line(const lp_totals *totals,
                                   const lineprof_profile *profile,
                                   const lp_edge *edge) {
  return edge->caller == LP_NONE
             ? NULL
             : lp_line_of(totals, profile, edge->caller, edge->line);
}

static void add_edge(lp_totals *totals, const lineprof_profile *profile,
                     const lp_edge *edge) {
  lp_calls calls = {edge->calls, edge->tail_calls, edge->recursive_calls};
  lp_function_total *callee = &totals->functions[edge->callee];
  add_calls(&callee->calls, calls);
  add(&callee->figures.total_ns, edge->entry_ns);
  lp_line_total *line = calling_line(totals, profile, edge);
  if (line == NULL) {
    return;
  }
  line->callees[line->callee_count++] = (lp_callee){
      edge->callee, edge->callee == edge->caller, calls, edge->line_ns};
  add(&line->calls, edge->calls);
  add(&line->figures.total_ns, edge->line_ns);
  if (profile->functions[edge->callee].kind == LP_FUNCTION_NATIVE) {
    add(&line->figures.own_ns, edge->native_ns);
    add(&totals->functions[edge->caller].figures.own_ns, edge->native_ns);
  }
}

static int compare_callee_functions(const void *left, const void *right) {
  return lp_compare(((const lp_callee *)left)->function,
                    ((const lp_callee *)right)->function);
}

static int compare_callee_times(const void *left_callee,
                                const void *right_callee) {
  const lp_callee *left = left_callee;
  const lp_callee *right = right_callee;
  int order = lp_compare(right->time_ns, left->time_ns);
  order = order ? order : lp_compare(right->calls.all, left->calls.all);
  return order ? order : lp_compare(left->function, right->function);
}

/* Functions that share a line can each have an edge to one callee. */
static void merge_callees(lp_line_total *line) {
  lp_callee *callees = line->callees;
  qsort(callees, line->callee_count, sizeof *callees, compare_callee_functions);
  size_t kept = 0;
  for (size_t index = 0; index < line->callee_count; index++) {
    if (kept > 0 && callees[kept - 1].function == callees[index].function) {
      callees[kept - 1].is_caller |= callees[index].is_caller;
      add_calls(&callees[kept - 1].calls, callees[index].calls);
      add(&callees[kept - 1].time_ns, callees[index].time_ns);
    } else if (callees[index].calls.all > 0 || callees[index].time_ns > 0) {
      callees[kept++] = callees[index];
    }
  }
  line->callee_count = kept;
  qsort(callees, kept, sizeof *callees, compare_callee_times);
}

/* Gives each line a slice of `room` that holds all of its edges. */
static void share_out(lp_totals *totals, const lineprof_profile *profile,
                      lp_callee *room) {
  for (size_t index = 0; index < profile->edge_count; index++) {
    lp_line_total *line = calling_line(totals, profile, &profile->edges[index]);
    if (line != NULL) {
      line->callee_count++;
    }
  }
  for (size_t index = 0; index < totals->line_count; index++) {
    lp_line_total *line = &totals->lines[index];
    line->callees = room;
    room += line->callee_count;
    line->callee_count = 0;
  }
}

static bool sum_edges(lp_totals *totals, const lineprof_profile *profile,
                      lp_arena *arena) {
  lp_callee *room = lp_arena_array(arena, profile->edge_count, sizeof *room);
  if (room == NULL) {
    return false;
  }
  share_out(totals, profile, room);
  for (size_t index = 0; index < profile->edge_count; index++) {
    add_edge(totals, profile, &profile->edges[index]);
  }
  for (size_t index = 0; index < totals->line_count; index++) {
    merge_callees(&totals->lines[index]);
  }
  return true;
}

/* ---- Aborts ------------------------------------------------------------ */

typedef struct placed_reason {
  lp_line_total *line;
  lp_reason reason;
} placed_reason;

static int compare_places(const void *left_reason, const void *right_reason) {
  const placed_reason *left = left_reason;
  const placed_reason *right = right_reason;
  int order = lp_compare(left->line - right->line, 0);
  return order ? order : strcmp(left->reason.text, right->reason.text);
}

static int compare_counts(const void *left_reason, const void *right_reason) {
  const lp_reason *left = left_reason;
  const lp_reason *right = right_reason;
  int order = lp_compare(right->count, left->count);
  return order ? order : strcmp(left->text, right->text);
}

/* Attempts that began in different places can end alike. */
static void merge_reasons(const placed_reason *placed, size_t count,
                          lp_reason *room) {
  for (size_t index = 0; index < count; index++) {
    lp_line_total *line = placed[index].line;
    if (index > 0 && compare_places(&placed[index - 1], &placed[index]) == 0) {
      add(&room[-1].count, placed[index].reason.count);
    } else {
      line->reasons = line->reason_count++ == 0 ? room : line->reasons;
      *room++ = placed[index].reason;
    }
    if (index + 1 == count || placed[index + 1].line != line) {
      qsort(line->reasons, line->reason_count, sizeof *room, compare_counts);
    }
  }
}

static bool sum_aborts(lp_totals *totals, const lineprof_profile *profile,
                       lp_arena *arena, lp_arena *scratch) {
  lp_reason *room = lp_arena_array(arena, profile->abort_count, sizeof *room);
  placed_reason *placed =
      lp_arena_array(scratch, profile->abort_count, sizeof *placed);
  if (room == NULL || placed == NULL) {
    return false;
  }
  size_t count = 0;
  for (size_t index = 0; index < profile->abort_count; index++) {
    const lp_abort *abort = &profile->aborts[index];
    add(&totals->aborts, abort->count);
    if (abort->count > 0) {
      placed[count++] = (placed_reason){
          lp_line_of(totals, profile, abort->function, abort->line),
          {abort->reason, abort->count}};
    }
  }
  qsort(placed, count, sizeof *placed, compare_places);
  merge_reasons(placed, count, room);
  return true;
}

/* ---- Suspended time ----------------------------------------------------- */

static void find_script_nodes(int *found, const lineprof_profile *profile) {
  for (int index = 0; (size_t)index < profile->node_count; index++) {
    const lp_node *node = &profile->nodes[index];
    int outer = node->parent != LP_NONE ? found[node->parent] : index;
    bool inherits =
        profile->functions[node->function].source == LP_NONE &&
        profile->functions[profile->nodes[outer].function].source != LP_NONE;
    found[index] = inherits ? outer : index;
  }
}

static bool sum_suspensions(lp_totals *totals, const lineprof_profile *profile,
                            lp_arena *arena) {
  int *script_nodes =
      lp_arena_array(arena, profile->node_count, sizeof *script_nodes);
  if ((totals->script_nodes = script_nodes) == NULL) {
    return false;
  }
  find_script_nodes(script_nodes, profile);
  for (size_t index = 0; index < profile->suspension_count; index++) {
    const lp_span_part *part = &profile->suspensions[index];
    if (part->node != LP_NONE) {
      const lp_node *node = &profile->nodes[script_nodes[part->node]];
      lp_line_of(totals, profile, node->function, node->line)
          ->figures.suspended_ns += part->time_ns;
      totals->suspended_ns += part->time_ns;
    }
  }
  return true;
}

/* ---- Sources ----------------------------------------------------------- */

static void sum_live_gain(lp_totals *totals) {
  for (size_t index = 0; index < totals->line_count; index++) {
    int64_t bytes = totals->lines[index].figures.live_bytes;
    add(&totals->live_gain, bytes > 0 ? bytes : 0);
  }
}

/* Leaves out the total, in which a file's lines overlap. */
static void add_line(lp_figures *sum, const lp_figures *line) {
  sum->uncounted |= line->uncounted;
  add(&sum->hits, line->hits);
  add(&sum->self_ns, line->self_ns);
  add(&sum->own_ns, line->own_ns);
  add(&sum->collector_ns, line->collector_ns);
  add(&sum->compiled_ns, line->compiled_ns);
  add(&sum->interpreted_ns, line->interpreted_ns);
  add(&sum->bytes, line->bytes);
  add(&sum->allocations, line->allocations);
  add(&sum->live_bytes, line->live_bytes);
  add(&sum->live_objects, line->live_objects);
}

static void sum_sources(lp_totals *totals) {
  for (size_t index = 0; index < totals->line_count; index++) {
    lp_line_total *line = &totals->lines[index];
    if (line->source == LP_NONE) {
      continue;
    }
    lp_source_total *source = &totals->sources[line->source];
    if (source->line_count++ == 0) {
      source->lines = line;
    }
    add_line(&source->figures, &line->figures);
  }
}

bool lp_totals_make(lp_totals *totals, const lineprof_profile *profile,
                    lp_arena *arena) {
  *totals = (lp_totals){
      .program_ns = profile->elapsed_ns - profile->overhead_ns,
      .functions = lp_arena_array(arena, profile->function_count,
                                  sizeof *totals->functions),
      .sources =
          lp_arena_array(arena, profile->source_count, sizeof *totals->sources),
  };
  lp_arena scratch = lp_arena_make(&arena->allocator);
  bool made =
      totals->functions != NULL && totals->sources != NULL &&
      sum_sites(totals, profile, arena, &scratch) &&
      sum_edges(totals, profile, arena) &&
      (profile->series_count == 0 || sum_suspensions(totals, profile, arena)) &&
      sum_aborts(totals, profile, arena, &scratch);
  lp_arena_free(&scratch);
  if (made) {
    sum_sources(totals);
    sum_live_gain(totals);
  }
  return made;
}
