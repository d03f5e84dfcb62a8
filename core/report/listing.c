/* The default report: where the time goes, then the source that spent it. */
#include "report/annotate.h"
#include "report/header.h"
#include "report/hottest.h"
#include "report/meanings.h"

enum {
  CONTEXT_LINES = 2,   /* shown on each side of a warm line */
  SHORT_FUNCTION = 20, /* with no more lines of code, nothing is folded */
  LONGEST_BRIDGE = 3,  /* lines without code that are shown, not folded */
  CALLER_FACTOR = 10,  /* a total counts this much less than own time */
  WARM_FRACTION = 20   /* a line with 1/20 of its function's total is warm */
};

static bool reaches_threshold(const lp_report *report, int64_t time_ns) {
  return lp_share(report, time_ns) >= report->view.threshold;
}

static bool has_run(const lp_line_total *line) {
  return line->figures.hits > 0 || line->figures.total_ns > 0 ||
         line->callee_count > 0;
}

static void put_time_and_share(lp_report *report, const char *label,
                               int64_t time_ns) {
  lp_put_format(&report->sink, "%s %s (%s)", label,
                lp_format_duration(time_ns).text,
                lp_format_percent(time_ns, report->totals.program_ns).text);
}

static void end_heading(lp_report *report, const lp_table *table, int source) {
  if (report->profile->sources[source].text == NULL) {
    lp_put(&report->sink, "; no source text");
  }
  lp_end_line(&report->sink);
  lp_put_source_captions(report, table);
}

/* ---- One function, with its cold parts folded -------------------------- */

typedef struct block {
  lp_report *report;
  const lp_table *table;
  const lp_function *function;
  const lp_function_total *total;
  const lp_source_total *source;
  int64_t written; /* the last line that has been written or folded */
} block;

static bool is_warm(const block *at, const lp_line_total *line) {
  int64_t total_ns = line->figures.total_ns;
  return has_run(line) &&
         (reaches_threshold(at->report, total_ns) ||
          total_ns >= at->total->figures.total_ns / WARM_FRACTION);
}

static bool is_near_warm(const block *at, size_t site) {
  const lp_function *function = at->function;
  size_t first = site > CONTEXT_LINES ? site - CONTEXT_LINES : 1;
  for (size_t near = first;
       near <= site + CONTEXT_LINES && near < function->site_count; near++) {
    int distance = function->sites[near].line - function->sites[site].line;
    if (distance >= -CONTEXT_LINES && distance <= CONTEXT_LINES &&
        is_warm(at, at->total->lines[near])) {
      return true;
    }
  }
  return false;
}

/* Folding a single line would save no room. */
static bool is_shown(const block *at, size_t site) {
  size_t count = at->function->site_count;
  return count <= SHORT_FUNCTION + 1 || is_near_warm(at, site) ||
         ((site == 1 || is_near_warm(at, site - 1)) &&
          (site == count - 1 || is_near_warm(at, site + 1)));
}

/* Brings the block up to `line`, by writing a short gap or folding it. */
static void bridge_to(block *at, int64_t line) {
  int source = at->function->source;
  if (line <= at->written + 1 ||
      line > lp_count_text_lines(at->report, source)) {
    return;
  }
  const lp_line_total *code = lp_find_code_from(at->source, at->written + 1);
  if (line - at->written - 1 > LONGEST_BRIDGE ||
      (code != NULL && code->line < line)) {
    lp_put_fold(at->report, at->table);
    return;
  }
  while (++at->written < line) {
    lp_put_plain_line(at->report, at->table, source, at->written);
  }
}

static void put_block_line(block *at, const lp_line_total *line) {
  bridge_to(at, line->line);
  lp_put_code_line(at->report, at->table, line);
  at->written = line->line;
}

/* Any figures on the defining line are those of the enclosing function. */
static void put_definition(block *at) {
  const lp_function *function = at->function;
  int first = function->first_line;
  /* A top level has no such line, and starts with its code. */
  int start =
      first > 0 || function->site_count == 1 ? first : function->sites[1].line;
  at->written = start - 1;
  bool opens = function->site_count == 1 || function->sites[1].line > first ||
               (function->sites[1].line == first && !is_shown(at, 1));
  if (opens && lp_line_text(at->report, function->source, first).bytes) {
    lp_put_plain_line(at->report, at->table, function->source, first);
    at->written = first;
  }
}

static void put_function_heading(const block *at, int index) {
  lp_report *report = at->report;
  const lp_function_total *total = at->total;
  lp_end_line(&report->sink);
  lp_begin_style(report, LP_STYLE_BOLD);
  lp_put_function(report, index, true);
  lp_end_style(report, LP_STYLE_BOLD);
  lp_end_line(&report->sink);
  put_time_and_share(report, "total", total->figures.total_ns);
  put_time_and_share(report, ", self", total->figures.self_ns);
  lp_put_calls(report, total->calls);
  end_heading(report, at->table, at->function->source);
}

static void put_function(lp_report *report, const lp_table *table, int index) {
  const lp_function *function = &report->profile->functions[index];
  block at = {report,
              table,
              function,
              &report->totals.functions[index],
              &report->totals.sources[function->source],
              0};
  put_function_heading(&at, index);
  put_definition(&at);
  for (size_t site = 1; site < function->site_count; site++) {
    if (is_shown(&at, site)) {
      put_block_line(&at, at.total->lines[site]);
    }
  }
  if (function->site_count > 1 && !is_shown(&at, function->site_count - 1)) {
    lp_put_fold(report, table);
  }
  const lp_line_total *unplaced = at.total->lines[0];
  if (is_warm(&at, unplaced)) {
    lp_put_code_line(report, table, unplaced);
  }
}

static bool is_hot(const lp_report *report, const lp_figures *figures) {
  return reaches_threshold(report, figures->own_ns) ||
         reaches_threshold(report, figures->total_ns / CALLER_FACTOR);
}

static void put_folded_count(lp_report *report, int64_t count,
                             int64_t self_ns) {
  lp_end_line(&report->sink);
  lp_put_format(&report->sink, "Not shown: %s colder function%s with ",
                lp_format_count(count).text, lp_plural(count));
  put_time_and_share(report, "self", self_ns);
  lp_put(&report->sink, ". --all lists whole files.");
  lp_end_line(&report->sink);
}

/* The first few are shown however cold, so that a filter always shows code. */
static void put_hot_functions(lp_report *report, const lp_table *table) {
  lp_ranking functions = lp_rank_functions(report, LP_BY_OWN);
  int64_t shown = 0;
  int64_t folded = 0;
  int64_t folded_ns = 0;
  for (size_t rank = 0; rank < functions.count; rank++) {
    const struct lp_rank *item = &functions.items[rank];
    if (report->profile->functions[item->index].source == LP_NONE) {
      continue;
    }
    if (shown < report->view.top || is_hot(report, item->figures)) {
      put_function(report, table, (int)item->index);
      shown++;
    } else {
      folded++;
      folded_ns += item->figures->self_ns;
    }
  }
  if (folded > 0) {
    put_folded_count(report, folded, folded_ns);
  }
}

/* ---- Whole files ------------------------------------------------------- */

static void put_text_lines(lp_report *report, const lp_table *table, int source,
                           int64_t first, int64_t last) {
  int64_t count = lp_count_text_lines(report, source);
  for (int64_t line = first; line <= last && line <= count; line++) {
    lp_put_plain_line(report, table, source, line);
  }
}

static void put_file_heading(lp_report *report, const lp_table *table,
                             int source) {
  lp_end_line(&report->sink);
  lp_begin_style(report, LP_STYLE_BOLD);
  lp_put_place(&report->sink, report->names[source].path, 0);
  lp_end_style(report, LP_STYLE_BOLD);
  lp_end_line(&report->sink);
  put_time_and_share(report, "self",
                     report->totals.sources[source].figures.self_ns);
  end_heading(report, table, source);
}

static void put_file(lp_report *report, const lp_table *table, int source) {
  const lp_source_total *total = &report->totals.sources[source];
  const lp_line_total *lines = total->lines;
  put_file_heading(report, table, source);
  int64_t written = 0;
  for (size_t index = 0; index < total->line_count; index++) {
    if (lines[index].line > 0) {
      put_text_lines(report, table, source, written + 1, lines[index].line - 1);
      lp_put_code_line(report, table, &lines[index]);
      written = lines[index].line;
    }
  }
  put_text_lines(report, table, source, written + 1, INT64_MAX);
  for (size_t index = 0; index < total->line_count; index++) {
    if (lines[index].line == 0 && has_run(&lines[index])) {
      lp_put_code_line(report, table, &lines[index]);
    }
  }
}

static void put_files(lp_report *report, const lp_table *table) {
  lp_ranking sources = lp_rank_sources(report);
  for (size_t rank = 0; rank < sources.count; rank++) {
    put_file(report, table, (int)sources.items[rank].index);
  }
}

/* ---- The whole listing ------------------------------------------------- */

static bool has_tail_calls(const lp_report *report) {
  for (size_t index = 0; index < report->profile->edge_count; index++) {
    if (report->profile->edges[index].tail_calls > 0) {
      return true;
    }
  }
  return false;
}

static void put_legend(lp_report *report) {
  lp_sink *sink = &report->sink;
  lp_put_heading(report, report->view.all ? "Source, hottest file first"
                                          : "Source, hottest function first");
  lp_put(sink, "A line's total is its self plus the callees (->) under it; "
               "\"-\" is no time seen.\n");
  if (has_tail_calls(report)) {
    lp_put(sink, "A tail call is under the line that waits for its result.\n");
  }
  if (lp_shows_collector(report)) {
    lp_put(sink, "\"gc\" is the part of the total spent on garbage collection "
                 "that the line caused.\n");
  }
}

/* A line that only waits has a total, and no time of its own to rank by. */
static bool has_line_with_time(const lp_report *report) {
  bool found = false;
  for (size_t index = 0; !found && index < report->totals.line_count; index++) {
    const lp_line_total *line = &report->totals.lines[index];
    found = line->figures.total_ns > 0 && line->source != LP_NONE &&
            lp_shows_source(report, line->source);
  }
  return found;
}

static void put_listing(lp_report *report, const void *context) {
  (void)context;
  lp_ranking lines = lp_rank_lines(report);

  lp_put_header(report);
  lp_put_hottest_lines(report, lines);
  lp_put_hottest_functions(report);
  lp_put_top_memory(report);
  if (lines.count > 0 || has_line_with_time(report)) {
    put_legend(report);
  } else {
    lp_put_heading(report, "There is no line that ran to show.");
  }
  lp_table table = lp_source_table(report);
  if (report->view.all) {
    put_files(report, &table);
  } else {
    put_hot_functions(report, &table);
  }
  lp_put_meanings(report);
}

bool lineprof_write_listing(const lineprof_profile *profile,
                            const lineprof_view *view, FILE *out,
                            lineprof_error *error) {
  if (view != NULL && (view->function != NULL || view->sort != LP_SORT_SELF)) {
    return lineprof_fail(
        error, LINEPROF_ERROR_USAGE,
        "the listing has no use for option '%s'; save the "
        "profile, and use 'lineprof report --format functions'",
        view->function != NULL ? "function" : "sort");
  }
  return lp_write_report(profile, view, put_listing, NULL, out, error);
}
