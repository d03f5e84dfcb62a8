/* The sums that every view of a profile shows, worked out once. */
#ifndef LINEPROF_PROFILE_TOTALS_H
#define LINEPROF_PROFILE_TOTALS_H

#include "profile/profile.h"

typedef struct lp_figures {
  int64_t hits;
  int64_t self_ns;
  int64_t total_ns;
  int64_t own_ns; /* self plus the native functions called directly: hotness */
  int64_t collector_ns;
  int64_t compiled_ns;
  int64_t interpreted_ns;
  int64_t bytes;
  int64_t allocations;
  int64_t live_bytes;
  int64_t live_objects;
  int64_t suspended_ns; /* of a line, inside spans; it is in no total */
  bool uncounted;       /* some of it is the code of an uncounted function */
} lp_figures;

/* Whether no hit was seen in code that may have run all the same. */
static inline bool lp_lacks_hits(const lp_figures *figures) {
  return figures->uncounted && figures->hits == 0;
}

typedef struct lp_calls {
  int64_t all;
  int64_t tail;
  int64_t recursive;
} lp_calls;

/* What one line did with one function. */
typedef struct lp_callee {
  int function;
  bool is_caller; /* the line is its own: direct recursion */
  lp_calls calls;
  int64_t time_ns; /* a line's total is its self plus this, over its callees */
} lp_callee;

/* How often the compiler gave up at a line for one reason. */
typedef struct lp_reason {
  const char *text;
  int64_t count;
} lp_reason;

/*
 * A source line, over all the functions that share it. What is on no line of a
 * source (line 0, or a function that is not a script) is kept per function.
 */
typedef struct lp_line_total {
  int source;
  int line;
  int function; /* the one with the most self time here, or else the most hits
                 */
  lp_figures figures;
  int64_t calls;      /* that it made */
  lp_callee *callees; /* the longest first */
  size_t callee_count;
  lp_reason *reasons; /* the most frequent first */
  size_t reason_count;
} lp_line_total;

typedef struct lp_function_total {
  lp_figures figures;
  lp_calls calls;        /* that it received */
  lp_line_total **lines; /* one for each of its sites */
} lp_function_total;

/* Whether no call was seen of a function that may have run all the same. */
static inline bool lp_lacks_calls(const lp_function_total *total) {
  return total->figures.uncounted && total->calls.all == 0;
}

typedef struct lp_source_total {
  lp_figures figures;   /* without a total or suspended time */
  lp_line_total *lines; /* in rising order, so any for line 0 come first */
  size_t line_count;
} lp_source_total;

typedef struct lp_totals {
  int64_t program_ns;   /* the recorded time less the overhead: 100% */
  int64_t collector_ns; /* the self time of the collector's row */
  int64_t compiled_ns;
  int64_t interpreted_ns;
  int64_t suspended_ns;
  int64_t aborts;
  int64_t bytes;
  int64_t allocations;
  int64_t live_bytes;
  int64_t live_objects;
  int64_t live_gain;    /* over the lines whose live bytes are above zero */
  lp_line_total *lines; /* by source, then line */
  size_t line_count;
  lp_function_total *functions; /* indexed like the profile's */
  lp_source_total *sources;     /* likewise */

  /*
   * If there are spans, for each node: the innermost script frame of its stack,
   * or the node itself if that has none.
   */
  int *script_nodes;
} lp_totals;

/* The arrays come from `arena`. Returns false when out of memory. */
bool lp_totals_make(lp_totals *totals, const lineprof_profile *profile,
                    lp_arena *arena);

/* Returns NULL if the function has no code on that line. */
const lp_site *lp_find_site(const lp_function *function, int line);

/* The line that a function's site is on. The site must exist. */
lp_line_total *lp_line_of(const lp_totals *totals,
                          const lineprof_profile *profile, int function,
                          int line);

/* Returns the first of a source's lines with code from `line` on, or NULL. */
const lp_line_total *lp_find_code_from(const lp_source_total *source,
                                       int64_t line);

/* Returns -1, 0 or 1, for qsort. */
static inline int lp_compare(int64_t left, int64_t right) {
  return (left > right) - (left < right);
}

#endif
