/* One function's instruction counters, and the line hits that follow from them.
 */
#ifndef LINEPROF_LUA_DISPATCH_TALLY_H
#define LINEPROF_LUA_DISPATCH_TALLY_H

#include "code/chunks.h"
#include "dispatch/lineprof_wiring.h"

/* Every load of the same code shares one. */
typedef struct lp_tally {
  const lp_code *code;
  uint32_t *instructions; /* a copy, which outlives the Protos */

  /* Instruction n's are at n + 1. The first stands for "not begun". */
  _Alignas(16) lineprof_counter counters[];
} lp_tally;

/* Also describes the instructions to the recorder. NULL when out of memory. */
lp_tally *lp_tally_new(lineprof_recorder *recorder, const lp_code *code,
                       const vm_proto *proto);

/* Adds the function's hits, and sets how often each instruction ran. */
void lp_tally_report(const lp_tally *tally, lineprof_recorder *recorder);

/* The instruction that `position` stands for, or -1 if it is not in here. */
static inline int lp_tally_find(const lp_tally *tally, const void *position) {
  size_t index = ((uintptr_t)position - (uintptr_t)tally->counters) /
                 sizeof(lineprof_counter);
  if (index > (size_t)tally->code->size) {
    return -1;
  }
  return index > 0 ? (int)index - 1 : 0;
}

#endif
