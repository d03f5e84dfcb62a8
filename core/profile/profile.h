/*
 * A finished profile: plain arrays that refer to each other by index. It holds
 * only what was measured. Sums, such as a line's total, are in totals.h.
 */
#ifndef LINEPROF_PROFILE_PROFILE_H
#define LINEPROF_PROFILE_PROFILE_H

#include "base/arena.h"
#include "profile/spans.h"

/* An index that refers to nothing. */
enum { LP_NONE = -1 };

/*
 * One name can occur with several texts: a file that was edited and loaded
 * again, or chunks that share a label.
 */
typedef struct lp_source {
  const char *name; /* an absolute path if is_file, and otherwise a label */
  bool is_file;
  const char *text; /* as it ran, byte for byte; NULL when unknown */
  size_t size;
} lp_source;

/*
 * A line of one function. Two functions can share a source line, and each has
 * its own site there. Line 0 takes what has no line: all of a native function,
 * stripped code, and the moment between a call and its first line.
 */
typedef struct lp_site {
  int line;
  int64_t hits;
  int64_t self_ns;
  int64_t collector_ns; /* collection that it, or its native callees, set off */
  int64_t bytes;        /* allocated by it, or by its native callees */
  int64_t allocations;

  /* Parts of the self time. The rest is foreign code's, or was not told. */
  int64_t compiled_ns;
  int64_t interpreted_ns;

  /* Of its allocations: they have survived a collection, and are not freed. */
  int64_t live_bytes;
  int64_t live_objects;
} lp_site;

typedef struct lp_instruction {
  int line;
  int opcode;           /* an index into the profile's opcodes */
  const char *operands; /* never NULL */
  int64_t count;
  int64_t self_ns;
} lp_instruction;

typedef enum lp_function_kind {
  LP_FUNCTION_SCRIPT,
  LP_FUNCTION_NATIVE,
  LP_FUNCTION_COLLECTOR, /* the row for garbage collection */
  LP_FUNCTION_PSEUDO     /* any other row that is not the program's code */
} lp_function_kind;

/*
 * Across runs, a script function is known by its source, first line and
 * identity, and any other by its kind and name. Within one profile, names need
 * not be unique.
 */
typedef struct lp_function {
  const char *name; /* never empty */
  lp_function_kind kind;
  int source;     /* LP_NONE unless it is a script function */
  int first_line; /* 0 for the top level of a source */
  int last_line;
  uint64_t identity;
  lp_site *sites; /* line 0, then each line with code in rising order */
  size_t site_count;
  lp_instruction *instructions; /* none unless it ran and they were counted */
  size_t instruction_count;
  bool uncounted; /* some runs were not seen, so a count of zero says nothing */
  int serial;     /* the same in each snapshot of a recording; 0 if unknown */
} lp_function;

/*
 * Everything that one line did with one callee. It can have time and no calls:
 * a call made before recording began, or a coroutine resumed from a new line.
 *
 * Under recursion a line or a function is on the stack many times at once, and
 * each moment is booked once, so that both sums below are exact.
 */
typedef struct lp_edge {
  int caller; /* LP_NONE for the host */
  int line;   /* one of the caller's sites; 0 for the host */
  int callee;
  int64_t calls;
  int64_t tail_calls;      /* of those: it replaced this line's direct callee */
  int64_t recursive_calls; /* of those: it was on the stack already */

  /*
   * Time when the innermost run of the source line was in this call. A source
   * line's total is the self of its sites plus this, over its edges.
   */
  int64_t line_ns;

  /*
   * Time when the outermost run of the callee came from here. A function's
   * total is this, over the edges that lead to it.
   */
  int64_t entry_ns;

  /* The callee's self time in these calls. Zero for a script function. */
  int64_t native_ns;
} lp_edge;

/*
 * A frame of the call tree: a function at one of its sites. Its children are
 * what that line called. Parents come before their children, and the self
 * times of a site's nodes add up to the site's.
 *
 * Recursion is folded so that the tree follows the code and not the run. A
 * path holds every function that was on the stack, in order of first entry and
 * ending in the running one, so a function's total is the time of the paths
 * that hold it. Only where `repeat` is set does it appear a second time, and
 * the frames that led there from the parent may have been left out. Past the
 * limit on paths, a function hangs directly under a pseudo-function.
 */
typedef struct lp_node {
  int parent; /* LP_NONE for a root */
  int function;
  int line;
  bool repeat;
  int64_t self_ns;
} lp_node;

/*
 * The compiler gave up at a site, and so left some lines of `start` to the
 * interpreter. With no count, it did so earlier or does not try them at all.
 */
typedef struct lp_abort {
  int function;
  int line;
  const char *reason;
  int64_t count;
  int start;
  int first_line;
  int last_line;
} lp_abort;

/* An engine that the user could have chosen, for advice in reports. */
typedef struct lp_offer {
  const char *name;
  unsigned measures; /* all that it can measure, whatever the options */
} lp_offer;

/* Between the names of a sum's runtimes, where its runs had several. */
#define LP_RUNTIME_SEPARATOR " + "

struct lineprof_profile {
  lp_arena arena; /* owns the profile and all that it points to */

  const char *command; /* the command line, quoted for a shell */
  const char *runtime;
  const char *language; /* NULL if the host did not name it */
  const char *engine;
  const char *clock; /* "wall" or "cpu" */
  unsigned measures; /* LINEPROF_MEASURES_*; other figures are zero */
  int64_t runs;      /* how many recordings were added up */
  bool incomplete;   /* something was lost, and a note says what */

  /* Snapshots of one recording share a name, and are numbered from 1. */
  const char *recording; /* NULL if it is no snapshot, such as a sum */
  int64_t snapshot;
  bool is_interval; /* one snapshot less another: live figures are changes */

  int64_t elapsed_ns; /* the self time of all sites, plus the overhead */
  int64_t overhead_ns;
  int64_t user_ns; /* of the whole process, while the recording lasted */
  int64_t system_ns;
  int64_t samples;

  /*
   * The time that a sample stands for, averaged by weight. A sampled time T has
   * a standard error of about sqrt(T * sample_ns).
   */
  int64_t sample_ns;

  int64_t collections;
  int64_t peak_bytes;
  int64_t growth_bytes; /* it can be negative, as can an interval's live ones */

  int64_t young_bytes;       /* not freed, but no collection has judged them */
  int64_t live_collections;  /* that have finished, paused or not */
  int64_t live_sample_bytes; /* what a sampled block stands for, at least */
  bool generational;         /* most collections pass over old objects */

  const char **notes;
  size_t note_count;
  const lp_offer *offers;
  size_t offer_count;
  const char **opcodes;
  size_t opcode_count;
  lp_source *sources;
  size_t source_count;
  lp_function *functions;
  size_t function_count;
  lp_edge *edges;
  size_t edge_count;
  lp_node *nodes;
  size_t node_count;
  lp_abort *aborts;
  size_t abort_count;
  lp_series *series;
  size_t series_count;

  /* Where coroutines were suspended inside spans. It is in no other sum. */
  lp_span_part *suspensions;
  size_t suspension_count;
};

/* Nothing is known to be live until a collection has finished. */
static inline bool lp_knows_live(const lineprof_profile *profile) {
  return (profile->measures & LINEPROF_MEASURES_LIVE) &&
         profile->live_collections > 0;
}

/* Returns an empty profile in an arena of its own, or NULL. */
lineprof_profile *lp_profile_new(const lineprof_allocator *allocator);

/* Gives the profile a copy of the offers. Returns false when out of memory. */
bool lp_profile_set_offers(lineprof_profile *profile, const lp_offer *offers,
                           size_t count);

#endif
