/*
 * An allocator's data belongs to the host, which may read it back. So each
 * recording gets a function of its own, from a fixed set, and the function
 * knows its slot. A host may keep that function for ever, so a slot is never
 * freed, and always leads to the same original.
 */
#ifndef LINEPROF_LUA_HEAP_SLOTS_H
#define LINEPROF_LUA_HEAP_SLOTS_H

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

#endif
