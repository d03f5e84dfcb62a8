#include "report/advice.h"

#include <string.h>

enum { LONGEST_NAME = 20, MOST_NAMES = 6 };

/* A profile's strings can hold anything, and this is for users to type. */
static bool is_typable(const char *name) {
  size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-"
                               "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return length > 0 && length <= LONGEST_NAME && name[length] == '\0';
}

static void append(lp_advice *advice, const char *text) {
  size_t used = strlen(advice->text);
  snprintf(advice->text + used, sizeof advice->text - used, "%s", text);
}

/* Returns whether there were any. */
static bool append_engines(lp_advice *advice, const lineprof_profile *profile,
                           unsigned measure) {
  int count = 0;
  for (size_t index = 0; index < profile->offer_count && count < MOST_NAMES;
       index++) {
    const lp_offer *offer = &profile->offers[index];
    if ((offer->measures & measure) && is_typable(offer->name)) {
      append(advice, count++ == 0 ? "--engine " : " or ");
      append(advice, offer->name);
    }
  }
  return count > 0;
}

lp_advice lp_how_to_measure(const lineprof_profile *profile, unsigned measure) {
  if (measure == LINEPROF_MEASURES_INSTRUCTIONS &&
      strstr(profile->runtime, LP_RUNTIME_SEPARATOR) != NULL) {
    return (lp_advice){
        "it adds up different runtimes, so report each by itself"};
  }
  lp_advice advice = {"record with "};
  append(&advice, measure == LINEPROF_MEASURES_ALLOCATIONS ? "--memory and "
                  : measure == LINEPROF_MEASURES_LIVE      ? "--live and "
                                                           : "");
  if (append_engines(&advice, profile, measure)) {
    return advice;
  }
  if (profile->offer_count > 0) {
    return (lp_advice){"no engine of this runtime measures that"};
  }
  append(&advice, "an engine that measures that, if this runtime has one");
  return advice;
}

const char *lp_unsampled_engine(const lineprof_profile *profile) {
  for (size_t index = 0; index < profile->offer_count; index++) {
    const lp_offer *offer = &profile->offers[index];
    if (!(offer->measures & LINEPROF_MEASURES_SAMPLES) &&
        is_typable(offer->name)) {
      return offer->name;
    }
  }
  return NULL;
}
