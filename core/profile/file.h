/* A profile's file, for callers that have a stream or bytes and no path. */
#ifndef LINEPROF_PROFILE_FILE_H
#define LINEPROF_PROFILE_FILE_H

#include "profile/profile.h"

/* The reader refuses a larger file, and one whose parsing needs more memory. */
enum { LP_MAX_FILE_MIB = 256, LP_MAX_PARSE_MIB = 1024 };

bool lp_profile_write(const lineprof_profile *profile, FILE *out,
                      lineprof_error *error);

/*
 * Reads and checks a profile; `name` is for messages. This needs Jansson, so
 * it is in the library and not among the runtime's objects.
 */
lineprof_profile *lp_profile_parse(const char *bytes, size_t size,
                                   const char *name, lineprof_error *error);

/* The same for the rest of a stream, which stays open. */
lineprof_profile *lp_profile_read(FILE *in, const char *name,
                                  lineprof_error *error);

#endif
