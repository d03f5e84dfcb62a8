#include "engines/engines.h"

#include <string.h>

const lp_engine *lp_choose_engine(const lineprof_options *options,
                                  lineprof_error *error) {
  const char *name = lineprof_options_get(options, "engine");
  if (strcmp(name, "hook") == 0) {
    return &lp_hook_engine;
  }
  bool samples = strcmp(name, "sample") == 0 || strcmp(name, "auto") == 0;
  if (samples && lineprof_options_get(options, "live")) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "the sample engine does not measure live memory; choose "
                  "engine=hook, which turns the compiler off");
    return NULL;
  }
  if (samples) {
    return &lp_sample_engine;
  }
  lineprof_fail(
      error, LINEPROF_ERROR_USAGE,
      "LuaJIT has no %s engine; choose engine=sample, which keeps the "
      "compiler on, or engine=hook, which counts hits",
      name);
  return NULL;
}

static void offer(lineprof_recorder *recorder, const lp_engine *engine) {
  lineprof_offer_engine(recorder, engine->host.engine.name,
                        engine->host.engine.measures | engine->memory);
}

void lp_offer_engines(lineprof_recorder *recorder) {
  offer(recorder, &lp_sample_engine);
  offer(recorder, &lp_hook_engine);
}
