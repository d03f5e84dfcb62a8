/* The two shapes that exports give to calls: by caller, and as a tree. */
#ifndef LINEPROF_REPORT_EXPORT_GRAPH_H
#define LINEPROF_REPORT_EXPORT_GRAPH_H

#include "report/report.h"

/* The edges of one caller, by line. */
typedef struct lp_edge_list {
  const lp_edge *edges;
  size_t count;
} lp_edge_list;

/*
 * Returns a list for each function, and the host's at index LP_NONE, or NULL
 * when out of memory.
 */
const lp_edge_list *lp_group_edges(lp_report *report);

/* A function on one path of functions, whichever lines made the calls. */
typedef struct lp_branch {
  int function;
  int parent;
  int first_child;
  int last_child;
  int next_sibling;
  int64_t self_ns;
} lp_branch;

/* Branch 0 is the host. Its function, like any missing link, is LP_NONE. */
typedef struct lp_function_tree {
  lp_branch *branches;
  int count;
} lp_function_tree;

/* Leaves room for `spare` more branches. Returns false when out of memory. */
bool lp_function_tree_make(lp_function_tree *tree, lp_report *report,
                           size_t spare);

/* Returns the new branch's index. */
int lp_add_branch(lp_function_tree *tree, int parent, int function);

/* A walk enters a branch, walks its children, and leaves it. It starts zeroed.
 */
typedef struct lp_walk {
  int branch;
  bool leaving;
} lp_walk;

/* Takes a step, and returns false at the end. It never stops at the host. */
bool lp_walk_on(const lp_function_tree *tree, lp_walk *walk);

#endif
