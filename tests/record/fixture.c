#include "fixture.h"

#include <string.h>

static int64_t read_clock(void *test) { return ((fixture *)test)->now; }

void fixture_start(fixture *test, const char *settings, unsigned measures,
                   const lineprof_allocator *allocator) {
  lineprof_options *options = lineprof_options_new(allocator);
  lineprof_engine engine = {"Toy 1", "test", measures};
  *test = (fixture){.now = 1000};
  if (options != NULL && lineprof_options_parse(options, settings, NULL)) {
    lineprof_options_set_clock(options, (lineprof_clock){read_clock, test});
    test->recorder = lineprof_recorder_new(&engine, options, NULL);
  }
  lineprof_options_free(options);
  if (test->recorder != NULL) {
    test->source =
        lineprof_add_source(test->recorder, "/toy/a.toy", true, "text\n", 5);
  }
}

void fixture_end(fixture *test) {
  lineprof_profile_free(test->profile);
  lineprof_recorder_free(test->recorder);
}

lineprof_function *script(fixture *test, const char *name, int first,
                          int last) {
  int lines[64];
  lineprof_function_info info = {.source = test->source,
                                 .name = name,
                                 .first_line = first,
                                 .last_line = last,
                                 .identity = name ? (uint64_t)name[0] : 0,
                                 .lines = lines};
  for (int line = first; line <= last; line++) {
    lines[info.line_count++] = line;
  }
  return lineprof_add_function(test->recorder, &info);
}

lineprof_function *native(fixture *test, const char *name) {
  return lineprof_add_native(test->recorder, (uintptr_t)name[0], name);
}

void run_line(fixture *test, int line, int64_t time_ns) {
  lineprof_line(test->recorder, line);
  test->now += time_ns;
}

void assert_adds_up(const lineprof_profile *profile) {
  int64_t in_sites = 0;
  int64_t in_tree = 0;
  for (size_t index = 0; index < profile->function_count; index++) {
    const lp_function *function = &profile->functions[index];
    for (size_t site = 0; site < function->site_count; site++) {
      assert_true(function->sites[site].self_ns >= 0);
      in_sites += function->sites[site].self_ns;
    }
  }
  for (size_t index = 0; index < profile->node_count; index++) {
    assert_true(profile->nodes[index].parent < (int)index);
    in_tree += profile->nodes[index].self_ns;
  }
  for (size_t index = 0; index < profile->edge_count; index++) {
    assert_in_range(profile->edges[index].line_ns, 0, profile->elapsed_ns);
    assert_in_range(profile->edges[index].entry_ns, 0, profile->elapsed_ns);
  }
  assert_int_equal(in_sites + profile->overhead_ns, profile->elapsed_ns);
  assert_int_equal(in_tree, in_sites);
}

const lineprof_profile *look(fixture *test) {
  lineprof_profile_free(test->profile);
  test->profile = lineprof_recorder_snapshot(test->recorder, NULL);
  assert_non_null(test->profile);
  assert_adds_up(test->profile);
  return test->profile;
}

static bool is_named(const lineprof_profile *profile, int function,
                     const char *name) {
  return strcmp(profile->functions[function].name, name) == 0;
}

figures line_figures(const lineprof_profile *profile, int line) {
  figures sum = {0};
  for (size_t index = 0; index < profile->function_count; index++) {
    const lp_function *function = &profile->functions[index];
    for (size_t site = 0; site < function->site_count; site++) {
      if (function->sites[site].line == line) {
        sum.count += function->sites[site].hits;
        sum.self_ns += function->sites[site].self_ns;
      }
    }
  }
  sum.total_ns = sum.self_ns;
  for (size_t index = 0; index < profile->edge_count; index++) {
    const lp_edge *edge = &profile->edges[index];
    sum.total_ns += edge->line == line ? edge->line_ns : 0;
  }
  return sum;
}

figures function_figures(const lineprof_profile *profile, const char *name) {
  figures sum = {0};
  for (size_t index = 0; index < profile->function_count; index++) {
    const lp_function *function = &profile->functions[index];
    for (size_t site = 0;
         is_named(profile, (int)index, name) && site < function->site_count;
         site++) {
      sum.self_ns += function->sites[site].self_ns;
    }
  }
  for (size_t index = 0; index < profile->edge_count; index++) {
    if (is_named(profile, profile->edges[index].callee, name)) {
      sum.count += profile->edges[index].calls;
      sum.total_ns += profile->edges[index].entry_ns;
    }
  }
  return sum;
}

lp_edge edge_figures(const lineprof_profile *profile, int line,
                     const char *callee) {
  for (size_t index = 0; index < profile->edge_count; index++) {
    const lp_edge *edge = &profile->edges[index];
    if (edge->line == line && is_named(profile, edge->callee, callee)) {
      return *edge;
    }
  }
  return (lp_edge){0};
}

int64_t tree_total(const lineprof_profile *profile, const char *name) {
  int64_t total = 0;
  for (size_t index = 0; index < profile->node_count; index++) {
    int node = (int)index;
    while (node != LP_NONE &&
           !is_named(profile, profile->nodes[node].function, name)) {
      node = profile->nodes[node].parent;
    }
    total += node != LP_NONE ? profile->nodes[index].self_ns : 0;
  }
  return total;
}
