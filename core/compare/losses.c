#include "compare/losses.h"

#include <string.h>

/* The note of every loss names the overflow row that took what was lost. */
const char *lp_why_counts_are_missing(const lineprof_profile *profile) {
  bool explained = !profile->incomplete;
  for (size_t index = 0; profile->incomplete && index < profile->note_count;
       index++) {
    const char *note = profile->notes[index];
    if (strstr(note, LP_OTHER_PATHS) != NULL) {
      explained = true;
    } else if (strstr(note, "overflow") != NULL) {
      return note;
    }
  }
  return explained ? NULL : "Some of its figures were lost.";
}
