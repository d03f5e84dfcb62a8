#include "cli/old_profiles.h"

#include <string.h>

static const lp_offer lua_engines[] = {
    {"dispatch", LINEPROF_MEASURES_COUNTS | LINEPROF_MEASURES_SAMPLES |
                     LINEPROF_MEASURES_INSTRUCTIONS |
                     LINEPROF_MEASURES_COLLECTOR |
                     LINEPROF_MEASURES_ALLOCATIONS | LINEPROF_MEASURES_HEAP |
                     LINEPROF_MEASURES_LIVE},
    {"hook", LINEPROF_MEASURES_COUNTS | LINEPROF_MEASURES_RECURSION |
                 LINEPROF_MEASURES_ALLOCATIONS | LINEPROF_MEASURES_HEAP |
                 LINEPROF_MEASURES_LIVE},
    {"sample", LINEPROF_MEASURES_SAMPLES | LINEPROF_MEASURES_HEAP}};

void lp_complete_old_profile(lineprof_profile *profile) {
  static const char lua[] = "Lua 5.4";
  if (profile->offer_count == 0 &&
      strncmp(profile->runtime, lua, sizeof lua - 1) == 0) {
    profile->offers = lua_engines;
    profile->offer_count = sizeof lua_engines / sizeof *lua_engines;
  }
}
