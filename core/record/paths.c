#include "record/paths.h"

/* Bounds the memory of paths through very long functions. */
enum { CELLS_PER_PATH = 24, LEAST_CELLS = 1 << 22 };

enum { LISTED_LINKS = 6 };

lp_edge_record *lp_find_edge(lineprof_recorder *recorder, lp_site_record *site,
                             lineprof_function *callee) {
  const void *key[2] = {site, callee};
  lp_edge_record *edge = NULL;
  HASH_FIND(hh, recorder->edges, key, sizeof key, edge);
  if (edge == NULL &&
      (edge = lp_recorder_allocate(recorder, 1, sizeof *edge))) {
    site->has_code = true;
    edge->key.site = site;
    edge->key.callee = callee;
    HASH_ADD(hh, recorder->edges, key, sizeof key, edge);
    return edge->hh.tbl != NULL ? edge : NULL;
  }
  return edge;
}

static lp_path *new_path(lineprof_recorder *recorder, lp_path *parent,
                         int parent_site, lineprof_function *function) {
  size_t size = sizeof(lp_path) + function->site_count * sizeof(lp_cell);
  lp_path *path = lp_recorder_allocate(recorder, 1, size);
  if (path != NULL) {
    path->function = function;
    path->parent = parent;
    path->parent_site = parent_site;
    path->older = recorder->newest_path;
    recorder->newest_path = path;
  }
  return path;
}

/* One path per function, so that self times stay exact past the limit. */
static lp_path *spill(lineprof_recorder *recorder,
                      lineprof_function *function) {
  recorder->losses |= LP_LOSS_PATHS;
  if (function->spilled == NULL) {
    lp_path *parent = recorder->rows[LP_ROW_PATHS]->spilled;
    function->spilled = new_path(recorder, parent, 0, function);
  }
  if (function->spilled != NULL) {
    function->spilled->spilled = true;
  }
  return function->spilled;
}

static lp_path *extend(lineprof_recorder *recorder, lp_path *path,
                       const lp_site_record *site, lineprof_function *callee) {
  int64_t max_cells = LEAST_CELLS + recorder->max_paths * CELLS_PER_PATH;
  if (recorder->path_count >= recorder->max_paths ||
      recorder->cell_count >= max_cells) {
    return spill(recorder, callee);
  }
  lp_path *longer = new_path(recorder, path, site->index, callee);
  if (longer != NULL) {
    longer->repeat = callee->depth > 0;
    recorder->path_count++;
    recorder->cell_count += (int64_t)callee->site_count;
  }
  return longer;
}

static lp_link *link_from(lineprof_recorder *recorder, lp_path *path,
                          lp_site_record *site, lineprof_function *callee);

/*
 * Recursion adds no function to a path, so it need not add length either: a
 * repeated function replaces the repeated one before it.
 */
static lp_path *follow(lineprof_recorder *recorder, lp_path *path,
                       const lp_site_record *site, lineprof_function *callee) {
  if (callee == path->function) {
    return path;
  }
  if (path->spilled) {
    return spill(recorder, callee);
  }
  if (callee->depth == 0 || !path->repeat) {
    return extend(recorder, path, site, callee);
  }
  lp_path *parent = path->parent;
  lp_link *link = link_from(
      recorder, parent, &parent->function->sites[path->parent_site], callee);
  return link != NULL ? link->path : NULL;
}

/* A link past the first few of its cell, as in a table of handlers. */
typedef struct lp_further_link {
  const void *key[2]; /* the cell and the callee */
  lp_link link;
  UT_hash_handle hh;
} lp_further_link;

static bool make_link(lineprof_recorder *recorder, lp_path *path,
                      lp_site_record *site, lp_link *link) {
  recorder->link_count++;
  link->edge = lp_find_edge(recorder, site, link->callee);
  link->path = link->edge ? follow(recorder, path, site, link->callee) : NULL;
  return link->path != NULL;
}

static lp_link *further_link(lineprof_recorder *recorder, lp_path *path,
                             lp_site_record *site, lineprof_function *callee) {
  lp_further_link wanted = {.key = {&path->cells[site->index], callee},
                            .link.callee = callee};
  lp_further_link *found = NULL;
  HASH_FIND(hh, recorder->further_links, wanted.key, sizeof wanted.key, found);
  if (found == NULL && make_link(recorder, path, site, &wanted.link) &&
      (found = lp_recorder_allocate(recorder, 1, sizeof *found))) {
    *found = wanted;
    HASH_ADD(hh, recorder->further_links, key, sizeof found->key, found);
  }
  return found != NULL ? &found->link : NULL;
}

static lp_link *link_from(lineprof_recorder *recorder, lp_path *path,
                          lp_site_record *site, lineprof_function *callee) {
  lp_link **end = &path->cells[site->index].links;
  int listed = 0;
  for (; *end != NULL; end = &(*end)->next, listed++) {
    if ((*end)->callee == callee) {
      return *end;
    }
  }
  if (listed == LISTED_LINKS) {
    return further_link(recorder, path, site, callee);
  }
  lp_link link = {.callee = callee};
  if (make_link(recorder, path, site, &link) &&
      (*end = lp_recorder_allocate(recorder, 1, sizeof link))) {
    **end = link;
  }
  return *end;
}

lp_link *lp_find_link(lineprof_recorder *recorder, lp_path *path,
                      lp_site_record *site, lineprof_function *callee) {
  uint64_t known = recorder->link_count;
  lp_link *link = link_from(recorder, path, site, callee);
  /* Growing the tables is overhead that no probe measures. */
  if (recorder->link_count != known && recorder->calibration != NULL &&
      !recorder->deferred) {
    recorder->since = lp_stopwatch_ticks(&recorder->stopwatch);
  }
  return link != NULL ? link : recorder->overflow_link;
}

bool lp_paths_start(lineprof_recorder *recorder) {
  lineprof_function *outside = recorder->rows[LINEPROF_ROW_OUTSIDE];
  lineprof_function *others = recorder->rows[LP_ROW_PATHS];
  recorder->root = new_path(recorder, NULL, 0, outside);
  if (recorder->root == NULL ||
      !(others->spilled = new_path(recorder, recorder->root, 0, others))) {
    return false;
  }
  recorder->overflow_link = link_from(recorder, recorder->root, outside->sites,
                                      recorder->rows[LINEPROF_ROW_OVERFLOW]);
  recorder->path_count = 0;
  return recorder->overflow_link != NULL;
}

void lp_paths_free(lineprof_recorder *recorder) {
  HASH_CLEAR(hh, recorder->further_links);
  HASH_CLEAR(hh, recorder->edges);
}
