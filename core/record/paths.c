#include "record/paths.h"

/* Bounds the memory of paths through very long functions. */
enum { CELLS_PER_PATH = 64, LEAST_CELLS = 1 << 22 };

lp_call *lp_find_call(lineprof_recorder *recorder, lp_place *place,
                      lineprof_function *callee) {
  const void *key[2] = {place, callee};
  lp_call *call = NULL;
  HASH_FIND(hh, recorder->calls, key, sizeof key, call);
  if (call == NULL &&
      (call = lp_recorder_allocate(recorder, 1, sizeof *call))) {
    place->has_code = true;
    call->key.place = place;
    call->key.callee = callee;
    HASH_ADD(hh, recorder->calls, key, sizeof key, call);
    return call->hh.tbl != NULL ? call : NULL;
  }
  return call;
}

static lp_path *new_path(lineprof_recorder *recorder, lp_path *parent,
                         int parent_place, lineprof_function *function) {
  size_t size = sizeof(lp_path) + function->place_count * sizeof(lp_cell);
  lp_path *path = lp_recorder_allocate(recorder, 1, size);
  if (path != NULL) {
    path->function = function;
    path->parent = parent;
    path->parent_place = parent_place;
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
                       const lp_place *place, lineprof_function *callee) {
  int64_t max_cells = LEAST_CELLS + recorder->max_paths * CELLS_PER_PATH;
  if (recorder->path_count >= recorder->max_paths ||
      recorder->cell_count >= max_cells) {
    return spill(recorder, callee);
  }
  lp_path *longer = new_path(recorder, path, place->index, callee);
  if (longer != NULL) {
    longer->repeat = callee->depth > 0;
    recorder->path_count++;
    recorder->cell_count += (int64_t)callee->place_count;
  }
  return longer;
}

static lp_link *link_from(lineprof_recorder *recorder, lp_path *path,
                          lp_place *place, lineprof_function *callee);

/*
 * Recursion adds no function to a path, so it need not add length either: a
 * repeated function takes the place of the repeated one before it.
 */
static lp_path *follow(lineprof_recorder *recorder, lp_path *path,
                       const lp_place *place, lineprof_function *callee) {
  if (callee == path->function) {
    return path;
  }
  if (path->spilled) {
    return spill(recorder, callee);
  }
  if (callee->depth == 0 || !path->repeat) {
    return extend(recorder, path, place, callee);
  }
  lp_path *parent = path->parent;
  lp_link *link = link_from(
      recorder, parent, &parent->function->places[path->parent_place], callee);
  return link != NULL ? link->path : NULL;
}

static lp_link *link_from(lineprof_recorder *recorder, lp_path *path,
                          lp_place *place, lineprof_function *callee) {
  lp_cell *cell = &path->cells[place->index];
  const void *key[2] = {cell, callee};
  lp_link *link = NULL;
  HASH_FIND(hh, recorder->links, key, sizeof key, link);
  if (link != NULL) {
    return link;
  }
  lp_call *call = lp_find_call(recorder, place, callee);
  lp_path *target = call ? follow(recorder, path, place, callee) : NULL;
  if (!target || !(link = lp_recorder_allocate(recorder, 1, sizeof *link))) {
    return NULL;
  }
  *link = (lp_link){.key = {cell, callee}, .call = call, .path = target};
  HASH_ADD(hh, recorder->links, key, sizeof key, link);
  return link->hh.tbl != NULL ? link : NULL;
}

lp_link *lp_find_link(lineprof_recorder *recorder, lp_path *path,
                      lp_place *place, lineprof_function *callee) {
  lp_link *link = link_from(recorder, path, place, callee);
  if (link == NULL) {
    return recorder->overflow_link;
  }
  return path->cells[place->index].latest = link;
}

bool lp_paths_start(lineprof_recorder *recorder) {
  lineprof_function *outside = recorder->rows[LINEPROF_ROW_OUTSIDE];
  lineprof_function *others = recorder->rows[LP_ROW_PATHS];
  recorder->root = new_path(recorder, NULL, 0, outside);
  if (recorder->root == NULL ||
      !(others->spilled = new_path(recorder, recorder->root, 0, others))) {
    return false;
  }
  recorder->overflow_link = link_from(recorder, recorder->root, outside->places,
                                      recorder->rows[LINEPROF_ROW_OVERFLOW]);
  recorder->path_count = 0;
  return recorder->overflow_link != NULL;
}

void lp_paths_free(lineprof_recorder *recorder) {
  HASH_CLEAR(hh, recorder->links);
  HASH_CLEAR(hh, recorder->calls);
}
