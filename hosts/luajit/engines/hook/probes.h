/* Lets the recorder measure what events cost, in the scratch state. */
#ifndef LINEPROF_LUAJIT_ENGINES_HOOK_PROBES_H
#define LINEPROF_LUAJIT_ENGINES_HOOK_PROBES_H

#include "engines/hook/tracer.h"

typedef struct lp_probes {
  lua_State *thread;
  lua_Hook hook;
  lp_tracer *tracer;
  lp_chunks chunks;
  lp_natives natives;
  lp_codes codes;
} lp_probes;

/*
 * `hook` must pass the events of the scratch state to `tracer`, which is
 * zeroed. Without memory, the recorder goes without probes.
 */
void lp_probes_start(lp_probes *probes, lineprof_recorder *recorder,
                     lua_State *scratch, lua_Hook hook, lp_tracer *tracer);

/* The recorder must not have been freed, and has no more events. */
void lp_probes_free(lp_probes *probes);

#endif
