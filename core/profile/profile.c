#include "profile/profile.h"

lineprof_profile *lp_profile_new(const lineprof_allocator *allocator) {
  lp_arena arena = lp_arena_make(allocator);
  lineprof_profile *profile = lp_arena_array(&arena, 1, sizeof *profile);
  if (profile != NULL) {
    profile->arena = arena;
  }
  return profile;
}

void lineprof_profile_free(lineprof_profile *profile) {
  if (profile != NULL) {
    lp_arena_free(&profile->arena);
  }
}
