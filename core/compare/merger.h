/* The state that the parts of merging share. */
#ifndef LINEPROF_COMPARE_MERGER_H
#define LINEPROF_COMPARE_MERGER_H

#include "compare/catalog.h"
#include "profile/profile.h"

typedef struct lp_merger lp_merger;

typedef struct lp_owned_site {
  int function;
  lp_site site;
} lp_owned_site;

struct lp_merger {
  lineprof_profile *sum; /* its arrays are in the catalogs until the end */
  const char *first_name;
  bool commands_differ;
  bool runtimes_differ; /* so code is known by its place, and not its bytes */
  long double weighted_sample_ns;
  size_t max_nodes;
  bool overflowed;

  lp_catalog strings; /* numbers for the names and texts that keys hold */
  lp_catalog notes;
  lp_catalog opcodes;
  lp_catalog sources;
  lp_catalog functions;
  lp_catalog sites; /* of lp_owned_site */
  lp_catalog edges;
  lp_catalog nodes;
  lp_catalog aborts;
  lp_catalog series;
  lp_catalog parts; /* of bands, and of suspended time */
};

/* One profile while it is being added, and what its indexes are in the sum. */
typedef struct lp_addend {
  const lineprof_profile *profile;
  const char *name;
  lp_arena scratch;
  int *opcodes;
  int *sources;
  int *functions;
  int *nodes; /* negative for one that did not fit */
} lp_addend;

static inline void lp_merger_sum(lp_merger *merger, int64_t *sum,
                                 int64_t value) {
  merger->overflowed |= __builtin_add_overflow(*sum, value, sum);
}

/* Each returns LP_NONE when out of memory. */
int lp_merger_string(lp_merger *merger, lp_catalog *list, const char *string);
int lp_merger_pseudo_function(lp_merger *merger, const char *name);

/* Adds sources, functions, lines and instructions, and fills in the indexes. */
bool lp_merge_code(lp_merger *merger, lp_addend *addend, lineprof_error *error);

/* Each returns false when out of memory. */
bool lp_merge_calls(lp_merger *merger, lp_addend *addend);
bool lp_merger_place_sites(lp_merger *merger);
bool lp_merge_spans(lp_merger *merger, const lp_addend *addend);
bool lp_merger_finish_spans(lp_merger *merger);

void lp_merger_start_spans(lp_merger *merger);

#endif
