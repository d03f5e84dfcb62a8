#include "profile/profile.h"

lineprof_profile *lp_profile_new(const lineprof_allocator *allocator) {
  lp_arena arena = lp_arena_make(allocator);
  lineprof_profile *profile = lp_arena_array(&arena, 1, sizeof *profile);
  if (profile != NULL) {
    profile->arena = arena;
  }
  return profile;
}

bool lp_profile_set_offers(lineprof_profile *profile, const lp_offer *offers,
                           size_t count) {
  lp_offer *copies = lp_arena_array(&profile->arena, count, sizeof *copies);
  bool copied = copies != NULL;
  for (size_t index = 0; copied && index < count; index++) {
    copies[index] =
        (lp_offer){lp_arena_string(&profile->arena, offers[index].name),
                   offers[index].measures};
    copied = copies[index].name != NULL;
  }
  profile->offers = copies;
  profile->offer_count = copied ? count : 0;
  return copied;
}

void lineprof_profile_free(lineprof_profile *profile) {
  if (profile != NULL) {
    lp_arena_free(&profile->arena);
  }
}
