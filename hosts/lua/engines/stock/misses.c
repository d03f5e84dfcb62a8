#include "engines/stock/misses.h"

enum { MANY = 8, WORDS_COMPARED = 64 };

/* Running code keeps changing its variables, even where it saves no counter. */
static uint64_t fingerprint(const vm_frame_view *frame) {
  uint64_t words[WORDS_COMPARED] = {0};
  uint64_t mixed = (uintptr_t)frame->saved_counter;
  lineprof_copy_memory(words, frame->slot, sizeof words);
  for (size_t index = 0; index < WORDS_COMPARED; index++) {
    mixed = mixed * UINT64_C(0x9e3779b97f4a7c15) + words[index];
  }
  return mixed;
}

/* A thread that is only kept from a processor looks the same each time. */
void lp_misses_add(lp_misses *misses, const vm_frame_view *top) {
  if (top->proto == NULL) {
    return;
  }
  uint64_t seen = fingerprint(top);
  if (atomic_exchange(&misses->last_seen, seen) != seen &&
      ++misses->in_a_row >= MANY) {
    misses->were_many = true;
  }
}
