/* The probes of a host that has none: the events, with no VM between them. */
#ifndef LINEPROF_RECORD_BARE_PROBES_H
#define LINEPROF_RECORD_BARE_PROBES_H

#include <lineprof/host.h>

lineprof_probe_runner lp_run_bare_probe;

#endif
