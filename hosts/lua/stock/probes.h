/* The Lua code with which the recorder measures what the hook costs. */
#ifndef LINEPROF_LUA_STOCK_PROBES_H
#define LINEPROF_LUA_STOCK_PROBES_H

#include "stock/tracer.h"

typedef struct lp_probes {
  lua_State *thread; /* in the scratch state */
  lp_tracer tracer;
  lp_track track;
  vm_frame *frames[4];
  lp_map functions;
} lp_probes;

bool lp_probes_start(lp_probes *probes, lp_recording *recording,
                     lineprof_error *error);
void lp_probes_free(lp_probes *probes);

#endif
