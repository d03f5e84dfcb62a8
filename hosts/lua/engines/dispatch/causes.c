/*
 * Each byte has the same chance of being drawn, whatever came before it. So no
 * pattern in a program's allocations can hide one of them.
 */
#include "engines/dispatch/causes.h"

#include <math.h>

enum { FIRST_GAP = 1024 };

static void count_down(lp_byte_sampler *sampler) {
  sampler->random = sampler->random * UINT64_C(6364136223846793005) + 1;
  double chance = (double)((sampler->random >> 32) + 1) * 0x1p-32;
  sampler->wiring->countdown = (int64_t)(-log(chance) * sampler->gap);
}

void lp_byte_sampler_start(lp_byte_sampler *sampler, lineprof_wiring *wiring) {
  sampler->wiring = wiring;
  sampler->gap = FIRST_GAP;
  sampler->random = (uintptr_t)sampler;
  sampler->white = vm_collector_of(wiring->recording->global).white;
  count_down(sampler);
}

void lp_byte_sampler_look(lp_byte_sampler *sampler) {
  vm_collector now = vm_collector_of(sampler->wiring->recording->global);
  if (now.white != sampler->white && !vm_is_sweeping(now)) {
    sampler->white = now.white;
    sampler->cycle_bytes = 0;
  }
}

/* The stack may be in no state to be read, so that is left to the poll. */
void lp_byte_sampler_take(lp_byte_sampler *sampler, size_t bytes) {
  lineprof_wiring *wiring = sampler->wiring;
  double chance = -expm1(-(double)bytes / sampler->gap);
  int64_t weight = (int64_t)((double)bytes / chance);
  if (sampler->count < LP_MOST_WAITING) {
    sampler->waiting[sampler->count++] =
        (lineprof_allocation_sample){.position = wiring->position};
  }
  lp_byte_sampler_look(sampler);
  lineprof_allocation_sample *last = &sampler->waiting[sampler->count - 1];
  last->bytes += weight;
  last->cycle_bytes = sampler->cycle_bytes += weight;
  last->heap_bytes = vm_heap_bytes(wiring->recording->global);
  count_down(sampler);
  lineprof_set_due(wiring, true);
}

void lp_byte_sampler_hand_over(lp_byte_sampler *sampler) {
  if (sampler->count == 0) {
    return;
  }
  for (size_t index = 0; index < sampler->count; index++) {
    sampler->gap = (double)lineprof_session_allocated(
        sampler->wiring->recording->session, &sampler->waiting[index]);
  }
  sampler->count = 0;
  count_down(sampler);
}
