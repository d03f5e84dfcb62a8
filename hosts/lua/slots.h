/*
 * Lua gives a hook no context, and an allocator's context belongs to the host,
 * which may read it back. So each recording gets a function of its own, from a
 * fixed set, and the function knows its slot.
 */
#ifndef LINEPROF_LUA_SLOTS_H
#define LINEPROF_LUA_SLOTS_H

#include <stdatomic.h>
#include <stdbool.h>

enum { LP_SLOT_COUNT = 512 };

/* Applies X to the octal numbers 0000 to 0777. */
/* clang-format off */
#define LP_EIGHT_SLOTS(X, n) \
  X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define LP_SIXTY_FOUR_SLOTS(X, n) \
  LP_EIGHT_SLOTS(X, n##0) LP_EIGHT_SLOTS(X, n##1) LP_EIGHT_SLOTS(X, n##2) \
  LP_EIGHT_SLOTS(X, n##3) LP_EIGHT_SLOTS(X, n##4) LP_EIGHT_SLOTS(X, n##5) \
  LP_EIGHT_SLOTS(X, n##6) LP_EIGHT_SLOTS(X, n##7)
#define LP_EACH_SLOT(X) \
  LP_SIXTY_FOUR_SLOTS(X, 00) LP_SIXTY_FOUR_SLOTS(X, 01) \
  LP_SIXTY_FOUR_SLOTS(X, 02) LP_SIXTY_FOUR_SLOTS(X, 03) \
  LP_SIXTY_FOUR_SLOTS(X, 04) LP_SIXTY_FOUR_SLOTS(X, 05) \
  LP_SIXTY_FOUR_SLOTS(X, 06) LP_SIXTY_FOUR_SLOTS(X, 07)
/* clang-format on */

/* Returns a slot that was free, or -1. */
static inline int lp_claim_slot(atomic_bool taken[LP_SLOT_COUNT]) {
  for (int slot = 0; slot < LP_SLOT_COUNT; slot++) {
    if (!atomic_exchange(&taken[slot], true)) {
      return slot;
    }
  }
  return -1;
}

#define LP_NO_SLOT_MESSAGE                                                     \
  "too many Lua states are being recorded at once; stop some, or use the "     \
  "dispatch engine without the memory option"

#endif
