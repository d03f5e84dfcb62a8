/*
 * Each byte has the same chance of being drawn, whatever came before it. So no
 * pattern in a program's allocations can hide one of them.
 */
#include "engines/dispatch/causes.h"

#include <math.h>

enum { FIRST_GAP = 1024 };

static void count_down(lp_dispatch *own) {
  lp_sampled_allocations *sampled = &own->sampled;
  sampled->random = sampled->random * UINT64_C(6364136223846793005) + 1;
  double chance = (double)((sampled->random >> 32) + 1) * 0x1p-32;
  own->wiring->countdown = (int64_t)(-log(chance) * sampled->gap);
}

void lp_start_sampling_bytes(lp_dispatch *own) {
  own->sampled.gap = FIRST_GAP;
  own->sampled.random = (uintptr_t)own;
  count_down(own);
}

/* The stack may be in no state to be read, so that is left to the poll. */
void lineprof_wired_allocated(lineprof_wiring *wiring, size_t bytes) {
  lp_dispatch *own = wiring->recording->own;
  lp_sampled_allocations *sampled = &own->sampled;
  double chance = -expm1(-(double)bytes / sampled->gap);
  if (sampled->count < LP_MOST_WAITING) {
    sampled->waiting[sampled->count].position = wiring->position;
    sampled->waiting[sampled->count++].bytes = 0;
  }
  sampled->waiting[sampled->count - 1].bytes +=
      (int64_t)((double)bytes / chance);
  count_down(own);
  lineprof_set_due(wiring, true);
}

void lp_hand_over_sampled_bytes(lp_recording *recording) {
  lp_dispatch *own = recording->own;
  lp_sampled_allocations *sampled = &own->sampled;
  if (sampled->count == 0) {
    return;
  }
  for (size_t index = 0; index < sampled->count; index++) {
    sampled->gap = (double)lineprof_session_allocated(
        recording->session, sampled->waiting[index].position,
        sampled->waiting[index].bytes, vm_heap_bytes(recording->global));
  }
  sampled->count = 0;
  count_down(own);
}
