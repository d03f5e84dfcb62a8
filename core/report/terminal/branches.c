#include "report/terminal/branches.h"

#include <stdlib.h>

/* A node of the profile. One more of these stands for the host. */
typedef struct frame {
  lp_branch_key key;
  int64_t total_ns;
  int64_t self_ns;
  struct frame *owner; /* the nearest shown frame above, or the host */
  struct frame *first_child;
  struct frame *next_sibling;
  bool shown;
} frame;

static void sum_frames(const lineprof_profile *profile, frame *frames) {
  for (size_t index = profile->node_count; index-- > 0;) {
    const lp_node *node = &profile->nodes[index];
    frames[index].self_ns = node->self_ns;
    frames[index].total_ns += node->self_ns;
    if (node->parent != LP_NONE) {
      frames[node->parent].total_ns += frames[index].total_ns;
    }
  }
}

static void find_owner(const lineprof_profile *profile, frame *frames,
                       size_t index) {
  const lp_node *node = &profile->nodes[index];
  frame *host = &frames[profile->node_count];
  frame *parent = node->parent == LP_NONE ? host : &frames[node->parent];
  frame *child = &frames[index];
  child->owner = parent->shown ? parent : parent->owner;
  child->key.function = node->function;
  if (child->owner != host) {
    child->key.line =
        parent->shown ? profile->nodes[node->parent].line : parent->key.line;
    child->key.repeat = node->repeat;
    child->key.indirect = node->repeat || !parent->shown;
  }
}

static void link_frames(const lp_report *report, const bool *roots,
                        frame *frames) {
  const lineprof_profile *profile = report->profile;
  frame *host = &frames[profile->node_count];
  host->shown = true;
  for (size_t index = 0; index < profile->node_count; index++) {
    frame *child = &frames[index];
    find_owner(profile, frames, index);
    int function = child->key.function;
    child->shown =
        child->total_ns > 0 &&
        lp_shows_source(report, profile->functions[function].source) &&
        (roots == NULL || roots[function] || child->owner != host);
    if (child->shown) {
      child->next_sibling = child->owner->first_child;
      child->owner->first_child = child;
    }
  }
}

static int compare_keys(const lp_branch_key *left, const lp_branch_key *right) {
  int order = lp_compare(left->line, right->line);
  order = order ? order : lp_compare(left->function, right->function);
  order = order ? order : lp_compare(left->repeat, right->repeat);
  return order ? order : lp_compare(left->indirect, right->indirect);
}

static int compare_frames(const void *left, const void *right) {
  return compare_keys(&(*(const frame *const *)left)->key,
                      &(*(const frame *const *)right)->key);
}

static int compare_branches(const void *left_branch, const void *right_branch) {
  const lp_branch *left = left_branch;
  const lp_branch *right = right_branch;
  int order = lp_compare(right->total_ns, left->total_ns);
  return order ? order : compare_keys(&left->key, &right->key);
}

/* Frames in breadth-first order, in which those of one branch are together. */
typedef struct queue {
  const frame **frames;
  size_t count;
} queue;

static void enqueue_children(queue *order, const lp_branch *parent) {
  size_t first = order->count;
  for (size_t index = 0; index < parent->node_count; index++) {
    const frame *child = order->frames[parent->first_node + index]->first_child;
    for (; child != NULL; child = child->next_sibling) {
      order->frames[order->count++] = child;
    }
  }
  qsort(order->frames + first, order->count - first, sizeof(const frame *),
        compare_frames);
}

static void add_children(lp_tree *tree, queue *order, lp_branch *parent) {
  size_t first = order->count;
  enqueue_children(order, parent);
  parent->children = &tree->branches[tree->count];
  lp_branch *branch = NULL;
  for (size_t index = first; index < order->count; index++) {
    const frame *child = order->frames[index];
    if (branch == NULL || compare_keys(&branch->key, &child->key) != 0) {
      branch = &parent->children[parent->child_count++];
      *branch = (lp_branch){.key = child->key, .first_node = index};
    }
    branch->node_count++;
    branch->total_ns += child->total_ns;
    branch->self_ns += child->self_ns;
  }
  tree->count += parent->child_count;
  qsort(parent->children, parent->child_count, sizeof *parent->children,
        compare_branches);
}

lp_tree lp_grow_tree(lp_report *report, const bool *roots) {
  size_t limit = report->profile->node_count + 1;
  frame *frames = lp_report_array(report, limit, sizeof *frames);
  queue order = {lp_report_array(report, limit, sizeof(const frame *)), 0};
  lp_tree tree = {lp_report_array(report, limit, sizeof *tree.branches), 0};
  if (frames == NULL || order.frames == NULL || tree.branches == NULL) {
    return tree;
  }
  sum_frames(report->profile, frames);
  link_frames(report, roots, frames);
  order.frames[order.count++] = &frames[limit - 1];
  tree.branches[tree.count++] =
      (lp_branch){.key.function = LP_NONE, .node_count = 1};
  for (size_t index = 0; index < tree.count; index++) {
    add_children(&tree, &order, &tree.branches[index]);
  }
  return tree;
}
