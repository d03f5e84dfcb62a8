/* The few lines that a run prints on standard error when it ends. */
#ifndef LINEPROF_REPORT_SUMMARY_H
#define LINEPROF_REPORT_SUMMARY_H

#include "profile/profile.h"

/*
 * Writes the hottest lines in context, the file's name, and the command that
 * shows more. `path` is NULL when the profile could not be saved.
 */
bool lp_write_summary(const lineprof_profile *profile, const char *path,
                      FILE *out, lineprof_error *error);

#endif
