/* For a host that counts in its dispatch loop, and has its time sampled. */
#ifndef LINEPROF_FAST_H
#define LINEPROF_FAST_H

#include <lineprof/host.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Counts and samples in bulk, for fast hosts ------------------------ */

typedef struct lineprof_frame {
  lineprof_function *function;
  int line;
  int instruction; /* counts from 1; 0 when unknown */
} lineprof_frame;

LINEPROF_API void lineprof_add_hits(lineprof_recorder *recorder,
                                    lineprof_function *function, int line,
                                    int64_t hits);

/*
 * Adds calls from a line of `caller`, which is NULL for the host itself.
 * `tail_calls` of them replaced a function that this line had called.
 */
LINEPROF_API void lineprof_add_calls(lineprof_recorder *recorder,
                                     lineprof_function *caller, int line,
                                     lineprof_function *callee, int64_t calls,
                                     int64_t tail_calls);

/*
 * Adds `time_ns`, seen in `samples` samples, to a stack that is listed from
 * its outermost frame. An empty stack means LINEPROF_ROW_OUTSIDE.
 */
LINEPROF_API void lineprof_add_stack(lineprof_recorder *recorder,
                                     const lineprof_frame *frames, size_t depth,
                                     int64_t time_ns, int64_t samples);

LINEPROF_API void lineprof_add_allocations(lineprof_recorder *recorder,
                                           lineprof_function *function,
                                           int line, int64_t bytes,
                                           int64_t count);

/*
 * Zeroes all hits, calls and allocations, so that a host whose counters only
 * grow can hand their totals over again.
 */
LINEPROF_API void lineprof_clear_counts(lineprof_recorder *recorder);

typedef struct lineprof_instruction {
  const char *opcode;   /* its name, which must outlive the recorder */
  const char *operands; /* as a disassembler prints them; may be NULL */
  int line;
} lineprof_instruction;

/* Appends one instruction to a function's code. */
LINEPROF_API void lineprof_add_instruction(lineprof_recorder *recorder,
                                           lineprof_function *function,
                                           const lineprof_instruction *info);

/* Sets how often an instruction has run. `instruction` counts from 1. */
LINEPROF_API void lineprof_set_executions(lineprof_function *function,
                                          int instruction, int64_t count);

/* Figures for the whole run that only the host knows. */
typedef enum lineprof_figure {
  LINEPROF_FIGURE_COLLECTIONS, /* garbage collection cycles */
  LINEPROF_FIGURE_PEAK_BYTES,  /* the largest size of the heap */
  LINEPROF_FIGURE_GROWTH_BYTES /* its size now, less its size at the start */
} lineprof_figure;

LINEPROF_API void lineprof_set_figure(lineprof_recorder *recorder,
                                      lineprof_figure figure, int64_t value);

#ifdef __cplusplus
}
#endif

#endif
