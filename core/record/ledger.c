#include "record/ledger.h"

#include "base/bounds.h"

static lp_ledger *add_entry(lineprof_recorder *recorder, lp_ledger **ledger,
                            lp_place place) {
  lp_ledger *entry = lineprof_resize(recorder, NULL, sizeof *entry);
  if (entry == NULL) {
    return NULL;
  }
  *entry = (lp_ledger){.place = place};
  HASH_ADD(hh, *ledger, place, sizeof place, entry);
  return entry->hh.tbl != NULL ? entry : lineprof_resize(recorder, entry, 0);
}

void lp_ledger_add(lineprof_recorder *recorder, lp_ledger **ledger,
                   lp_place place, int64_t time_ns) {
  lp_ledger *entry = NULL;
  if (time_ns <= 0) {
    return;
  }
  HASH_FIND(hh, *ledger, &place, sizeof place, entry);
  if (entry != NULL || (entry = add_entry(recorder, ledger, place)) != NULL) {
    entry->time_ns += time_ns;
  }
}

void lp_ledger_add_all(lineprof_recorder *recorder, lp_ledger **ledger,
                       const lp_ledger *other) {
  for (; other != NULL; other = other->hh.next) {
    lp_ledger_add(recorder, ledger, other->place, other->time_ns);
  }
}

void lp_ledger_clear(lineprof_recorder *recorder, lp_ledger **ledger) {
  lp_ledger *entry = *ledger;
  HASH_CLEAR(hh, *ledger);
  while (entry != NULL) {
    lp_ledger *next = entry->hh.next;
    lineprof_resize(recorder, entry, 0);
    entry = next;
  }
}

int64_t lp_ledger_total(const lp_ledger *ledger) {
  int64_t total_ns = 0;
  for (; ledger != NULL; ledger = ledger->hh.next) {
    total_ns += ledger->time_ns;
  }
  return total_ns;
}

int64_t lp_ledger_suspended(const lp_ledger *ledger) {
  int64_t total_ns = 0;
  for (; ledger != NULL; ledger = ledger->hh.next) {
    total_ns += ledger->place.suspended ? ledger->time_ns : 0;
  }
  return total_ns;
}

/* Each entry takes its share of what is left, so rounding loses nothing. */
void lp_ledger_scale(lp_ledger *ledger, int64_t total_ns) {
  int64_t before_ns = lp_ledger_total(ledger);
  for (; ledger != NULL; ledger = ledger->hh.next) {
    double share = (double)ledger->time_ns / (double)before_ns;
    before_ns -= ledger->time_ns;
    ledger->time_ns =
        before_ns == 0
            ? total_ns
            : lp_smaller((int64_t)(share * (double)total_ns + 0.5), total_ns);
    total_ns -= ledger->time_ns;
  }
}

void lp_ledger_mark(const lp_ledger *ledger) {
  for (; ledger != NULL; ledger = ledger->hh.next) {
    if (ledger->place.path != NULL) {
      ledger->place.path->nodes[ledger->place.site] = true;
      ledger->place.path->function->sites[ledger->place.site].has_code = true;
    }
  }
}

lp_span_part *lp_ledger_copy(const lp_ledger *ledger, lp_arena *arena,
                             size_t *count) {
  lp_span_part *parts =
      lp_arena_array(arena, HASH_COUNT(ledger), sizeof *parts);
  for (*count = 0; parts != NULL && ledger != NULL; ledger = ledger->hh.next) {
    lp_place place = ledger->place;
    parts[(*count)++] =
        (lp_span_part){place.path ? place.path->nodes[place.site] : LP_NONE,
                       place.suspended, ledger->time_ns};
  }
  return parts;
}
