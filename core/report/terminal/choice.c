#include "report/terminal/choice.h"

#include "profile/patterns.h"
#include "report/advice.h"
#include "report/annotate.h"
#include "report/header.h"
#include "report/meanings.h"
#include "report/terminal/grid.h"

#include <stdlib.h>
#include <string.h>

/* ---- Picking ----------------------------------------------------------- */

/* A file can be named as reports show it too, which may end in "#2". */
static bool is_chosen(const lp_report *report, const lp_function *function,
                      const lp_function_pattern *wanted) {
  int source = function->source;
  if (source == LP_NONE) {
    return lp_function_matches(wanted, function->name, NULL, 0);
  }
  return lp_function_matches(wanted, function->name,
                             report->profile->sources[source].name,
                             function->first_line) ||
         (wanted->file.glob != NULL && function->first_line == wanted->line &&
          strcmp(wanted->file.glob, report->names[source].brief) == 0);
}

/* A name such as "Matrix:*" must not bring every other method with it. */
static bool is_a_name(const lp_report *report, const char *wanted) {
  const lineprof_profile *profile = report->profile;
  bool found = false;
  for (size_t index = 0; !found && index < profile->function_count; index++) {
    found = strcmp(profile->functions[index].name, wanted) == 0;
  }
  return found && strpbrk(wanted, "*?[") != NULL;
}

static void keep_chosen(lp_report *report, lp_ranking *ranking) {
  lp_function_pattern wanted;
  size_t kept = 0;
  bool is_exact = is_a_name(report, report->view.function);
  report->out_of_memory |=
      !lp_read_function_pattern(&wanted, report->view.function, &report->arena);
  for (size_t rank = 0; rank < ranking->count; rank++) {
    const lp_function *function =
        &report->profile->functions[ranking->items[rank].index];
    if (is_exact ? strcmp(function->name, wanted.text) == 0
                 : is_chosen(report, function, &wanted)) {
      ranking->items[kept++] = ranking->items[rank];
    }
  }
  ranking->count = kept;
}

/* ---- Sorting ----------------------------------------------------------- */

typedef struct keyed_rank {
  const char *name;
  double figure;
  size_t by_self; /* its place in the order that breaks ties */
  struct lp_rank rank;
} keyed_rank;

static int compare_keys(const void *left_key, const void *right_key) {
  const keyed_rank *left = left_key;
  const keyed_rank *right = right_key;
  int order = strcmp(left->name, right->name);
  if (order == 0) {
    order = (left->figure < right->figure) - (left->figure > right->figure);
  }
  return order ? order
               : lp_compare((int64_t)left->by_self, (int64_t)right->by_self);
}

static double sort_figure(lp_sort sort, const lp_function_total *total) {
  double calls = (double)total->calls.all;
  switch (sort) {
  case LP_SORT_TOTAL:
    return (double)total->figures.total_ns;
  case LP_SORT_CALLS:
    return calls;
  case LP_SORT_PER_CALL:
    return calls > 0 ? (double)total->figures.total_ns / calls : 0;
  case LP_SORT_BYTES:
    return (double)total->figures.bytes;
  case LP_SORT_LIVE:
    return (double)total->figures.live_bytes;
  default:
    return 0;
  }
}

static void sort_functions(lp_report *report, lp_ranking ranking) {
  lp_sort sort = report->view.sort;
  keyed_rank *keys = lp_report_array(report, ranking.count, sizeof *keys);
  if (keys == NULL) {
    return;
  }
  for (size_t rank = 0; rank < ranking.count; rank++) {
    size_t index = ranking.items[rank].index;
    keys[rank] = (keyed_rank){
        sort == LP_SORT_NAME ? report->profile->functions[index].name : "",
        sort_figure(sort, &report->totals.functions[index]), rank,
        ranking.items[rank]};
  }
  qsort(keys, ranking.count, sizeof *keys, compare_keys);
  for (size_t rank = 0; rank < ranking.count; rank++) {
    ranking.items[rank] = keys[rank].rank;
  }
}

bool lp_check_live(const lineprof_profile *profile, lineprof_error *error) {
  return lp_knows_live(profile) ||
         lineprof_fail(
             error, LINEPROF_ERROR_USAGE,
             "--sort live needs live bytes, and this profile has none; %s",
             profile->measures & LINEPROF_MEASURES_LIVE
                 ? "no collection finished in it, so record for longer"
                 : lp_how_to_measure(profile, LINEPROF_MEASURES_LIVE).text);
}

static bool check_sort(const lp_report *report, lineprof_error *error) {
  lp_sort sort = report->view.sort;
  if ((sort == LP_SORT_CALLS || sort == LP_SORT_PER_CALL) &&
      !lp_measured(report, LINEPROF_MEASURES_COUNTS)) {
    return lineprof_fail(
        error, LINEPROF_ERROR_USAGE,
        "--sort %s needs counts of calls, and this profile "
        "has none; %s",
        lp_sort_names[sort],
        lp_how_to_measure(report->profile, LINEPROF_MEASURES_COUNTS).text);
  }
  if (sort == LP_SORT_BYTES &&
      !lp_measured(report, LINEPROF_MEASURES_ALLOCATIONS)) {
    return lineprof_fail(
        error, LINEPROF_ERROR_USAGE,
        "--sort bytes needs allocations, and this profile has "
        "none; %s",
        lp_how_to_measure(report->profile, LINEPROF_MEASURES_ALLOCATIONS).text);
  }
  return sort != LP_SORT_LIVE || lp_check_live(report->profile, error);
}

/* ---- Writing ----------------------------------------------------------- */

typedef struct request {
  lp_view_body *body;
  bool *possible;
  lineprof_error *error;
} request;

static bool check_choice(const lp_report *report, lp_ranking functions,
                         lineprof_error *error) {
  const lineprof_view *view = &report->view;
  bool filtered = view->includes != NULL || view->excludes != NULL;
  return view->function == NULL || functions.count > 0 ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "no function that ran%s matches '%.200s'; give a name "
                       "or FILE:LINE from --format functions --all",
                       filtered ? " and passes the filters" : "",
                       view->function);
}

static void put_view(lp_report *report, const void *context) {
  const request *wanted = context;
  lp_ranking functions = lp_rank_functions(report, LP_BY_SELF);
  if (report->view.function != NULL) {
    keep_chosen(report, &functions);
  }
  sort_functions(report, functions);
  *wanted->possible = check_sort(report, wanted->error) &&
                      check_choice(report, functions, wanted->error);
  if (*wanted->possible && !report->out_of_memory) {
    lp_put_header(report);
    wanted->body(report, functions);
    lp_put_meanings(report);
  }
}

bool lp_write_view(const lineprof_profile *profile, const lineprof_view *view,
                   lp_view_body *body, FILE *out, lineprof_error *error) {
  bool possible = false;
  request wanted = {body, &possible, error};
  return lp_write_report(profile, view, put_view, &wanted, out, error) &&
         possible;
}

void lp_put_function_title(lp_report *report, size_t function) {
  const lp_function_total *total = &report->totals.functions[function];
  lp_sink *sink = &report->sink;
  lp_end_line(sink);
  lp_begin_style(report, LP_STYLE_BOLD);
  lp_put_function(report, (int)function, true);
  lp_end_style(report, LP_STYLE_BOLD);
  lp_put(sink, "\ntotal ");
  lp_put_share(report, total->figures.total_ns);
  lp_put(sink, ", self ");
  lp_put_share(report, total->figures.self_ns);
  lp_put_calls(report, lp_true_calls(report, (int)function, total->calls));
  lp_end_line(sink);
}
