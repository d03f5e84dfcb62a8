/* Which item of the old profile is which of the new. */
#ifndef LINEPROF_COMPARE_PAIRING_H
#define LINEPROF_COMPARE_PAIRING_H

#include "base/text.h"
#include "profile/profile.h"

/* Whatever both profiles have is kept in an array of two. */
enum { LP_OLD, LP_NEW, LP_SIDES };

typedef struct lp_pairing {
  int counts[LP_SIDES];
  int *partners[LP_SIDES]; /* an index on the other side, or LP_NONE */
} lp_pairing;

/* Starts with nothing paired. Returns false when out of memory. */
bool lp_pairing_make(lp_pairing *pairing, size_t old_count, size_t new_count,
                     lp_arena *arena);

static inline void lp_pair(lp_pairing *pairing, int old_item, int new_item) {
  pairing->partners[LP_OLD][old_item] = new_item;
  pairing->partners[LP_NEW][new_item] = old_item;
}

/* Whether an item exists and has no partner yet. */
static inline bool lp_is_single(const lp_pairing *pairing, int side, int item) {
  return item >= 0 && item < pairing->counts[side] &&
         pairing->partners[side][item] == LP_NONE;
}

typedef struct lp_traits {
  int numbers[2];
  lp_text texts[2];
} lp_traits;

/* Fills in zeroed traits, and returns whether the item takes part. */
typedef bool lp_describer(const void *context, int side, int item,
                          lp_traits *traits);

/* What to do when several items on one side have the same traits. */
typedef enum lp_ties { LP_SKIP_TIES, LP_TIES_IN_ORDER } lp_ties;

/* Pairs single items with equal traits. Returns false when out of memory. */
bool lp_pair_alike(lp_pairing *pairing, lp_describer *describe,
                   const void *context, lp_ties ties);

#endif
