/* The three engines. Only the choice among them asks which is which. */
#ifndef LINEPROF_LUA_ENGINES_ENGINES_H
#define LINEPROF_LUA_ENGINES_ENGINES_H

#include "recording/recording.h"

enum {
  LP_DISPATCH_MEASURES = LINEPROF_MEASURES_COUNTS | LINEPROF_MEASURES_SAMPLES |
                         LINEPROF_MEASURES_INSTRUCTIONS |
                         LINEPROF_MEASURES_COLLECTOR,
  LP_ALL_OF_MEMORY = LINEPROF_MEASURES_HEAP | LINEPROF_MEASURES_ALLOCATIONS |
                     LINEPROF_MEASURES_LIVE
};

extern const lp_engine lp_hook_engine;
extern const lp_engine lp_sample_engine;

/* NULL unless this code is linked with the wired Lua. */
extern const lp_engine *const lp_dispatch_engine;

/* Returns the one that the options ask for, or NULL. */
const lp_engine *lp_choose_engine(const lineprof_options *options,
                                  lineprof_error *error);

/* Tells the reports what each engine measures, for their advice. */
void lp_offer_engines(lineprof_recorder *recorder);

#endif
