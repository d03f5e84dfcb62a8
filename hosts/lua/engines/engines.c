#include "engines/engines.h"

#include <string.h>

const lp_engine *lp_choose_engine(const lineprof_options *options,
                                  lineprof_error *error) {
  const char *name = lineprof_options_get(options, "engine");
  if (strcmp(name, "sample") == 0 && lineprof_options_get(options, "live")) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "the sample engine does not measure live memory; choose "
                  "engine=dispatch or engine=hook");
    return NULL;
  }
  if (strcmp(name, "sample") == 0) {
    return &lp_sample_engine;
  }
  if (strcmp(name, "remote") == 0) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "the remote engine works from outside the process; use "
                  "`lineprof attach PID` or `lineprof exec --engine remote`");
    return NULL;
  }
  bool automatic = strcmp(name, "auto") == 0;
  if (strcmp(name, "hook") == 0 || (automatic && !lp_dispatch_engine)) {
    return &lp_hook_engine;
  }
  if (lp_dispatch_engine == NULL) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "the dispatch engine needs a Lua with lineprof's wiring; run "
                  "the program with `lineprof run` or lineprof-lua, or choose "
                  "engine=hook or engine=sample");
  }
  return lp_dispatch_engine;
}

static void offer(lineprof_recorder *recorder, const lp_engine *engine) {
  lineprof_offer_engine(recorder, engine->host.engine.name,
                        engine->host.engine.measures | engine->memory);
}

/* Any script can be run on the wired Lua, so `dispatch` is always on offer. */
void lp_offer_engines(lineprof_recorder *recorder) {
  lineprof_offer_engine(recorder, "dispatch",
                        LP_DISPATCH_MEASURES | LP_ALL_OF_MEMORY);
  offer(recorder, &lp_hook_engine);
  offer(recorder, &lp_sample_engine);
}
