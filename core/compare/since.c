#include "compare/since.h"

#include "compare/merge.h"
#include "profile/decode.h"
#include "profile/subtract.h"

typedef struct operand {
  const char *name;
  lineprof_profile *profile;
} operand;

static bool check_snapshot(operand given, lineprof_error *error) {
  return given.profile->recording != NULL ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "--since needs two snapshots of one recording, and "
                       "'%.300s' is %s; copy the file of a run with --every "
                       "twice, or use 'lineprof diff'",
                       given.name,
                       given.profile->is_interval
                           ? "an interval already"
                           : "a sum, or from release 1.0");
}

static bool check_pair(operand earlier, operand later, lineprof_error *error) {
  if (!check_snapshot(earlier, error) || !check_snapshot(later, error)) {
    return false;
  }
  const char *flaw =
      !lp_share_recording(earlier.profile, later.profile)
          ? "are from different recordings; compare them with 'lineprof diff'"
      : earlier.profile->snapshot == later.profile->snapshot
          ? "are the same snapshot; wait for the next one to be saved"
      : earlier.profile->snapshot > later.profile->snapshot
          ? "are the wrong way round; give --since the earlier one"
          : NULL;
  return flaw == NULL ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE, "'%.300s' and '%.300s' %s",
                       earlier.name, later.name, flaw);
}

/* Only files that were edited can share a recording and not fit. */
static bool check_result(operand earlier, operand later,
                         lineprof_error *error) {
  lineprof_error cause;
  if (lp_profile_validate(later.profile, &cause)) {
    return true;
  }
  return cause.status == LINEPROF_ERROR_MEMORY
             ? lp_out_of_memory(error)
             : lineprof_fail(error, LINEPROF_ERROR_FORMAT,
                             "'%.300s' does not continue '%.300s' (%.200s); "
                             "one of them is damaged",
                             later.name, earlier.name, cause.message);
}

lineprof_profile *lp_load_since(const char *since, char *const *paths,
                                size_t count, lineprof_error *error) {
  if (since == NULL) {
    return lp_load_sum(paths, count, error);
  }
  if (count != 1) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "--since needs one later snapshot, and was given %zu; save "
                  "each interval with 'lineprof merge --since', and add those",
                  count);
    return NULL;
  }
  operand earlier = {since, lp_load_operand(since, error)};
  operand later = {*paths,
                   earlier.profile ? lp_load_operand(*paths, error) : NULL};
  if (later.profile != NULL &&
      !(check_pair(earlier, later, error) &&
        lp_profile_subtract(later.profile, earlier.profile, error) &&
        check_result(earlier, later, error))) {
    lineprof_profile_free(later.profile);
    later.profile = NULL;
  }
  lineprof_profile_free(earlier.profile);
  return later.profile;
}
