/* Merging: call edges and the call tree. */
#include "compare/merger.h"

#include "compare/losses.h"

/* Where a node went that did not fit in the tree. */
enum { SPILLED = LP_NONE - 1 };

static bool add_edge(lp_merger *merger, const lp_addend *addend,
                     const lp_edge *edge) {
  int caller =
      edge->caller == LP_NONE ? LP_NONE : addend->functions[edge->caller];
  int callee = addend->functions[edge->callee];
  lp_key key = {{caller, edge->line, callee}};
  int number = lp_catalog_add(&merger->edges, lp_key_bytes(&key));
  if (number == LP_NONE) {
    return false;
  }
  lp_edge *sum = lp_catalog_row(&merger->edges, number);
  sum->caller = caller;
  sum->line = edge->line;
  sum->callee = callee;
  lp_merger_sum(merger, &sum->calls, edge->calls);
  lp_merger_sum(merger, &sum->tail_calls, edge->tail_calls);
  lp_merger_sum(merger, &sum->recursive_calls, edge->recursive_calls);
  lp_merger_sum(merger, &sum->line_ns, edge->line_ns);
  lp_merger_sum(merger, &sum->entry_ns, edge->entry_ns);
  lp_merger_sum(merger, &sum->native_ns, edge->native_ns);
  return true;
}

static lp_key key_of(lp_node node) {
  return (lp_key){{node.parent, node.function, node.line, node.repeat}};
}

/* Returns the node's number, or LP_NONE when out of memory. */
static int add_node(lp_merger *merger, lp_node node) {
  lp_key key = key_of(node);
  int number = lp_catalog_add(&merger->nodes, lp_key_bytes(&key));
  if (number != LP_NONE) {
    lp_node *sum = lp_catalog_row(&merger->nodes, number);
    lp_merger_sum(merger, &node.self_ns, sum->self_ns);
    *sum = node;
  }
  return number;
}

static bool fits(const lp_merger *merger, lp_node node) {
  lp_key key = key_of(node);
  return node.parent != SPILLED &&
         (merger->nodes.count < merger->max_nodes ||
          lp_catalog_find(&merger->nodes, lp_key_bytes(&key)) != LP_NONE);
}

/* Makes the root that spilled nodes hang under, and says that there is one. */
static int add_spill_root(lp_merger *merger) {
  int function = lp_merger_pseudo_function(merger, LP_OTHER_PATHS);
  merger->sum->incomplete = true;
  if (function == LP_NONE ||
      lp_merger_string(merger, &merger->notes,
                       "The runs had too many call paths to add up. Lines and "
                       "functions are exact, but the tree has the rest "
                       "under " LP_OTHER_PATHS ".") == LP_NONE) {
    return LP_NONE;
  }
  return add_node(merger, (lp_node){.parent = LP_NONE, .function = function});
}

/* This adds at most one node for each line, so memory follows the code. */
static bool spill(lp_merger *merger, lp_node node, int *root) {
  if (node.self_ns == 0) {
    return true;
  }
  if (*root == LP_NONE && (*root = add_spill_root(merger)) == LP_NONE) {
    return false;
  }
  node.parent = *root;
  node.repeat = false;
  return add_node(merger, node) != LP_NONE;
}

static bool add_nodes(lp_merger *merger, lp_addend *addend) {
  size_t count = addend->profile->node_count;
  int *numbers = lp_arena_array(&addend->scratch, count, sizeof *numbers);
  int spill_root = LP_NONE;
  bool added = (addend->nodes = numbers) != NULL;
  if (merger->max_nodes < count) {
    merger->max_nodes = count;
  }
  for (size_t index = 0; added && index < count; index++) {
    lp_node node = addend->profile->nodes[index];
    node.parent = node.parent == LP_NONE ? LP_NONE : numbers[node.parent];
    node.function = addend->functions[node.function];
    if (fits(merger, node)) {
      numbers[index] = add_node(merger, node);
      added = numbers[index] != LP_NONE;
    } else {
      numbers[index] = SPILLED;
      added = spill(merger, node, &spill_root);
    }
  }
  return added;
}

bool lp_merge_calls(lp_merger *merger, lp_addend *addend) {
  for (size_t index = 0; index < addend->profile->edge_count; index++) {
    if (!add_edge(merger, addend, &addend->profile->edges[index])) {
      return false;
    }
  }
  return add_nodes(merger, addend);
}
