/* What to tell a user whose profile lacks a figure. Only hosts name engines. */
#ifndef LINEPROF_REPORT_ADVICE_H
#define LINEPROF_REPORT_ADVICE_H

#include "profile/profile.h"

/* Plain ASCII, so that it is safe on a terminal. */
typedef struct lp_advice {
  char text[200];
} lp_advice;

/* As in "record with --engine a or b", for one LINEPROF_MEASURES_* figure. */
lp_advice lp_how_to_measure(const lineprof_profile *profile, unsigned measure);

/* An engine on offer that times without samples, or NULL. */
const char *lp_unsampled_engine(const lineprof_profile *profile);

#endif
