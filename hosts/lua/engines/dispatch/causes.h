/* Samples allocations by their bytes, as the causes of the collector's work. */
#ifndef LINEPROF_LUA_ENGINES_DISPATCH_CAUSES_H
#define LINEPROF_LUA_ENGINES_DISPATCH_CAUSES_H

#include "recording/recording.h"
#include "vm/wiring.h"

/* Straight code seldom allocates more samples than this between two polls. */
enum { LP_MOST_WAITING = 16 };

typedef struct lp_byte_sampler {
  lineprof_wiring *wiring;
  double gap; /* the mean number of bytes between two samples */
  uint64_t random;
  unsigned char white; /* the collector's, when its last cycle ended */
  int64_t cycle_bytes; /* that have been sampled since */
  size_t count;        /* of the samples that wait for a poll */
  lineprof_allocation_sample waiting[LP_MOST_WAITING];
} lp_byte_sampler;

void lp_byte_sampler_start(lp_byte_sampler *sampler, lineprof_wiring *wiring);

/* Notices the end of a collection. */
void lp_byte_sampler_look(lp_byte_sampler *sampler);

/* The wiring's countdown has run out, on an allocation of this size. */
void lp_byte_sampler_take(lp_byte_sampler *sampler, size_t bytes);

/* In a poll, while the stack is still that of the samples. */
void lp_byte_sampler_hand_over(lp_byte_sampler *sampler);

#endif
