/* The one table of report settings, and the values that a user has set. */
#ifndef LINEPROF_REPORT_VIEW_H
#define LINEPROF_REPORT_VIEW_H

#include "profile/patterns.h"
#include "profile/profile.h"

typedef enum lp_color {
  LP_COLOR_AUTO,
  LP_COLOR_ALWAYS,
  LP_COLOR_NEVER
} lp_color;

typedef enum lp_sort {
  LP_SORT_SELF,
  LP_SORT_TOTAL,
  LP_SORT_CALLS,
  LP_SORT_PER_CALL,
  LP_SORT_BYTES,
  LP_SORT_LIVE,
  LP_SORT_NAME,
  LP_SORT_COUNT
} lp_sort;

extern const char *const lp_sort_names[LP_SORT_COUNT];

typedef struct lp_pattern {
  struct lp_pattern *next;
  lp_path_pattern path;
} lp_pattern;

struct lineprof_view {
  lp_arena arena;
  lp_pattern *includes;
  lp_pattern *excludes;
  bool all;
  int top;
  double threshold; /* a share of the program's time, from 0 to 1 */
  lp_color color;
  lp_sort sort;
  const char *function; /* NULL unless one was chosen */
};

typedef struct lp_setting_info {
  const char *name;
  const char *argument; /* as help shows it; NULL for a flag */
  const char *fallback; /* the default, or NULL */
  const char *help;
  bool (*set)(lineprof_view *view, const char *value, lineprof_error *error);
} lp_setting_info;

enum { LP_SETTING_COUNT = 8 };

extern const lp_setting_info lp_setting_table[LP_SETTING_COUNT];

/* Returns a copy that borrows the strings, or the defaults for NULL. */
lineprof_view lp_view_or_default(const lineprof_view *view);

/* Whether the filters let a source through. NULL stands for native code. */
bool lp_view_shows(const lineprof_view *view, const lp_source *source);

bool lp_view_colors(const lineprof_view *view, FILE *out);

#endif
