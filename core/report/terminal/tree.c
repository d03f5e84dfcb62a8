/* The call tree, then where its paths end, then collection and memory. */
#include "report/terminal/branches.h"
#include "report/terminal/choice.h"
#include "report/terminal/grid.h"
#include "report/terminal/heap.h"
#include "report/terminal/views.h"

#include <stdlib.h>

/* Deeper rows are numbered instead, or a long chain would fill a square. */
enum { DEEPEST_INDENT = 40 };

static bool is_worth_a_row(const lp_report *report, int64_t time_ns) {
  return report->view.all ||
         lp_share(report, time_ns) >= report->view.threshold;
}

/* ---- The tree ---------------------------------------------------------- */

/* A branch or, if `others` is set, that many short siblings from it on. */
typedef struct tree_row {
  const lp_branch *branch;
  size_t others;
  int64_t total_ns;
  int depth;
  uint64_t guides; /* bit N: a later row has depth N and the same parent */
} tree_row;

typedef struct row_list {
  tree_row *rows;
  size_t count;
} row_list;

static uint64_t guide_at(int depth) {
  return depth <= DEEPEST_INDENT ? UINT64_C(1) << depth : 0;
}

/* Pushes them last first, so that they come off the stack in order. */
static void push_children(const lp_report *report, const tree_row *parent,
                          row_list *stack) {
  const lp_branch *children = parent->branch->children;
  size_t count = parent->branch->child_count;
  tree_row row = {.depth = parent->depth + 1, .guides = parent->guides};
  while (count > 0 && !is_worth_a_row(report, children[count - 1].total_ns)) {
    row.branch = &children[--count];
    row.total_ns += row.branch->total_ns;
    row.others++;
  }
  /* With no sibling shown, the parent's total and self say as much. */
  bool sums_up =
      count > 0 ? is_worth_a_row(report, row.total_ns) : row.depth == 0;
  if (row.others > 0 && sums_up) {
    stack->rows[stack->count++] = row;
    row.guides |= guide_at(row.depth);
  }
  row.others = 0;
  while (count > 0) {
    row.branch = &children[--count];
    row.total_ns = row.branch->total_ns;
    stack->rows[stack->count++] = row;
    row.guides |= guide_at(row.depth);
  }
}

static row_list list_rows(lp_report *report, lp_tree tree) {
  row_list list = {lp_report_array(report, tree.count, sizeof(tree_row)), 0};
  row_list stack = {lp_report_array(report, tree.count, sizeof(tree_row)), 0};
  if (list.rows == NULL || stack.rows == NULL) {
    return list;
  }
  tree_row host = {.branch = tree.branches, .depth = -1};
  push_children(report, &host, &stack);
  while (stack.count > 0) {
    tree_row *row = &list.rows[list.count++];
    *row = stack.rows[--stack.count];
    if (row->others == 0) {
      push_children(report, row, &stack);
    }
  }
  return list;
}

static void make_tree_row(const lp_report *report, const void *rows,
                          size_t index, lp_grid_row *row) {
  const tree_row *shown = (const tree_row *)rows + index;
  lp_set_time(report, &row->groups[0], LP_COLUMN_TOTAL, shown->total_ns);
  if (shown->others > 0) {
    row->style = LP_STYLE_FAINT;
    return;
  }
  lp_set_time(report, &row->groups[1], LP_COLUMN_SELF, shown->branch->self_ns);
  row->style = lp_heat_style(report, shown->branch->self_ns);
}

static void put_guides(lp_report *report, const tree_row *row) {
  if (row->depth == 0) {
    return;
  }
  lp_begin_style(report, LP_STYLE_FAINT);
  for (int depth = 1; depth < row->depth && depth < DEEPEST_INDENT; depth++) {
    lp_put(&report->sink, row->guides & guide_at(depth) ? "| " : "  ");
  }
  if (row->depth > DEEPEST_INDENT) {
    lp_put_format(&report->sink, "[depth %d] ", row->depth);
  } else {
    lp_put(&report->sink, row->guides & guide_at(row->depth) ? "|-" : "`-");
    lp_put_padding(&report->sink, 1);
  }
  lp_end_style(report, LP_STYLE_FAINT);
}

static void put_tree_label(lp_report *report, const void *rows, size_t index) {
  const tree_row *row = (const tree_row *)rows + index;
  const lp_branch_key *key = &row->branch->key;
  put_guides(report, row);
  if (row->others > 0) {
    lp_put_format(&report->sink, "%s below the threshold",
                  lp_format_count((int64_t)row->others).text);
    return;
  }
  if (key->line > 0) {
    lp_put_calling_line(report, key->line);
  }
  lp_put(&report->sink, key->indirect ? "... " : "");
  lp_put_function(report, key->function, false);
  lp_put(&report->sink, key->repeat ? ", recursive" : "");
}

static void put_tree_legend(lp_report *report, row_list list) {
  lp_sink *sink = &report->sink;
  lp_put_heading(report, "Call tree");
  lp_put(sink,
         "A row starts with the line of its parent that made the call.\n");
  if (!report->view.all && report->view.threshold > 0) {
    lp_put_format(sink,
                  "Calls under %g%% of the time are left out; see --threshold "
                  "and --all.\n",
                  report->view.threshold * 100);
  }
  for (size_t index = 0; index < list.count; index++) {
    if (list.rows[index].others == 0 && list.rows[index].branch->key.indirect) {
      lp_put(sink, "\"...\" stands for any frames that recursion or a filter "
                   "has folded away.\n");
      return;
    }
  }
}

static void put_branches(lp_report *report, lp_tree tree) {
  row_list list = list_rows(report, tree);
  lp_grid grid = {.label_caption = "function",
                  .make_row = make_tree_row,
                  .put_label = put_tree_label};
  lp_add_column(report, &grid.groups[0], LP_COLUMN_TOTAL, "total ");
  lp_add_column(report, &grid.groups[0], LP_COLUMN_PERCENT, "total %");
  lp_add_column(report, &grid.groups[1], LP_COLUMN_SELF, "self ");
  put_tree_legend(report, list);
  lp_put_grid(report, &grid, list.rows, list.count);
}

/* ---- The leaves -------------------------------------------------------- */

typedef struct leaf {
  int function;
  int64_t self_ns;
} leaf;

static int compare_leaves(const void *left_leaf, const void *right_leaf) {
  const leaf *left = left_leaf;
  const leaf *right = right_leaf;
  int order = lp_compare(right->self_ns, left->self_ns);
  return order ? order : lp_compare(left->function, right->function);
}

static void make_leaf_row(const lp_report *report, const void *rows,
                          size_t index, lp_grid_row *row) {
  int64_t self_ns = ((const leaf *)rows)[index].self_ns;
  row->style = lp_heat_style(report, self_ns);
  lp_set_time(report, &row->groups[0], LP_COLUMN_SELF, self_ns);
}

static void put_leaf_label(lp_report *report, const void *rows, size_t index) {
  int function = ((const leaf *)rows)[index].function;
  lp_put_function(report, function, false);
  if (report->profile->functions[function].kind == LP_FUNCTION_NATIVE) {
    lp_put(&report->sink, " (native)");
  }
}

static void put_leaves(lp_report *report, lp_tree tree) {
  size_t limit = report->profile->function_count;
  leaf *leaves = lp_report_array(report, limit, sizeof *leaves);
  if (leaves == NULL) {
    return;
  }
  for (size_t index = 1; index < tree.count; index++) {
    int function = tree.branches[index].key.function;
    leaves[function].function = function;
    leaves[function].self_ns += tree.branches[index].self_ns;
  }
  qsort(leaves, limit, sizeof *leaves, compare_leaves);
  size_t count = 0;
  size_t shown = 0;
  for (; count < limit && leaves[count].self_ns > 0; count++) {
    shown += count == 0 || is_worth_a_row(report, leaves[count].self_ns);
  }
  lp_grid grid = {.label_caption = "function",
                  .make_row = make_leaf_row,
                  .put_label = put_leaf_label};
  lp_add_column(report, &grid.groups[0], LP_COLUMN_SELF, "self ");
  lp_add_column(report, &grid.groups[0], LP_COLUMN_PERCENT, "self %");
  lp_put_heading(report, "Leaves (what was running, over all of these paths)");
  lp_put_grid(report, &grid, leaves, shown);
  lp_put_left_out(report, count - shown, "function", "--threshold PERCENT");
}

/* ---- The whole view ---------------------------------------------------- */

static const bool *mark_roots(lp_report *report, lp_ranking functions) {
  if (report->view.function == NULL) {
    return NULL;
  }
  bool *roots =
      lp_report_array(report, report->profile->function_count, sizeof *roots);
  for (size_t rank = 0; roots != NULL && rank < functions.count; rank++) {
    roots[functions.items[rank].index] = true;
  }
  return roots;
}

static void put_tree(lp_report *report, lp_ranking functions) {
  lp_tree tree = lp_grow_tree(report, mark_roots(report, functions));
  if (report->out_of_memory) {
    return;
  }
  if (tree.count > 1) {
    put_branches(report, tree);
    put_leaves(report, tree);
  } else {
    lp_put_heading(report, "There is no call with any time to show.");
  }
  lp_put_heap(report);
}

bool lp_write_tree(const lineprof_profile *profile, const lineprof_view *view,
                   FILE *out, lineprof_error *error) {
  return lp_write_view(profile, view, put_tree, out, error);
}
