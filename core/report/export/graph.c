#include "report/export/graph.h"

#include <stdlib.h>

static int compare_edges(const void *left_edge, const void *right_edge) {
  const lp_edge *left = left_edge;
  const lp_edge *right = right_edge;
  int order = lp_compare(left->caller, right->caller);
  order = order ? order : lp_compare(left->line, right->line);
  return order ? order : lp_compare(left->callee, right->callee);
}

const lp_edge_list *lp_group_edges(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  lp_edge *edges = lp_report_array(report, profile->edge_count, sizeof *edges);
  lp_edge_list *lists =
      lp_report_array(report, profile->function_count + 1, sizeof *lists);
  if (edges == NULL || lists == NULL) {
    return NULL;
  }
  for (size_t index = 0; index < profile->edge_count; index++) {
    edges[index] = profile->edges[index];
  }
  qsort(edges, profile->edge_count, sizeof *edges, compare_edges);
  for (size_t index = 0; index < profile->edge_count; index++) {
    lp_edge_list *list = &lists[edges[index].caller + 1];
    if (list->count++ == 0) {
      list->edges = &edges[index];
    }
  }
  return lists + 1;
}

/* ---- The tree ---------------------------------------------------------- */

/* Every list here ends in 0, so nodes are numbered from 1. */
typedef struct merger {
  const lp_node *nodes;
  lp_function_tree *tree;
  int *first_child; /* by node; node 0 is the parent of the roots */
  int *next;    /* by node: its sibling, then the next in its branch's list */
  int *waiting; /* by branch: the nodes that are to become its children */
  int *latest;  /* by function: its newest branch */
} merger;

int lp_add_branch(lp_function_tree *tree, int parent, int function) {
  int index = tree->count++;
  tree->branches[index] =
      (lp_branch){function, parent, LP_NONE, LP_NONE, LP_NONE, 0};
  if (parent != LP_NONE) {
    lp_branch *above = &tree->branches[parent];
    *(above->last_child == LP_NONE
          ? &above->first_child
          : &tree->branches[above->last_child].next_sibling) = index;
    above->last_child = index;
  }
  return index;
}

static void hand_down_children(merger *work, int node, int branch) {
  for (int child = work->first_child[node]; child != 0;) {
    int sibling = work->next[child];
    work->next[child] = work->waiting[branch];
    work->waiting[branch] = child;
    child = sibling;
  }
}

/* A branch's children are all made at once, so `latest` finds a namesake. */
static void make_children(merger *work, int parent) {
  lp_branch *branches = work->tree->branches;
  for (int node = work->waiting[parent]; node != 0; node = work->next[node]) {
    const lp_node *value = &work->nodes[node - 1];
    int *branch = &work->latest[value->function];
    if (branches[*branch].parent != parent) {
      *branch = lp_add_branch(work->tree, parent, value->function);
    }
    branches[*branch].self_ns += value->self_ns;
    hand_down_children(work, node, *branch);
  }
}

bool lp_function_tree_make(lp_function_tree *tree, lp_report *report,
                           size_t spare) {
  const lineprof_profile *profile = report->profile;
  size_t count = profile->node_count + 1;
  *tree = (lp_function_tree){
      lp_report_array(report, count + spare, sizeof *tree->branches), 0};
  merger work = {
      .nodes = profile->nodes,
      .tree = tree,
      .first_child = lp_report_array(report, count, sizeof(int)),
      .next = lp_report_array(report, count, sizeof(int)),
      .waiting = lp_report_array(report, count, sizeof(int)),
      .latest = lp_report_array(report, profile->function_count, sizeof(int))};
  if (report->out_of_memory) {
    return false;
  }
  for (int node = 1; (size_t)node < count; node++) {
    int *first = &work.first_child[profile->nodes[node - 1].parent + 1];
    work.next[node] = *first;
    *first = node;
  }
  hand_down_children(&work, 0, lp_add_branch(tree, LP_NONE, LP_NONE));
  for (int branch = 0; branch < tree->count; branch++) {
    make_children(&work, branch);
  }
  return true;
}

bool lp_walk_on(const lp_function_tree *tree, lp_walk *walk) {
  const lp_branch *branch = &tree->branches[walk->branch];
  int next = walk->leaving ? branch->next_sibling : branch->first_child;
  if (next != LP_NONE) {
    *walk = (lp_walk){next, false};
  } else {
    *walk = (lp_walk){walk->leaving ? branch->parent : walk->branch, true};
  }
  return walk->branch != 0;
}
