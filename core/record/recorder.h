/*
 * The recorder's tables. They use the words of profile.h: a site is one line of
 * one function, and an edge is all that one site did with one callee. A step is
 * one run of an instruction, as a host reports it with lineprof_steps.
 *
 * Time is booked on a clock of the recorder's own, `booked_ns`, which moves
 * only when a line gains self time. Every total is a difference of two of its
 * readings, so the figures add up exactly whatever was taken out as overhead.
 */
#ifndef LINEPROF_RECORD_RECORDER_H
#define LINEPROF_RECORD_RECORDER_H

#include "base/arena.h"
#include "profile/profile.h"
#include "record/gate.h"
#include "record/hash.h"
#include "timing/stopwatch.h"

#define LP_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* What the functions that share a source line must agree on. */
typedef struct lp_source_line {
  int64_t self_ns;
  struct lp_edge_record *innermost; /* the edge that its time goes to now */
  int64_t mark; /* booked_ns - self_ns when that edge took over */
} lp_source_line;

/* Becomes an lp_site. */
typedef struct lp_site_record {
  lp_source_line *shared; /* `own`, or that of another function's site */
  int64_t hits;
  int64_t step_time; /* the estimate for runs that are not timed */
  int steady_runs;   /* timed runs since one that allocated or took long */
  int index;         /* among its function's sites */
  lp_source_line own;

  int64_t debt; /* event cost that exceeded its earlier intervals */
  int64_t recent_time;
  int64_t recent_steps;

  lineprof_function *function;
  int line;
  bool has_code; /* known from a call or an instruction */
  int64_t collector_ns;
  int64_t compiled_ns;
  int64_t interpreted_ns;
  int64_t bytes;
  int64_t allocations;
  int64_t live_bytes;
  int64_t live_objects;
} lp_site_record;

typedef struct lp_source_key {
  uint64_t name_hash;
  uint64_t text_hash;
} lp_source_key;

struct lineprof_source {
  lp_source_key key;
  lp_source value;
  int index;
  lp_source_line **lines; /* by line number */
  size_t line_capacity;
  UT_hash_handle hh;
};

typedef struct lp_function_key {
  uint64_t source; /* its address, or 0 */
  uint64_t identity;
  int64_t first_line; /* -1 for a native function, -2 for a row */
} lp_function_key;

enum { LP_MAX_OPCODES = 1024, LP_MAX_OFFERS = 8 };

/* Becomes an lp_instruction. */
typedef struct lp_instruction_record {
  lineprof_instruction info;
  int64_t count;
  int64_t self_ns;
} lp_instruction_record;

struct lineprof_function {
  /* Indexed from lowest_line. Lines with no code lead to line 0. */
  lp_site_record **by_line;
  int lowest_line;
  unsigned line_span;
  lp_site_record *sites;      /* line 0 first */
  lp_site_record *first_site; /* where its last call began */
  int64_t depth;              /* how many of its frames are active */
  lp_function_kind kind;

  size_t site_count;
  bool knows_lines; /* if not, only sites that were reached hold code */
  atomic_bool uncounted;
  bool is_span;                    /* by the `span` option */
  struct lp_series_record *series; /* once it has been one */
  const char *name;
  lineprof_source *source;
  int first_line;
  int last_line;
  lp_instruction_record *instructions;
  size_t instruction_count;
  size_t instruction_capacity;
  bool lost_instructions;
  struct lp_tally *tally;  /* its counters, if the host asked for any */
  struct lp_path *spilled; /* its one path once max_paths is reached */
  int index;               /* in the snapshot being made */
  lp_function_key key;
  UT_hash_handle hh;
};

/* Becomes an lp_edge, which defines its figures. */
typedef struct lp_edge_record {
  struct {
    lp_site_record *site;
    lineprof_function *callee;
  } key;
  int64_t calls;
  int64_t tail_calls;
  int64_t recursive_calls;
  int64_t line_ns;
  int64_t entry_ns;
  int64_t self_ns;
  uint64_t resumption; /* the last resumption of a stack that activated it */
  UT_hash_handle hh;
} lp_edge_record;

/* Becomes an lp_abort. */
typedef struct lp_abort_record {
  struct {
    lp_site_record *site;
    lineprof_function *start;
    int first_line;
    int last_line;
    uint64_t reason_hash;
  } key;
  const char *reason;
  int64_t count;
  UT_hash_handle hh;
} lp_abort_record;

/* A site on one call path. */
typedef struct lp_cell {
  int64_t self_ns;
  struct lp_link *links; /* to its first few callees, which are usually all */
} lp_cell;

/* A function on one call path, folded as lp_node describes. */
typedef struct lp_path {
  lineprof_function *function;
  struct lp_path *parent;
  int parent_site;
  bool repeat;
  bool spilled;
  struct lp_path *older;
  int *nodes; /* per site, while a snapshot is made */
  lp_cell cells[];
} lp_path;

/* Where a call from one cell leads. */
typedef struct lp_link {
  lineprof_function *callee;
  lp_edge_record *edge;
  lp_path *path;
  struct lp_link *next;
} lp_link;

/*
 * A frame is active while its time counts. The frames of a suspended stack are
 * not, and nor are those that a deep resumption skipped; see stacks.c.
 */
typedef struct lp_frame {
  lineprof_function *function;
  lp_site_record *site;
  lp_path *path;
  lp_edge_record *edge;
  lp_edge_record
      *shadowed;  /* the calling line's innermost edge before this one */
  uint32_t below; /* the distance to the next active frame down */
  uint32_t above; /* and up, while the stack is suspended */
} lp_frame;

struct lineprof_stack {
  lp_frame *frames;  /* the first copies the top frame of the stack beneath */
  lp_frame *top;     /* while it runs, the recorder's `top` is used instead */
  lp_frame *limit;   /* one spare frame follows, for the overflow row */
  size_t excess;     /* frames past max_depth, which share the overflow row */
  size_t span_depth; /* of the innermost frame that a span depends on, or 0 */
  bool live;         /* it runs, or waits for a stack above it */
  lineprof_stack *beneath;
  lineprof_stack *above;
  lineprof_stack *previous; /* in the list of all stacks */
  lineprof_stack *next;
};

/* What events cost, in 1/LP_FINE of a nanosecond. */
typedef enum lp_cost {
  LP_COST_LINE,
  LP_COST_STEP,
  LP_COST_CALL,
  LP_COST_RETURN,
  LP_COST_NATIVE_CALL,
  LP_COST_NATIVE_RETURN,
  LP_COST_DETOUR,
  LP_COST_LEAST_STEP,  /* what an instruction takes at the least, unhooked */
  LP_COST_LEAST_SHARE, /* with no steps: the same as a share of an interval */
  LP_COST_COUNT
} lp_cost;

/* The rows of lineprof_row, and those that only the core uses. */
enum {
  LP_ROW_DEEP = LINEPROF_ROW_COMPILER + 1,
  LP_ROW_PATHS,
  LP_ROW_UNSAMPLED,
  LP_ROW_COUNT
};

typedef enum lp_loss {
  LP_LOSS_MEMORY = 1 << 0,
  LP_LOSS_SOURCES = 1 << 1,
  LP_LOSS_DEPTH = 1 << 2,
  LP_LOSS_PATHS = 1 << 3,
  LP_LOSS_HOST = 1 << 4 /* it has a note of its own */
} lp_loss;

typedef struct lp_note {
  const char *text;
  struct lp_note *next;
} lp_note;

enum { LP_TRACED_COROUTINES = 32 };

/* A stack that a host has listed. */
typedef struct lp_trace {
  lineprof_frame *frames;
  size_t depth;
  size_t capacity;
  lineprof_mode mode;
  bool is_owed; /* by lineprof_blame_allocations */
  const void *coroutines[LP_TRACED_COROUTINES]; /* those with open spans */
  size_t coroutine_count;
} lp_trace;

/* See spans.h. */
typedef struct lp_spans {
  int64_t due_ns; /* the booked time at which events are next sampled */
  struct lp_coroutine *coroutines; /* NULL while no span is open */
  struct lp_open_span *open;
  int64_t clock_ns;          /* the time of the samples so far */
  int64_t overhead_ns;       /* the profiler's time, as of the last sample */
  int64_t looked_ns;         /* that clock at the last look at coroutines */
  struct lp_coroutine *turn; /* the next to be looked at */
  const lp_trace *present;   /* of the sample that is being booked, or NULL */
  int64_t began;             /* on the stopwatch */
  uint64_t era;
  struct lp_series_record *series;
  struct lp_ledger *suspensions;
  struct lp_mark *marks;
} lp_spans;

/*
 * The session that lineprof_start made. Its host knows of no lock, so the
 * functions that describe code take it. Otherwise `session` is NULL.
 */
typedef struct lp_owner {
  lineprof_session *session;
  void (*lock)(lineprof_session *session);
  void (*unlock)(lineprof_session *session);
} lp_owner;

struct lineprof_recorder {
  lp_frame *top;
  lineprof_stack *running;
  int64_t booked_ns;

  /* The interval since the last event. */
  bool paused;
  bool timed;        /* `since` holds its start */
  bool coasting;     /* steady lines are estimated; see intervals.h */
  bool deferred;     /* by lineprof_defer */
  bool idle;         /* by lineprof_set_idle */
  bool counts_steps; /* the host calls lineprof_steps in its probes */
  int phase_left;
  int64_t since;
  int64_t steps;
  int64_t owed;     /* what its events cost, to be taken off it */
  int64_t fraction; /* of a nanosecond, left over from estimates */

  lp_gate gate;
  lp_spans spans;
  lineprof_session *session; /* or NULL */
  lp_owner owner;

  int64_t costs[LP_COST_COUNT];
  int64_t timed_steps;
  int64_t timed_detours;
  int64_t calibration_due; /* in ticks */
  struct lp_calibration *calibration;
  lp_stopwatch stopwatch;
  lp_cpu_clock cpu;
  lp_cpu_clock turn_cpu; /* stays with the thread whose stacks are running */
  bool cpu_clock;

  int64_t resumed_at;
  int64_t recorded_ns; /* on the clock, up to the last pause */
  int64_t bulk_ns;     /* the part of booked_ns that came in stacks */
  int64_t idle_ns;     /* not in booked_ns, so that no frame's total grows */
  int64_t overlap_ns;  /* see threads.h */
  int64_t sampling_overhead_ns;
  int64_t samples;
  double squared_weights;
  int64_t figures[LINEPROF_FIGURE_GENERATIONAL + 1];
  int64_t first_user_ns;
  int64_t first_system_ns;

  uint64_t identity; /* tells its snapshots from any other recording's */
  int64_t snapshots;

  lp_arena arena;
  lineprof_engine engine;
  const char *language;
  lp_offer offers[LP_MAX_OFFERS];
  size_t offer_count;
  lineprof_source *sources;
  struct lp_file *files;
  lineprof_function *functions;
  lineprof_function *rows[LP_ROW_COUNT];
  lp_edge_record *edges;
  lp_abort_record *aborts;
  struct lp_further_link *further_links;
  uint64_t link_count;
  lp_link *overflow_link; /* made in advance, for when memory runs out */
  lp_path *root;
  lp_path *newest_path;
  lineprof_stack *first_stack; /* whenever it is live, it is the bottom one */
  lineprof_stack *bottom;
  lineprof_stack *stacks;
  struct lp_absence *absences;
  uint64_t resumptions;
  struct lp_call_block *call_counters;
  lp_trace trace;
  struct lp_causes *causes; /* NULL until a host samples its allocations */
  lp_note *notes;
  unsigned losses; /* lp_loss */

  int64_t max_sources;
  int64_t max_depth;
  int64_t max_paths;
  int64_t text_bytes;
  int64_t path_count;
  int64_t cell_count;
};

static inline void lp_lock_owner(const lineprof_recorder *recorder) {
  if (recorder->owner.session != NULL) {
    recorder->owner.lock(recorder->owner.session);
  }
}

static inline void lp_unlock_owner(const lineprof_recorder *recorder) {
  if (recorder->owner.session != NULL) {
    recorder->owner.unlock(recorder->owner.session);
  }
}

/* Returns a zeroed block that lasts as long as the recorder, or NULL. */
void *lp_recorder_allocate(lineprof_recorder *recorder, size_t count,
                           size_t size);
const char *lp_recorder_copy(lineprof_recorder *recorder, const char *bytes,
                             size_t size);

/* Zeroes every figure. The code and the stacks stay as they are. */
void lp_recorder_reset(lineprof_recorder *recorder);

/* The CPU time that the process has used since the recorder began. */
void lp_recorder_usage(const lineprof_recorder *recorder, int64_t *user_ns,
                       int64_t *system_ns);

/* The time on the clock that events have not found to be overhead. */
static inline int64_t lp_program_time(const lineprof_recorder *recorder) {
  return recorder->booked_ns + recorder->idle_ns - recorder->overlap_ns;
}

/* Whether the recorder reads a clock, which it does not for a sampler. */
static inline bool lp_recorder_is_timed(const lineprof_recorder *recorder) {
  return !(recorder->engine.measures & LINEPROF_MEASURES_SAMPLES);
}

/* Returns NULL when out of memory. */
lineprof_function *lp_add_row(lineprof_recorder *recorder, int row);
void lp_free_code(lineprof_recorder *recorder);
void lp_free_files(lineprof_recorder *recorder);

static inline lp_site_record *lp_site_at(const lineprof_function *function,
                                         int line) {
  unsigned offset = (unsigned)line - (unsigned)function->lowest_line;
  return offset < function->line_span ? function->by_line[offset]
                                      : function->sites;
}

#endif
