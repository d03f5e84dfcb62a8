/* The reader's two steps after parsing: copying, then checking. */
#ifndef LINEPROF_PROFILE_DECODE_H
#define LINEPROF_PROFILE_DECODE_H

#include "profile/profile.h"

struct json_t;

/*
 * Fills an empty profile from a file's JSON, and checks each value's type and
 * range. The message of a LINEPROF_ERROR_FORMAT is a bare phrase.
 */
bool lp_profile_decode(lineprof_profile *profile, const struct json_t *root,
                       lineprof_error *error);

/*
 * Checks how a decoded profile's values relate: indexes, order and sums. Views
 * rely on all of it. The message is a bare phrase here too.
 */
bool lp_profile_validate(const lineprof_profile *profile,
                         lineprof_error *error);

/* The part of that for spans. Returns NULL if there is no flaw. */
const char *lp_flaw_in_spans(const lineprof_profile *profile);

#endif
