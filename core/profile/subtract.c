#include "profile/subtract.h"

#include "base/bounds.h"
#include "profile/subtract_spans.h"
#include "profile/totals.h"

#include <stdlib.h>
#include <string.h>

typedef struct subtraction {
  lineprof_profile *later;
  const lineprof_profile *earlier;
  lp_arena scratch;
  int *functions; /* each of the earlier's in the later, or LP_NONE */
} subtraction;

bool lp_share_recording(const lineprof_profile *first,
                        const lineprof_profile *second) {
  return first->recording != NULL && second->recording != NULL &&
         strcmp(first->recording, second->recording) == 0;
}

/*
 * Most figures only grow. But the time after the last sample goes to the next
 * one, and counters that were copied from a running VM can be a step apart.
 */
static void take(int64_t *later, int64_t earlier) {
  *later = lp_larger(*later - earlier, 0);
}

static void take_signed(int64_t *later, int64_t earlier) {
  if (__builtin_sub_overflow(*later, earlier, later) || *later == INT64_MIN) {
    *later = earlier > 0 ? -INT64_MAX : INT64_MAX;
  }
}

/* ---- Finding a row of the later profile -------------------------------- */

typedef struct keyed_row {
  int key[4];
  int index;
} keyed_row;

static int compare_rows(const void *left, const void *right) {
  return memcmp(left, right, offsetof(keyed_row, index));
}

static int find_row(const keyed_row *rows, size_t count, keyed_row wanted) {
  const keyed_row *row =
      bsearch(&wanted, rows, count, sizeof *rows, compare_rows);
  return row != NULL ? row->index : LP_NONE;
}

typedef keyed_row row_maker(const lineprof_profile *profile, size_t index);

static keyed_row *sort_rows(subtraction *self, size_t count, row_maker *make) {
  keyed_row *rows = lp_arena_array(&self->scratch, count, sizeof *rows);
  for (size_t index = 0; rows != NULL && index < count; index++) {
    rows[index] = make(self->later, index);
    rows[index].index = (int)index;
  }
  if (rows != NULL) {
    qsort(rows, count, sizeof *rows, compare_rows);
  }
  return rows;
}

/* What is gone must not pass for the host, nor for a root. */
static int translate(const int *indexes, int index) {
  enum { GONE = LP_NONE - 1 };
  if (index == LP_NONE) {
    return LP_NONE;
  }
  return indexes[index] == LP_NONE ? GONE : indexes[index];
}

/* ---- Code -------------------------------------------------------------- */

static lp_site *site_of(const lp_function *function, int line) {
  return (lp_site *)lp_find_site(function, line);
}

/* Self times follow from the call tree. */
static void subtract_site(lp_site *later, const lp_site *earlier) {
  take(&later->hits, earlier->hits);
  take(&later->collector_ns, earlier->collector_ns);
  take(&later->bytes, earlier->bytes);
  take(&later->allocations, earlier->allocations);
  take(&later->compiled_ns, earlier->compiled_ns);
  take(&later->interpreted_ns, earlier->interpreted_ns);
  take_signed(&later->live_bytes, earlier->live_bytes);
  take_signed(&later->live_objects, earlier->live_objects);
}

static void subtract_function(lp_function *later, const lp_function *earlier) {
  for (size_t index = 0; index < earlier->site_count; index++) {
    lp_site *site = site_of(later, earlier->sites[index].line);
    if (site != NULL) {
      subtract_site(site, &earlier->sites[index]);
    }
  }
  for (size_t index = 0;
       index < earlier->instruction_count && index < later->instruction_count;
       index++) {
    lp_instruction *instruction = &later->instructions[index];
    take(&instruction->count, earlier->instructions[index].count);
    take(&instruction->self_ns, earlier->instructions[index].self_ns);
  }
}

static keyed_row function_row(const lineprof_profile *profile, size_t index) {
  return (keyed_row){.key = {profile->functions[index].serial}};
}

static bool subtract_code(subtraction *self) {
  const lineprof_profile *earlier = self->earlier;
  size_t count = self->later->function_count;
  const keyed_row *rows = sort_rows(self, count, function_row);
  self->functions =
      lp_arena_array(&self->scratch, earlier->function_count, sizeof(int));
  if (rows == NULL || self->functions == NULL) {
    return false;
  }
  for (size_t index = 0; index < earlier->function_count; index++) {
    int found = find_row(rows, count, function_row(earlier, index));
    if (found != LP_NONE) {
      subtract_function(&self->later->functions[found],
                        &earlier->functions[index]);
    }
    self->functions[index] = found;
  }
  return true;
}

/* ---- Calls ------------------------------------------------------------- */

static void subtract_edge(lp_edge *later, const lp_edge *earlier) {
  take(&later->calls, earlier->calls);
  take(&later->tail_calls, earlier->tail_calls);
  take(&later->recursive_calls, earlier->recursive_calls);
  take(&later->line_ns, earlier->line_ns);
  take(&later->entry_ns, earlier->entry_ns);
  take(&later->native_ns, earlier->native_ns);
  later->tail_calls = lp_smaller(later->tail_calls, later->calls);
}

static keyed_row edge_row(const lineprof_profile *profile, size_t index) {
  const lp_edge *edge = &profile->edges[index];
  return (keyed_row){.key = {edge->caller, edge->callee, edge->line}};
}

static bool subtract_edges(subtraction *self) {
  size_t count = self->later->edge_count;
  const keyed_row *rows = sort_rows(self, count, edge_row);
  for (size_t index = 0; rows && index < self->earlier->edge_count; index++) {
    keyed_row wanted = edge_row(self->earlier, index);
    wanted.key[0] = translate(self->functions, wanted.key[0]);
    wanted.key[1] = translate(self->functions, wanted.key[1]);
    int found = find_row(rows, count, wanted);
    if (found != LP_NONE) {
      subtract_edge(&self->later->edges[found], &self->earlier->edges[index]);
    }
  }
  return rows != NULL;
}

static keyed_row node_row(const lineprof_profile *profile, size_t index) {
  const lp_node *node = &profile->nodes[index];
  return (keyed_row){
      .key = {node->parent, node->function, node->line, node->repeat}};
}

static void subtract_node(lineprof_profile *later, lp_node *node,
                          int64_t time_ns) {
  time_ns = lp_smaller(time_ns, node->self_ns);
  node->self_ns -= time_ns;
  site_of(&later->functions[node->function], node->line)->self_ns -= time_ns;
  later->elapsed_ns -= time_ns;
}

static bool subtract_nodes(subtraction *self) {
  const lineprof_profile *earlier = self->earlier;
  lineprof_profile *later = self->later;
  const keyed_row *rows = sort_rows(self, later->node_count, node_row);
  int *nodes = lp_arena_array(&self->scratch, earlier->node_count, sizeof(int));
  if (rows == NULL || nodes == NULL) {
    return false;
  }
  for (size_t index = 0; index < earlier->node_count; index++) {
    keyed_row wanted = node_row(earlier, index);
    wanted.key[0] = translate(nodes, wanted.key[0]);
    wanted.key[1] = translate(self->functions, wanted.key[1]);
    nodes[index] = find_row(rows, later->node_count, wanted);
    if (nodes[index] != LP_NONE) {
      subtract_node(later, &later->nodes[nodes[index]],
                    earlier->nodes[index].self_ns);
    }
  }
  return lp_subtract_spans(later, earlier, nodes, &self->scratch);
}

/* ---- The whole run ----------------------------------------------------- */

static bool is_same_abort(const subtraction *self, const lp_abort *later,
                          const lp_abort *earlier) {
  return later->function == self->functions[earlier->function] &&
         later->start == self->functions[earlier->start] &&
         later->line == earlier->line &&
         later->first_line == earlier->first_line &&
         strcmp(later->reason, earlier->reason) == 0;
}

/* A recorder lists them in the order in which they first happened. */
static void subtract_aborts(const subtraction *self) {
  const lp_abort *earlier = self->earlier->aborts;
  size_t done = 0;
  for (size_t index = 0;
       index < self->later->abort_count && done < self->earlier->abort_count;
       index++) {
    lp_abort *later = &self->later->aborts[index];
    if (is_same_abort(self, later, &earlier[done])) {
      take(&later->count, earlier[done++].count);
    }
  }
}

static double variance_of(const lineprof_profile *profile) {
  return (double)profile->sample_ns *
         (double)(profile->elapsed_ns - profile->overhead_ns);
}

static void subtract_header(lineprof_profile *later,
                            const lineprof_profile *earlier, double variance) {
  int64_t program_ns = later->elapsed_ns - later->overhead_ns;
  take(&later->overhead_ns, earlier->overhead_ns);
  later->elapsed_ns = program_ns + later->overhead_ns;
  take(&later->user_ns, earlier->user_ns);
  take(&later->system_ns, earlier->system_ns);
  take(&later->samples, earlier->samples);
  take(&later->collections, earlier->collections);
  take(&later->live_collections, earlier->live_collections);
  take_signed(&later->growth_bytes, earlier->growth_bytes);
  /* Rounding in a long run can swamp a short stretch; the mean is a floor. */
  double weighted = program_ns > 0 ? variance / (double)program_ns : 0;
  int64_t mean = later->samples > 0 ? program_ns / later->samples : 0;
  later->sample_ns = later->samples > 0 && weighted > (double)mean &&
                             weighted < (double)program_ns
                         ? (int64_t)weighted
                         : mean;
}

bool lp_profile_subtract(lineprof_profile *later,
                         const lineprof_profile *earlier,
                         lineprof_error *error) {
  later->is_interval = true;
  later->recording = NULL;
  later->snapshot = 0;
  if (earlier == NULL) {
    return true;
  }
  subtraction self = {.later = later,
                      .earlier = earlier,
                      .scratch = lp_arena_make(&later->arena.allocator)};
  double variance = variance_of(later) - variance_of(earlier);
  bool done =
      subtract_code(&self) && subtract_edges(&self) && subtract_nodes(&self);
  if (done) {
    subtract_aborts(&self);
    subtract_header(later, earlier, variance);
  }
  lp_arena_free(&self.scratch);
  return done || lp_out_of_memory(error);
}
