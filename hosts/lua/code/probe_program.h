/* The Lua code on which a hook's cost is measured. */
#ifndef LINEPROF_LUA_CODE_PROBE_PROGRAM_H
#define LINEPROF_LUA_CODE_PROBE_PROGRAM_H

/*
 * Returns a list of the probes in the order of lineprof_probe, and then the two
 * functions that they call.
 */
extern const char lp_probe_program[];

enum { LP_PROBE_FUNCTIONS = 8 };

#endif
