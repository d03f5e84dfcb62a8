/* Figures as people read them, whatever the locale. */
#ifndef LINEPROF_REPORT_NUMBERS_H
#define LINEPROF_REPORT_NUMBERS_H

#include <stdint.h>

typedef struct lp_cell {
  char text[40];
} lp_cell;

/* Stands in a column for a count that could not be taken. */
#define LP_UNKNOWN_CELL ((lp_cell){"?"})

/* One unit for a whole column of times, so that the eye can add them. */
typedef struct lp_time_unit {
  const char *name;
  int64_t step_ns; /* what the last digit stands for */
  int decimals;
} lp_time_unit;

/* Returns a unit that shows a run of this length to four digits or more. */
lp_time_unit lp_time_unit_for(int64_t run_ns);

/* Values are not negative, except where noted. */
lp_cell lp_format_count(int64_t count);                /* "1,234,567" */
lp_cell lp_format_time(int64_t ns, lp_time_unit unit); /* "1,234.50", "<0.01" */
lp_cell lp_format_duration(int64_t ns);                /* "45.2 us" */
lp_cell lp_format_per_event(int64_t ns,
                            int64_t count); /* the same; count > 0 */
lp_cell lp_format_bytes(int64_t bytes);     /* "1.50 MiB"; it may be negative */
lp_cell lp_format_percent(int64_t part, int64_t whole); /* "12.5%", "<0.1%" */

/* One of those with a sign, or "0". The change may be negative. */
lp_cell lp_format_change(int64_t change, lp_cell (*format)(int64_t));

/* The ending of a regular noun: "s", or nothing for one. */
const char *lp_plural(int64_t count);

#endif
