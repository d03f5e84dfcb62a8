/* Makes a span of each call of the functions that the `span` option names. */
#ifndef LINEPROF_LUAJIT_ENGINES_SAMPLE_SPANS_H
#define LINEPROF_LUAJIT_ENGINES_SAMPLE_SPANS_H

#include "recording/recording.h"
#include "vm/trampolines.h"

/* It starts zeroed, and only the VM's thread uses it. */
typedef struct lp_spanner {
  lp_map open; /* a thread and a function -> the span of its outermost call */
  vm_trampoline *trampolines;
  size_t count;
  size_t capacity;
} lp_spanner;

/*
 * For a chunk that has been parsed and added, whose prototype is at index 1. It
 * can raise a memory error.
 */
void lp_spanner_add_chunk(lp_spanner *spanner, lp_recording *recording,
                          lua_State *state);

/* The trampolines stay, and then only pass calls on. */
void lp_spanner_stop(lp_spanner *spanner, lp_recording *recording);

#endif
