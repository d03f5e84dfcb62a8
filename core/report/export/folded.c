/* Folded stacks, for flamegraph.pl: "root;child;leaf SELF_NS". */
#include "report/export/export.h"
#include "report/export/graph.h"
#include "report/export/labels.h"

static void put_stack(lp_sink *sink, const char *const *stack, int depth,
                      int64_t self_ns) {
  for (int level = 0; level < depth; level++) {
    lp_put(sink, stack[level]);
    lp_put_char(sink, level + 1 < depth ? ';' : ' ');
  }
  lp_put_integer(sink, self_ns);
  lp_end_line(sink);
}

void lp_put_folded(lp_report *report, const void *context) {
  (void)context;
  const char **labels = lp_label_functions(report, LP_LABEL_FULL, ";");
  const char **stack =
      lp_report_array(report, report->profile->node_count, sizeof *stack);
  lp_function_tree tree;
  if (!labels || !stack || !lp_function_tree_make(&tree, report, 0)) {
    return;
  }
  int depth = 0;
  for (lp_walk walk = {0}; lp_walk_on(&tree, &walk);) {
    const lp_branch *branch = &tree.branches[walk.branch];
    if (walk.leaving) {
      depth--;
      continue;
    }
    stack[depth++] = labels[branch->function];
    if (branch->self_ns > 0) {
      put_stack(&report->sink, stack, depth, branch->self_ns);
    }
  }
}
