/* What reports call each source. No two sources get the same name. */
#ifndef LINEPROF_REPORT_NAMES_H
#define LINEPROF_REPORT_NAMES_H

#include "profile/profile.h"

typedef struct lp_source_name {
  const char *path;  /* relative if it is under the current directory */
  const char *brief; /* for tables: enough of its end to tell it apart */
} lp_source_name;

/*
 * Returns a name for each source, from `arena`, or NULL when out of memory.
 * Long labels are cut, and sources that would look alike end in "#1", "#2".
 */
lp_source_name *lp_name_sources(const lineprof_profile *profile,
                                lp_arena *arena);

/* Returns the part of `path` under the current directory, or else all of it. */
const char *lp_relative_path(const char *path);

#endif
