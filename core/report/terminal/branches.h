/*
 * The call tree as people read it. The profile has a node for each line of a
 * function on a path; a branch is all of them together.
 */
#ifndef LINEPROF_REPORT_TERMINAL_BRANCHES_H
#define LINEPROF_REPORT_TERMINAL_BRANCHES_H

#include "report/report.h"

typedef struct lp_branch_key {
  int function;
  int line;      /* of the parent, that led here; 0 if it has none */
  bool repeat;   /* the function was on the stack already */
  bool indirect; /* frames may be missing between that line and here */
} lp_branch_key;

typedef struct lp_branch {
  lp_branch_key key;
  int64_t total_ns;
  int64_t self_ns;
  struct lp_branch *children; /* the longest first */
  size_t child_count;
  size_t first_node, node_count; /* private */
} lp_branch;

/* The first branch stands for the host, and has no function. */
typedef struct lp_tree {
  lp_branch *branches;
  size_t count; /* 0 when out of memory */
} lp_tree;

/*
 * Leaves out the functions that the filters hide, but not what they called. If
 * `roots` is not NULL, each path starts at the first function that it marks.
 */
lp_tree lp_grow_tree(lp_report *report, const bool *roots);

#endif
