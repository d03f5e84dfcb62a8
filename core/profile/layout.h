/* The shape of a profile's file, which its writer and its reader share. */
#ifndef LINEPROF_PROFILE_LAYOUT_H
#define LINEPROF_PROFILE_LAYOUT_H

#include "profile/profile.h"

#define LP_FILE_SIGNATURE "{\"format\":\"lineprof\""

enum { LP_FILE_VERSION = 1 };

typedef enum lp_field_type {
  LP_FIELD_INT,
  LP_FIELD_INT64,
  LP_FIELD_BOOL,  /* stored as 0 or 1 */
  LP_FIELD_STRING /* never in a flat table */
} lp_field_type;

/* One member of a struct. */
typedef struct lp_field {
  const char *name;
  lp_field_type type;
  size_t offset;
  int64_t minimum;
} lp_field;

/* The members of a struct that are stored as they are. */
typedef struct lp_layout {
  const char *name;
  size_t size;
  const lp_field *fields;
  size_t field_count;
} lp_layout;

/* These are stored as objects. */
extern const lp_layout lp_profile_layout;
extern const lp_layout lp_offer_layout;
extern const lp_layout lp_source_layout;
extern const lp_layout lp_function_layout;
extern const lp_layout lp_abort_layout;
extern const lp_layout lp_series_layout;
extern const lp_layout lp_band_layout;
extern const lp_layout lp_span_layout;

/* Further members of those objects, each left out when it is zero or NULL. */
extern const lp_layout lp_optional_profile_layout;
extern const lp_layout lp_optional_function_layout;

/* These are many, and are stored row after row in flat arrays of integers. */
extern const lp_layout lp_site_layout;
extern const lp_layout lp_instruction_layout;
extern const lp_layout lp_edge_layout;
extern const lp_layout lp_node_layout;
extern const lp_layout lp_bucket_layout;
extern const lp_layout lp_period_layout;
extern const lp_layout lp_part_layout;
extern const lp_layout lp_suspension_layout; /* it may be missing */

/* More columns of a function's sites, each table left out if it is all zero. */
enum { LP_SITE_EXTRA_COUNT = 2 };
extern const lp_layout lp_site_extras[LP_SITE_EXTRA_COUNT];

enum { LP_KIND_COUNT = LP_FUNCTION_PSEUDO + 1, LP_MEASURE_COUNT = 10 };

extern const char *const lp_kind_names[LP_KIND_COUNT];

/* By the position of their LINEPROF_MEASURES_* bit. */
extern const char *const lp_measure_names[LP_MEASURE_COUNT];

#endif
