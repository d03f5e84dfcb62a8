/* The one table of recording options, and the values that a user has set. */
#ifndef LINEPROF_OPTIONS_OPTIONS_H
#define LINEPROF_OPTIONS_OPTIONS_H

#include "base/arena.h"

typedef enum lp_option {
  LP_OPTION_OUT,
  LP_OPTION_LISTING,
  LP_OPTION_QUIET,
  LP_OPTION_ENGINE,
  LP_OPTION_CLOCK,
  LP_OPTION_MEMORY,
  LP_OPTION_LIVE,
  LP_OPTION_RATE,
  LP_OPTION_WRAPPED,
  LP_OPTION_SPAN,
  LP_OPTION_DELAY,
  LP_OPTION_EVERY,
  LP_OPTION_SIGNAL,
  LP_OPTION_WINDOWS,
  LP_OPTION_MAX_SOURCES,
  LP_OPTION_MAX_DEPTH,
  LP_OPTION_MAX_PATHS,
  LP_OPTION_COUNT
} lp_option;

typedef enum lp_option_type {
  LP_TYPE_FLAG,
  LP_TYPE_TEXT,
  LP_TYPE_LIST,    /* texts: each setting adds one */
  LP_TYPE_CHOICE,  /* one of the words in `argument` */
  LP_TYPE_INTEGER, /* from 1 to `maximum` */
  LP_TYPE_SECONDS
} lp_option_type;

#define LP_LIST_SEPARATOR "\n"

typedef struct lp_option_info {
  const char *name;
  char letter; /* its short flag, or 0 */
  lp_option_type type;
  const char *argument; /* as help shows it; NULL for a flag */
  const char *fallback; /* the default, or NULL */
  int64_t maximum;
  const char *help;
} lp_option_info;

extern const lp_option_info lp_option_table[LP_OPTION_COUNT];

struct lineprof_options {
  lp_arena arena;
  const char *values[LP_OPTION_COUNT]; /* NULL: off, or unset */
  lineprof_clock clock;
  bool from_environment;
};

/* Returns a copy of `options`, or the defaults for NULL; NULL if no memory. */
lineprof_options *lp_options_copy(const lineprof_options *options);

/* The value of an integer option, or of seconds in nanoseconds; 0 if unset. */
int64_t lp_options_number(const lineprof_options *options, lp_option option);

/* The number of the signal that the `signal` option names, or 0. */
int lp_options_signal(const lineprof_options *options);

/* Whether `memory` is on, or `live`, which implies it. */
bool lp_options_memory(const lineprof_options *options);

bool lp_options_cpu_clock(const lineprof_options *options);

/* Writes the options as lineprof_options_parse reads them. */
void lp_options_write(const lineprof_options *options, FILE *out);

#endif
