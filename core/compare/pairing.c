#include "compare/pairing.h"

#include "profile/totals.h"

#include <stdlib.h>
#include <string.h>

typedef struct candidate {
  lp_traits traits;
  int side;
  int item;
} candidate;

bool lp_pairing_make(lp_pairing *pairing, size_t old_count, size_t new_count,
                     lp_arena *arena) {
  int *partners = lp_arena_array(arena, old_count + new_count, sizeof(int));
  if (partners == NULL) {
    return false;
  }
  for (size_t index = 0; index < old_count + new_count; index++) {
    partners[index] = LP_NONE;
  }
  *pairing = (lp_pairing){{(int)old_count, (int)new_count},
                          {partners, partners + old_count}};
  return true;
}

static int compare_texts(lp_text left, lp_text right) {
  int order = lp_compare((int64_t)left.size, (int64_t)right.size);
  return order || left.size == 0 ? order
                                 : memcmp(left.bytes, right.bytes, left.size);
}

static int compare_traits(const lp_traits *left, const lp_traits *right) {
  int order = 0;
  for (int index = 0; order == 0 && index < 2; index++) {
    order = lp_compare(left->numbers[index], right->numbers[index]);
    order =
        order ? order : compare_texts(left->texts[index], right->texts[index]);
  }
  return order;
}

static int compare_candidates(const void *left_item, const void *right_item) {
  const candidate *left = left_item;
  const candidate *right = right_item;
  int order = compare_traits(&left->traits, &right->traits);
  order = order ? order : lp_compare(left->side, right->side);
  return order ? order : lp_compare(left->item, right->item);
}

/* Pairs the candidates that are like the first, and returns their number. */
static size_t pair_group(lp_pairing *pairing, const candidate *group,
                         size_t available, lp_ties ties) {
  size_t size = 0;
  size_t old_size = 0;
  while (size < available &&
         compare_traits(&group->traits, &group[size].traits) == 0) {
    old_size += group[size++].side == LP_OLD;
  }
  if (size == 2 || ties == LP_TIES_IN_ORDER) {
    for (size_t at = 0; at < old_size && old_size + at < size; at++) {
      lp_pair(pairing, group[at].item, group[old_size + at].item);
    }
  }
  return size;
}

bool lp_pair_alike(lp_pairing *pairing, lp_describer *describe,
                   const void *context, lp_ties ties) {
  size_t room =
      (size_t)pairing->counts[LP_OLD] + (size_t)pairing->counts[LP_NEW] + 1;
  candidate *candidates = calloc(room, sizeof *candidates);
  if (candidates == NULL) {
    return false;
  }
  size_t count = 0;
  for (int side = 0; side < LP_SIDES; side++) {
    for (int item = 0; item < pairing->counts[side]; item++) {
      candidate next = {.side = side, .item = item};
      if (lp_is_single(pairing, side, item) &&
          describe(context, side, item, &next.traits)) {
        candidates[count++] = next;
      }
    }
  }
  qsort(candidates, count, sizeof *candidates, compare_candidates);
  for (size_t at = 0; at < count;) {
    at += pair_group(pairing, &candidates[at], count - at, ties);
  }
  free(candidates);
  return true;
}
