/* Where a session's results go, and the writing of them at its end. */
#ifndef LINEPROF_SESSION_DESTINATION_H
#define LINEPROF_SESSION_DESTINATION_H

#include "base/arena.h"
#include "os/descriptors.h"

#include <stdatomic.h>

/* Paths are absolute, so that a chdir moves nothing. Each may be NULL. */
typedef struct lp_destination {
  lineprof_options *options; /* whose arena holds the strings */
  bool wanted;               /* there is anything to write at all */
  const char *plain_path;
  const char *plain_listing;
  const char *path; /* with the suffix for this process and state */
  const char *listing;
  bool further; /* it has a suffix, so it is one of several */
  bool in_child;
  lp_descriptor path_descriptor; /* where the paths are such as /dev/fd/3 */
  lp_descriptor listing_descriptor;
  bool had_profile; /* `path` led to a file that was not empty */
  atomic_bool
      was_paused; /* so an empty profile need not mean that nothing ran */
} lp_destination;

bool lp_destination_start(lp_destination *destination,
                          lineprof_options *options, const char *script,
                          lineprof_error *error);

/* Adds the suffixes. The process's lock is held. */
bool lp_destination_choose(lp_destination *destination,
                           bool (*is_taken)(const lp_destination *),
                           lineprof_error *error);
bool lp_destination_clashes(const lp_destination *one,
                            const lp_destination *other);
void lp_destination_forked(void);

bool lp_destination_check(const lp_destination *destination,
                          lineprof_error *error);

/* Saves the profile alone. `path` is set. */
bool lp_destination_save(const lp_destination *destination,
                         const lineprof_profile *profile,
                         lineprof_error *error);

/* Whether it is a device or a descriptor, which states and processes share. */
bool lp_is_shared_output(const char *path);

/*
 * Writes the outputs and the summary. With no profile, `cause` says why. It
 * returns false if it has had to warn that the profile was not saved.
 */
bool lp_destination_finish(const lp_destination *destination,
                           const lineprof_profile *profile,
                           const lineprof_error *cause);

#endif
