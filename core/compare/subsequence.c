/*
 * Myers' greedy search. reach[edits][deleted] is how many old symbols a path
 * can consume with that many edits, of which `deleted` drop an old symbol and
 * the rest insert a new one. At the limit on edits, the path that got furthest
 * is accepted and the search starts again from its end.
 */
#include "compare/subsequence.h"

enum { UNREACHABLE = -1 };

typedef struct problem {
  lp_sequence old;
  lp_sequence new;
  lp_search *search;
} problem;

typedef struct path {
  int edits;
  int deleted;
} path;

static int new_position(path at, int old_position) {
  return old_position - at.deleted + (at.edits - at.deleted);
}

static int reach_of(const problem *task, path at) {
  return task->search->reach[at.edits][at.deleted];
}

/* Returns the old position just after a path's last edit, and its origin. */
static int last_edit(const problem *task, path at, path *origin) {
  int best = at.edits == 0 ? 0 : UNREACHABLE;
  for (int deletes = 0; deletes <= 1; deletes++) {
    path from = {at.edits - 1, at.deleted - deletes};
    if (from.deleted < 0 || from.deleted > from.edits ||
        reach_of(task, from) == UNREACHABLE) {
      continue;
    }
    int position = reach_of(task, from) + deletes;
    if (position > best && position <= task->old.count &&
        new_position(at, position) <= task->new.count) {
      best = position;
      *origin = from;
    }
  }
  return best;
}

static int follow_matches(const problem *task, path at, int position) {
  while (position != UNREACHABLE && position < task->old.count &&
         new_position(at, position) < task->new.count &&
         task->old.symbols[position].value ==
             task->new.symbols[new_position(at, position)].value) {
    position++;
  }
  return position;
}

static path find_furthest(const problem *task) {
  path best = {0, 0};
  path origin;
  int best_progress = 0;
  for (path at = {0, 0}; at.edits <= LP_EXACT_EDITS; at.edits++) {
    for (at.deleted = 0; at.deleted <= at.edits; at.deleted++) {
      int reach = follow_matches(task, at, last_edit(task, at, &origin));
      task->search->reach[at.edits][at.deleted] = reach;
      int progress = reach + new_position(at, reach);
      if (reach != UNREACHABLE && progress > best_progress) {
        best = at;
        best_progress = progress;
      }
    }
    if (best_progress == task->old.count + task->new.count) {
      break;
    }
  }
  return best;
}

static void pair_along(const problem *task, path at, lp_pairing *pairing) {
  while (at.edits >= 0) {
    path origin = {-1, 0};
    for (int position = last_edit(task, at, &origin);
         position < reach_of(task, at); position++) {
      lp_pair(pairing, task->old.symbols[position].item,
              task->new.symbols[new_position(at, position)].item);
    }
    at = origin;
  }
}

static void consume(lp_sequence *sequence, int count) {
  sequence->symbols += count;
  sequence->count -= count;
}

void lp_pair_subsequence(lp_pairing *pairing, lp_sequence old_sequence,
                         lp_sequence new_sequence, lp_search *search) {
  problem task = {old_sequence, new_sequence, search};
  while (task.old.count > 0 && task.new.count > 0) {
    path end = find_furthest(&task);
    int reach = reach_of(&task, end);
    pair_along(&task, end, pairing);
    consume(&task.old, reach);
    consume(&task.new, new_position(end, reach));
  }
}
