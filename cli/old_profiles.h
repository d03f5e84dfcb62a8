/* What the command knows of profiles that were saved by earlier releases. */
#ifndef LINEPROF_CLI_OLD_PROFILES_H
#define LINEPROF_CLI_OLD_PROFILES_H

#include "profile/profile.h"

/* Release 1.0 did not list Lua's engines, which reports need for advice. */
void lp_complete_old_profile(lineprof_profile *profile);

#endif
