/*
 * Follows the compiler's attempts, and records where each was abandoned. The
 * VM's thread only queues them, so that it never waits for the timer thread.
 */
#ifndef LINEPROF_LUAJIT_ENGINES_SAMPLE_ABORTS_H
#define LINEPROF_LUAJIT_ENGINES_SAMPLE_ABORTS_H

#include "code/codes.h"
#include "engines/sample/reasons.h"
#include "vm/shapes.h"

#include <stdatomic.h>

enum { LP_QUEUED_ABORTS = 128, LP_LONG_TRACES = 32 };

typedef struct lp_queued_abort {
  vm_call start;
  vm_range range; /* of that function, which is left to the interpreter */
  vm_call end;
  char reason[LP_REASON_SIZE];
} lp_queued_abort;

/* Only the counts and `start` need to start as zeroes. */
typedef struct lp_aborts {
  atomic_uint added;
  atomic_uint booked;
  vm_call start;  /* of the attempt under way, which keeps it alive */
  bool is_branch; /* that attempt goes on from another trace */
  atomic_uint long_count;
  vm_call long_starts[LP_LONG_TRACES]; /* a ring: these get no marks */
  lp_queued_abort queue[LP_QUEUED_ABORTS];
} lp_aborts;

/* Each takes the arguments of its event. The second needs room in the queue. */
void lp_note_start(lp_aborts *aborts, lua_State *state);
void lp_note_abort(lp_aborts *aborts, lua_State *state);

/* Whether an earlier attempt from here had more marks than a trace has exits.
 */
bool lp_is_too_long_for_marks(const lp_aborts *aborts);

static inline bool lp_aborts_are_full(const lp_aborts *aborts) {
  return aborts->added - aborts->booked == LP_QUEUED_ABORTS;
}

/* The session is held. */
void lp_book_aborts(lp_aborts *aborts, lp_codes *codes);

#endif
