/* What every view starts from: a profile, its sums, the filters and a sink. */
#ifndef LINEPROF_REPORT_REPORT_H
#define LINEPROF_REPORT_REPORT_H

#include "base/text.h"
#include "profile/totals.h"
#include "report/names.h"
#include "report/numbers.h"
#include "report/view.h"

typedef struct lp_report {
  const lineprof_profile *profile;
  lineprof_view view;
  lp_totals totals;
  lp_source_name *names; /* indexed like the profile's sources */
  lp_time_unit unit;
  bool color;
  lp_sink sink;
  uint32_t meanings_named; /* a bit for each name that needs explaining */
  uint32_t meanings_written;

  lp_arena arena;
  bool out_of_memory;
  struct lp_source_state *sources;
} lp_report;

typedef void lp_report_body(lp_report *report, const void *context);

/*
 * Sets a report up, has `body` write it, and says whether all went well. The
 * body checks nothing: failed writes and allocations are remembered.
 */
bool lp_write_report(const lineprof_profile *profile, const lineprof_view *view,
                     lp_report_body *body, const void *context, FILE *out,
                     lineprof_error *error);

/* Returns a zeroed array that lasts as long as the report, or NULL. */
void *lp_report_array(lp_report *report, size_t count, size_t size);

/* Whether the engine measured any of these LINEPROF_MEASURES_* figures. */
bool lp_measured(const lp_report *report, unsigned measures);

/* Whether garbage collection was measured, and took any time. */
bool lp_shows_collector(const lp_report *report);

/* Such as "12 cycles", or nothing if they were not counted. */
lp_cell lp_cycles_cell(const lp_report *report, const char *before);

/*
 * Whether a function is one that programs call. The collector's count is of
 * its steps, which people would take for the cycles in the header.
 */
bool lp_is_callable(const lp_report *report, int function);

/* The number of functions whose runs the host could not always see. */
int64_t lp_count_uncounted(const lineprof_profile *profile);

/* Returns the calls, or none if the function is not callable. */
lp_calls lp_true_calls(const lp_report *report, int function, lp_calls calls);

/* Whether the filters let a source through; LP_NONE is for native code. */
bool lp_shows_source(const lp_report *report, int source);

/* The number of lines in a source's text; 0 if the text is unknown. */
int64_t lp_count_text_lines(lp_report *report, int source);

/* A line of a source without its end. Its `bytes` are NULL if it is unknown. */
lp_text lp_line_text(lp_report *report, int source, int64_t line);

/* Whether a sampled time is too small to trust. */
bool lp_is_noise(const lp_report *report, int64_t time_ns);
int64_t lp_noise_floor(const lp_report *report);

/* A time's share of the program's, from 0 to 1. */
double lp_share(const lp_report *report, int64_t time_ns);

/* Indexes into one of the totals' arrays, hottest first. */
typedef struct lp_ranking {
  struct lp_rank {
    size_t index;
    const lp_figures *figures;
    int64_t heat_ns;
  } * items;
  size_t count;
} lp_ranking;

typedef enum lp_order { LP_BY_OWN, LP_BY_SELF } lp_order;

/* Each ranks what ran and passes the filters. */
lp_ranking lp_rank_lines(lp_report *report);
lp_ranking lp_rank_functions(lp_report *report, lp_order order);

/* Ranks every source that passes the filters. */
lp_ranking lp_rank_sources(lp_report *report);

#endif
