#include "report/view.h"

#include "os/files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

static bool fail_value(const char *name, const char *value, const char *advice,
                       lineprof_error *error) {
  return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "bad value '%.200s' for option '%s'; use %s", value,
                       name, advice);
}

/* "./src/" is how a shell completes a directory, and it means "src". */
static bool add_pattern(lp_arena *arena, lp_pattern **list, const char *glob,
                        lineprof_error *error) {
  while (strncmp(glob, "./", 2) == 0 && glob[2] != '\0') {
    glob += 2;
  }
  size_t length = strlen(glob);
  length -= length > 1 && glob[length - 1] == '/';
  lp_pattern *pattern = lp_arena_array(arena, 1, sizeof *pattern);
  if (pattern == NULL || !(glob = lp_arena_bytes(arena, glob, length)) ||
      !lp_read_path_pattern(&pattern->path, glob, arena)) {
    return lp_out_of_memory(error);
  }
  while (*list != NULL) {
    list = &(*list)->next;
  }
  *list = pattern;
  return true;
}

static bool set_include(lineprof_view *view, const char *value,
                        lineprof_error *error) {
  return add_pattern(&view->arena, &view->includes, value, error);
}

static bool set_exclude(lineprof_view *view, const char *value,
                        lineprof_error *error) {
  return add_pattern(&view->arena, &view->excludes, value, error);
}

static bool set_all(lineprof_view *view, const char *value,
                    lineprof_error *error) {
  bool on = value == NULL || strcmp(value, "true") == 0;
  if (!on && strcmp(value, "false") != 0) {
    return fail_value("all", value, "true or false", error);
  }
  view->all = on;
  return true;
}

static bool set_top(lineprof_view *view, const char *value,
                    lineprof_error *error) {
  size_t length = strspn(value, digits);
  long top = value[length] == '\0' && length <= 9 ? strtol(value, NULL, 10) : 0;
  if (top < 1) {
    return fail_value("top", value, "a whole number from 1 to 999999999",
                      error);
  }
  view->top = (int)top;
  return true;
}

/* strtod would follow the profiled program's locale. */
static bool set_threshold(lineprof_view *view, const char *value,
                          lineprof_error *error) {
  size_t whole = strspn(value, digits);
  const char *rest = value + whole + (value[whole] == '.');
  size_t fraction = strspn(rest, digits);
  double percent = whole > 0 ? (double)strtol(value, NULL, 10) : 0;
  double scale = 1;
  for (size_t index = 0; index < fraction; index++) {
    scale /= 10;
    percent += (rest[index] - '0') * scale;
  }
  rest += fraction + (rest[fraction] == '%');
  if (whole + fraction == 0 || *rest != '\0' || percent > 100) {
    return fail_value("threshold", value, "a percentage from 0 to 100", error);
  }
  view->threshold = percent / 100;
  return true;
}

static bool set_color(lineprof_view *view, const char *value,
                      lineprof_error *error) {
  static const char *const words[] = {[LP_COLOR_AUTO] = "auto",
                                      [LP_COLOR_ALWAYS] = "always",
                                      [LP_COLOR_NEVER] = "never"};
  for (lp_color color = LP_COLOR_AUTO; color <= LP_COLOR_NEVER; color++) {
    if (strcmp(value, words[color]) == 0) {
      view->color = color;
      return true;
    }
  }
  return fail_value("color", value, "auto|always|never", error);
}

const char *const lp_sort_names[LP_SORT_COUNT] = {
    [LP_SORT_SELF] = "self",   [LP_SORT_TOTAL] = "total",
    [LP_SORT_CALLS] = "calls", [LP_SORT_PER_CALL] = "per-call",
    [LP_SORT_BYTES] = "bytes", [LP_SORT_LIVE] = "live",
    [LP_SORT_NAME] = "name"};

#define SORT_KEYS "self, total, calls, per-call, bytes, live or name"

static bool set_sort(lineprof_view *view, const char *value,
                     lineprof_error *error) {
  lp_sort sort = LP_SORT_SELF;
  while (sort < LP_SORT_COUNT && strcmp(value, lp_sort_names[sort]) != 0) {
    sort++;
  }
  if (sort == LP_SORT_COUNT) {
    return fail_value("sort", value, SORT_KEYS, error);
  }
  view->sort = sort;
  return true;
}

static bool set_function(lineprof_view *view, const char *value,
                         lineprof_error *error) {
  view->function = lp_arena_string(&view->arena, value);
  return view->function != NULL || lp_out_of_memory(error);
}

const lp_setting_info lp_setting_table[LP_SETTING_COUNT] = {
    {"include", "GLOB", NULL,
     "show only files that match, by their path, its end, or a directory in "
     "it; may be repeated",
     set_include},
    {"exclude", "GLOB", NULL, "hide files that match; may be repeated",
     set_exclude},
    {"all", NULL, NULL,
     "fold nothing: list whole files, and every row of the other views",
     set_all},
    {"top", "COUNT", "10",
     "how many of the hottest lines and functions to rank", set_top},
    {"threshold", "PERCENT", "1",
     "fold code and calls below this share of the time", set_threshold},
    {"color", "auto|always|never", "auto",
     "colour by heat; auto means on a terminal, unless NO_COLOR is set",
     set_color},
    {"sort", "KEY", "self",
     "in the functions and bytecode formats, order functions by " SORT_KEYS
     "; in memory, lines by bytes or live",
     set_sort},
    {"function", "NAME", NULL,
     "in the functions, tree and bytecode formats, show the callers and "
     "callees, the subtree or the instructions of one function; a name, a "
     "glob or FILE:LINE",
     set_function},
};

static bool fail_unknown(const char *name, lineprof_error *error) {
  char known[128];
  size_t used = 0;
  for (int index = 0; index < LP_SETTING_COUNT; index++) {
    used += (size_t)snprintf(known + used, sizeof known - used, "%s%s",
                             index ? ", " : "", lp_setting_table[index].name);
  }
  return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "unknown option '%.200s'; the options are %s", name,
                       known);
}

bool lineprof_view_set(lineprof_view *view, const char *name, const char *value,
                       lineprof_error *error) {
  for (int index = 0; index < LP_SETTING_COUNT; index++) {
    const lp_setting_info *info = &lp_setting_table[index];
    if (strcmp(info->name, name) != 0) {
      continue;
    }
    if (info->argument != NULL && (value == NULL || *value == '\0')) {
      return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                           "option '%s' needs a value, as in %s=%s", name, name,
                           info->argument);
    }
    return info->set(view, value, error);
  }
  return fail_unknown(name, error);
}

lineprof_view lp_view_or_default(const lineprof_view *view) {
  lineprof_view defaults = {0};
  for (int index = 0; view == NULL && index < LP_SETTING_COUNT; index++) {
    const lp_setting_info *info = &lp_setting_table[index];
    if (info->fallback != NULL) {
      info->set(&defaults, info->fallback, NULL);
    }
  }
  return view == NULL ? defaults : *view;
}

lineprof_view *lineprof_view_new(void) {
  lineprof_view defaults = lp_view_or_default(NULL);
  lineprof_view *view = lp_arena_array(&defaults.arena, 1, sizeof *view);
  if (view != NULL) {
    *view = defaults;
  }
  return view;
}

void lineprof_view_free(lineprof_view *view) {
  if (view != NULL) {
    lp_arena_free(&view->arena);
  }
}

static bool any_matches(const lp_pattern *pattern, const lp_source *source) {
  for (; source != NULL && pattern != NULL; pattern = pattern->next) {
    if (lp_path_matches(&pattern->path, source->name)) {
      return true;
    }
  }
  return false;
}

bool lp_view_shows(const lineprof_view *view, const lp_source *source) {
  return (view->includes == NULL || any_matches(view->includes, source)) &&
         !any_matches(view->excludes, source);
}

bool lp_view_colors(const lineprof_view *view, FILE *out) {
  if (view->color != LP_COLOR_AUTO) {
    return view->color == LP_COLOR_ALWAYS;
  }
  const char *refusal = getenv("NO_COLOR");
  const char *terminal = getenv("TERM");
  return (refusal == NULL || *refusal == '\0') &&
         (terminal == NULL || strcmp(terminal, "dumb") != 0) &&
         lp_is_terminal(out);
}
