/* The flat table of functions, and the callers and callees of chosen ones. */
#include "report/annotate.h"
#include "report/terminal/choice.h"
#include "report/terminal/grid.h"
#include "report/terminal/views.h"

#include <stdlib.h>

enum { SELF_GROUP, SUM_GROUP, TOTAL_GROUP, LAST_GROUP };

/* All the calls and, if some were recursive, the others: "52,164/15". */
static lp_cell calls_cell(const lp_report *report, int function,
                          lp_calls calls) {
  if (!lp_is_callable(report, function)) {
    return (lp_cell){""};
  }
  if (calls.all == 0 && report->profile->functions[function].uncounted) {
    return LP_UNKNOWN_CELL;
  }
  lp_cell all = lp_format_count(calls.all);
  if (!lp_measured(report, LINEPROF_MEASURES_RECURSION) ||
      calls.recursive == 0) {
    return all;
  }
  lp_cell both;
  int size = snprintf(both.text, sizeof both.text, "%s/%s", all.text,
                      lp_format_count(calls.all - calls.recursive).text);
  return size < (int)sizeof both.text ? both : all;
}

/* ---- The flat table ---------------------------------------------------- */

typedef struct flat_row {
  int function;
  int64_t sum_ns; /* the self time of this row and those above it */
} flat_row;

static void make_flat_row(const lp_report *report, const void *rows,
                          size_t index, lp_grid_row *row) {
  const flat_row *flat = (const flat_row *)rows + index;
  const lp_function_total *total = &report->totals.functions[flat->function];
  lp_figures figures = total->figures;
  lp_row *groups = row->groups;
  row->style = lp_heat_style(report, figures.self_ns);
  groups[SELF_GROUP].cells[LP_COLUMN_COUNT] =
      calls_cell(report, flat->function, total->calls);
  lp_set_time(report, &groups[SELF_GROUP], LP_COLUMN_SELF, figures.self_ns);
  lp_set_time(report, &groups[SUM_GROUP], LP_COLUMN_SELF, flat->sum_ns);
  lp_set_time(report, &groups[TOTAL_GROUP], LP_COLUMN_TOTAL, figures.total_ns);
  figures.hits = lp_true_calls(report, flat->function, total->calls).all;
  groups[LAST_GROUP] = lp_figures_row(report, &figures, 0);
}

static void put_flat_label(lp_report *report, const void *rows, size_t index) {
  lp_put_function(report, ((const flat_row *)rows)[index].function, false);
}

static void put_flat_legend(lp_report *report) {
  lp_sink *sink = &report->sink;
  lp_cell heading;
  snprintf(heading.text, sizeof heading.text, "Functions, by %s",
           lp_sort_names[report->view.sort]);
  lp_put_heading(report, heading.text);
  lp_put(sink, "\"sum %\" adds up \"self %\" from the top");
  if (lp_measured(report, LINEPROF_MEASURES_COUNTS)) {
    lp_put(sink, "; \"per call\" is total / calls");
  }
  lp_put(sink, ".\n");
  if (lp_measured(report, LINEPROF_MEASURES_RECURSION)) {
    lp_put(sink, "Calls such as 9/2 are all the calls, then those that were "
                 "not recursive.\n");
  }
}

static void put_flat_table(lp_report *report, lp_ranking functions) {
  size_t count = lp_top_count(report, functions.count);
  flat_row *rows = lp_report_array(report, count, sizeof *rows);
  if (rows == NULL) {
    return;
  }
  int64_t sum_ns = 0;
  for (size_t rank = 0; rank < count; rank++) {
    sum_ns += functions.items[rank].figures->self_ns;
    rows[rank] = (flat_row){(int)functions.items[rank].index, sum_ns};
  }
  lp_grid grid = {.label_caption = "function",
                  .make_row = make_flat_row,
                  .put_label = put_flat_label};
  lp_table *groups = grid.groups;
  lp_add_column(report, &groups[SELF_GROUP], LP_COLUMN_COUNT, "calls");
  lp_add_column(report, &groups[SELF_GROUP], LP_COLUMN_SELF, "self ");
  lp_add_column(report, &groups[SELF_GROUP], LP_COLUMN_PERCENT, "self %");
  lp_add_column(report, &groups[SUM_GROUP], LP_COLUMN_PERCENT, "sum %");
  lp_add_column(report, &groups[TOTAL_GROUP], LP_COLUMN_TOTAL, "total ");
  lp_add_column(report, &groups[TOTAL_GROUP], LP_COLUMN_PERCENT, "total %");
  lp_add_column(report, &groups[LAST_GROUP], LP_COLUMN_PER_HIT, "per call");
  lp_add_column(report, &groups[LAST_GROUP], LP_COLUMN_BYTES, "bytes");
  lp_add_column(report, &groups[LAST_GROUP], LP_COLUMN_ALLOCATIONS, "allocs");
  lp_add_column(report, &groups[LAST_GROUP], LP_COLUMN_LIVE, "live");
  put_flat_legend(report);
  lp_put_grid(report, &grid, rows, count);
  lp_put_left_out(report, functions.count - count, "function", "--top COUNT");
}

/* ---- Callers and callees ----------------------------------------------- */

typedef enum side { CALLERS, CALLEES, SIDE_COUNT } side;

/* An edge, as one of its two ends sees it. */
typedef struct arc {
  size_t table; /* counts the chosen functions' tables, in order */
  const lp_edge *edge;
  int64_t time_ns;
} arc;

static side side_of(const arc *seen) {
  return seen->table % SIDE_COUNT == CALLERS ? CALLERS : CALLEES;
}

/*
 * A call's entry_ns misses the time when the callee was on the stack already,
 * and its line_ns the time when the same line was running further in. Without
 * recursion the larger is exact. Calls to itself get no time, as in gprof: it
 * is all in the function's other rows.
 */
static int64_t callee_time(const lp_edge *edge) {
  if (edge->callee == edge->caller) {
    return 0;
  }
  return edge->line_ns > edge->entry_ns ? edge->line_ns : edge->entry_ns;
}

static int compare_arcs(const void *left_arc, const void *right_arc) {
  const arc *left = left_arc;
  const arc *right = right_arc;
  int order = lp_compare((int64_t)left->table, (int64_t)right->table);
  order = order ? order : lp_compare(right->time_ns, left->time_ns);
  order = order ? order : lp_compare(right->edge->calls, left->edge->calls);
  return order ? order : lp_compare(left->edge - right->edge, 0);
}

/* `places` has each function's place among the chosen, from 1, or else 0. */
static size_t gather_arcs(const lineprof_profile *profile, const size_t *places,
                          arc *arcs) {
  size_t count = 0;
  for (size_t index = 0; index < profile->edge_count; index++) {
    const lp_edge *edge = &profile->edges[index];
    if (edge->calls == 0 && edge->entry_ns == 0 && edge->line_ns == 0) {
      continue;
    }
    if (places[edge->callee] > 0) {
      arcs[count++] = (arc){(places[edge->callee] - 1) * SIDE_COUNT + CALLERS,
                            edge, edge->entry_ns};
    }
    if (edge->caller != LP_NONE && places[edge->caller] > 0) {
      arcs[count++] = (arc){(places[edge->caller] - 1) * SIDE_COUNT + CALLEES,
                            edge, callee_time(edge)};
    }
  }
  qsort(arcs, count, sizeof *arcs, compare_arcs);
  return count;
}

static lp_calls calls_of(const lp_edge *edge) {
  return (lp_calls){edge->calls, edge->tail_calls, edge->recursive_calls};
}

static void make_arc_row(const lp_report *report, const void *rows,
                         size_t index, lp_grid_row *row) {
  const arc *seen = (const arc *)rows + index;
  row->style = lp_heat_style(report, seen->time_ns);
  row->groups[0].cells[LP_COLUMN_COUNT] =
      calls_cell(report, seen->edge->callee, calls_of(seen->edge));
  lp_set_time(report, &row->groups[0], LP_COLUMN_TOTAL, seen->time_ns);
}

static void put_caller(lp_report *report, const lp_edge *edge) {
  if (edge->caller == LP_NONE) {
    lp_put(&report->sink, "(the host)");
    return;
  }
  lp_put_function(report, edge->caller, false);
  if (edge->line > 0) {
    lp_put_format(&report->sink, ", line %d", edge->line);
  }
}

static void put_arc_label(lp_report *report, const void *rows, size_t index) {
  const arc *seen = (const arc *)rows + index;
  const lp_edge *edge = seen->edge;
  if (side_of(seen) == CALLERS) {
    put_caller(report, edge);
  } else {
    lp_put_calling_line(report, edge->line);
    lp_put_function(report, edge->callee, false);
  }
  lp_put_calls(report, (lp_calls){edge->tail_calls, edge->tail_calls, 0});
  lp_put(&report->sink, edge->callee == edge->caller ? ", recursive" : "");
}

static void put_arcs(lp_report *report, const arc *arcs, size_t count) {
  lp_grid grid = {.label_caption =
                      side_of(arcs) == CALLERS ? "called by" : "calls to",
                  .make_row = make_arc_row,
                  .put_label = put_arc_label};
  lp_add_column(report, &grid.groups[0], LP_COLUMN_COUNT, "calls");
  lp_add_column(report, &grid.groups[0], LP_COLUMN_TOTAL, "total ");
  lp_add_column(report, &grid.groups[0], LP_COLUMN_PERCENT, "total %");
  lp_put_grid(report, &grid, arcs, count);
}

static void put_graph_legend(lp_report *report) {
  lp_put_heading(report, "Callers and callees");
  lp_put(&report->sink,
         "The callers' times add up to the total: recursion is in the "
         "outermost call.\nThe callees' times can overlap under recursion. A "
         "tail call is from the line\nthat waits for its result.\n");
}

static void put_graph(lp_report *report, lp_ranking functions) {
  const lineprof_profile *profile = report->profile;
  size_t *places =
      lp_report_array(report, profile->function_count, sizeof *places);
  arc *arcs =
      lp_report_array(report, profile->edge_count, SIDE_COUNT * sizeof *arcs);
  if (places == NULL || arcs == NULL) {
    return;
  }
  size_t count = lp_top_count(report, functions.count);
  for (size_t rank = 0; rank < count; rank++) {
    places[functions.items[rank].index] = rank + 1;
  }
  const arc *end = arcs + gather_arcs(profile, places, arcs);
  put_graph_legend(report);
  for (size_t table = 0; table < count * SIDE_COUNT; table++) {
    if (table % SIDE_COUNT == 0) {
      lp_put_function_title(report, functions.items[table / SIDE_COUNT].index);
    }
    const arc *first = arcs;
    while (arcs < end && arcs->table == table) {
      arcs++;
    }
    if (arcs > first) {
      put_arcs(report, first, (size_t)(arcs - first));
    }
  }
}

static void put_functions(lp_report *report, lp_ranking functions) {
  if (functions.count == 0) {
    lp_put_heading(report, "There is no function that ran to show.");
    return;
  }
  put_flat_table(report, functions);
  if (report->view.function != NULL) {
    put_graph(report, functions);
  }
}

bool lp_write_functions(const lineprof_profile *profile,
                        const lineprof_view *view, FILE *out,
                        lineprof_error *error) {
  return lp_write_view(profile, view, put_functions, out, error);
}
