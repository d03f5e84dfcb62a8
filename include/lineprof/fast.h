/*
 * For a host that counts in its dispatch loop, and has its time sampled. It
 * supplies the shape of its code and its stack. The recorder keeps the
 * counters, and works out hits, calls and times from them.
 *
 * Instructions are numbered from 1. Under a session, lock it for every function
 * here but lineprof_copy_memory; a callback has it locked already.
 */
#ifndef LINEPROF_FAST_H
#define LINEPROF_FAST_H

#include <lineprof/host.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Counters ---------------------------------------------------------- */

typedef struct lineprof_instruction {
  const char *opcode;   /* its name, which must outlive the recorder */
  const char *operands; /* as a disassembler prints them; may be NULL */
  int line;
} lineprof_instruction;

/* Appends one instruction to a function's code. */
LINEPROF_API void lineprof_add_instruction(lineprof_recorder *recorder,
                                           lineprof_function *function,
                                           const lineprof_instruction *info);

enum {
  LINEPROF_FLOW_ALWAYS_JUMPS = 1 << 0, /* so `taken` is not counted */
  LINEPROF_FLOW_NOT_FETCHED = 1 << 1,  /* the one before does its work */
  LINEPROF_FLOW_PROLOGUE = 1 << 2      /* the first hit comes after it */
};

/* An instruction's line, and where the VM goes from it. */
typedef struct lineprof_flow {
  int line;
  int skipped;    /* how many it steps over when it does not jump */
  int target;     /* where it can jump to, or 0 */
  int through;    /* one that it runs with no fetch when `taken`, or 0 */
  unsigned flags; /* LINEPROF_FLOW_* */
} lineprof_flow;

/* The VM adds 1 as it fetches an instruction, and 1 as that jumps. */
typedef struct lineprof_counter {
  uint64_t fetched;
  uint64_t taken;
  /* The host's own, to remember the last call that the instruction made. */
  const void *callee;
  struct lineprof_call_counter *calls;
} lineprof_counter;

/*
 * Returns a function's counters, or NULL when out of memory. Instruction n has
 * flows[n - 1] and counter n. The address of counter n is also the position of
 * that instruction, and that of counter 0 stands for the function's start.
 * They last as long as the recorder, and asking again returns the same ones.
 */
LINEPROF_API lineprof_counter *
lineprof_add_counters(lineprof_recorder *recorder, lineprof_function *function,
                      const lineprof_flow *flows, int count);

/* A tail call, which replaced what this line had called, adds 1 to both. */
typedef struct lineprof_call_counter {
  uint64_t calls;
  uint64_t tail_calls;
} lineprof_call_counter;

/*
 * Returns a new counter for calls from a line of `caller`, which is NULL for
 * the host itself; or NULL when out of memory. It lasts as long as the
 * recorder, so keep it with the calling instruction.
 */
LINEPROF_API lineprof_call_counter *
lineprof_add_call_counter(lineprof_recorder *recorder,
                          lineprof_function *caller, int line,
                          lineprof_function *callee);

/* ---- The stack --------------------------------------------------------- */

typedef struct lineprof_frame {
  lineprof_function *function;
  int line;
  int instruction; /* 0 when unknown */
} lineprof_frame;

/*
 * Lists one frame for the host's `trace` callback, innermost first. A sample's
 * position then sets the line of the innermost script frame, or of its caller.
 * A function that has just returned may come first, with no line or
 * instruction: it counts only for positions that are in it.
 */
LINEPROF_API void lineprof_add_frame(lineprof_recorder *recorder,
                                     lineprof_frame frame);

/*
 * Says that the collector's row on top of the stack that is being listed is a
 * step that allocation set off. Its time then goes to the stacks that were
 * given to lineprof_session_allocated.
 */
LINEPROF_API void lineprof_blame_allocations(lineprof_recorder *recorder);

/*
 * Copies memory that another thread may be changing or freeing. It never
 * faults, and returns false if the bytes cannot be read. The copy can be torn,
 * so check it before use. It keeps errno, and is safe in a signal handler.
 */
LINEPROF_API bool lineprof_copy_memory(void *to, const void *from, size_t size);

/* ---- A compiler that runs beside the interpreter ------------------------ */

typedef enum lineprof_mode {
  LINEPROF_MODE_OTHER, /* such as foreign code that the line called */
  LINEPROF_MODE_COMPILED,
  LINEPROF_MODE_INTERPRETED
} lineprof_mode;

/* Says how the innermost frame of the stack that is being listed runs. */
LINEPROF_API void lineprof_set_mode(lineprof_recorder *recorder,
                                    lineprof_mode mode);

/* The compiler gave up at one line, and so left a range of lines uncompiled. */
typedef struct lineprof_abort {
  lineprof_function *function;
  int line;
  const char *reason;       /* in words that a user can act on */
  lineprof_function *start; /* where it began, which may be in a caller */
  int first_line;           /* of the loop or the function there */
  int last_line;
} lineprof_abort;

/* A `count` of 0 says why the compiler does not try those lines at all. */
LINEPROF_API void lineprof_add_abort(lineprof_recorder *recorder,
                                     const lineprof_abort *abort,
                                     int64_t count);

/* ---- Totals that the host has worked out itself ------------------------ */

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

/*
 * Adds to what a line allocated that has survived a collection and is not yet
 * freed. That can also fall, so a host clears it all and adds it anew.
 */
LINEPROF_API void lineprof_add_live(lineprof_recorder *recorder,
                                    lineprof_function *function, int line,
                                    int64_t bytes, int64_t objects);
LINEPROF_API void lineprof_clear_live(lineprof_recorder *recorder);

/*
 * For a host that reports events: the line to which lineprof_allocation would
 * give bytes now. Its function is NULL while the recorder is paused.
 */
LINEPROF_API lineprof_frame lineprof_running_line(lineprof_recorder *recorder);

/* Sets how often an instruction has run. `instruction` counts from 1. */
LINEPROF_API void lineprof_set_executions(lineprof_function *function,
                                          int instruction, int64_t count);

/* Figures for the whole run that only the host knows. */
typedef enum lineprof_figure {
  LINEPROF_FIGURE_COLLECTIONS,  /* garbage collection cycles */
  LINEPROF_FIGURE_PEAK_BYTES,   /* the largest size of the heap */
  LINEPROF_FIGURE_GROWTH_BYTES, /* its size now, less its size at the start */

  /* With LINEPROF_MEASURES_LIVE. */
  LINEPROF_FIGURE_YOUNG_BYTES,       /* no collection has judged them yet */
  LINEPROF_FIGURE_LIVE_COLLECTIONS,  /* cycles that have freed their garbage */
  LINEPROF_FIGURE_LIVE_SAMPLE_BYTES, /* what a sampled block stands for */
  LINEPROF_FIGURE_GENERATIONAL       /* 1 if most cycles skip old objects */
} lineprof_figure;

LINEPROF_API void lineprof_set_figure(lineprof_recorder *recorder,
                                      lineprof_figure figure, int64_t value);

#ifdef __cplusplus
}
#endif

#endif
