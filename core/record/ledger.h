/* Time per stack, as spans collect it. */
#ifndef LINEPROF_RECORD_LEDGER_H
#define LINEPROF_RECORD_LEDGER_H

#include "record/recorder.h"

/* A cell of the call tree. It has no padding, because it is a key. */
typedef struct lp_place {
  lp_path *path; /* NULL if no sample told where */
  int site;
  int suspended;
} lp_place;

/* A pointer to the first entry is the ledger, and NULL is an empty one. */
typedef struct lp_ledger {
  lp_place place;
  int64_t time_ns;
  UT_hash_handle hh;
} lp_ledger;

static inline lp_place lp_place_of(const lp_frame *frame, bool suspended) {
  return (lp_place){frame->path, frame->site->index, suspended};
}

/* Out of memory, the time is lost. */
void lp_ledger_add(lineprof_recorder *recorder, lp_ledger **ledger,
                   lp_place place, int64_t time_ns);
void lp_ledger_add_all(lineprof_recorder *recorder, lp_ledger **ledger,
                       const lp_ledger *other);
void lp_ledger_clear(lineprof_recorder *recorder, lp_ledger **ledger);

int64_t lp_ledger_total(const lp_ledger *ledger);
int64_t lp_ledger_suspended(const lp_ledger *ledger);

/* Makes the total of a ledger that is not empty exactly `total_ns`. */
void lp_ledger_scale(lp_ledger *ledger, int64_t total_ns);

/* For a snapshot: marks its cells as nodes, and later copies it by those. */
void lp_ledger_mark(const lp_ledger *ledger);
lp_span_part *lp_ledger_copy(const lp_ledger *ledger, lp_arena *arena,
                             size_t *count);

#endif
