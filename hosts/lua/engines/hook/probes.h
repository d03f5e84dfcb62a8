/* The Lua code with which the recorder measures what the hook costs. */
#ifndef LINEPROF_LUA_ENGINES_HOOK_PROBES_H
#define LINEPROF_LUA_ENGINES_HOOK_PROBES_H

#include "engines/hook/tracer.h"

/* Returns NULL when out of memory. */
struct lp_probes *lp_probes_start(lp_recording *recording);
void lp_probes_free(struct lp_probes *probes);

#endif
