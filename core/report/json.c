/* The figures per line and function, for programs. See docs/reports.md. */
#include "profile/layout.h"
#include "report/excess.h"

#include <limits.h>
#include <string.h>

/* Every object opens with a fixed member, so the others all follow a comma. */
static void put_key(lp_report *report, const char *key) {
  lp_put(&report->sink, ", \"");
  lp_put(&report->sink, key);
  lp_put(&report->sink, "\": ");
}

static void put_number(lp_report *report, const char *key, int64_t value) {
  put_key(report, key);
  lp_put_integer(&report->sink, value);
}

static void put_measured(lp_report *report, unsigned measure, const char *key,
                         int64_t value) {
  if (lp_measured(report, measure)) {
    put_number(report, key, value);
  }
}

static void put_flag(lp_report *report, const char *key, bool value) {
  put_key(report, key);
  lp_put(&report->sink, value ? "true" : "false");
}

static void put_string(lp_report *report, const char *key, const char *value) {
  put_key(report, key);
  lp_put_json_text(&report->sink, lp_text_of(value));
}

/* Names recur, so an endless label would multiply the size of the output. */
static void put_name(lp_report *report, const char *before, const char *name) {
  lp_put(&report->sink, before);
  lp_put_json_text(&report->sink, (lp_text){name, strnlen(name, PATH_MAX)});
}

static void put_hits(lp_report *report, const lp_figures *figures) {
  if (!lp_lacks_hits(figures)) {
    put_measured(report, LINEPROF_MEASURES_COUNTS, "hits", figures->hits);
  }
}

static void put_calls(lp_report *report, int callee, lp_calls calls) {
  if (calls.all == 0 && report->profile->functions[callee].uncounted) {
    return;
  }
  put_measured(report, LINEPROF_MEASURES_COUNTS, "calls", calls.all);
  put_measured(report, LINEPROF_MEASURES_COUNTS, "tail_calls", calls.tail);
  put_measured(report, LINEPROF_MEASURES_RECURSION, "recursive_calls",
               calls.recursive);
}

static void put_figures(lp_report *report, const lp_figures *figures) {
  put_number(report, "self_ns", figures->self_ns);
  put_number(report, "total_ns", figures->total_ns);
  put_number(report, "own_ns", figures->own_ns);
  put_measured(report, LINEPROF_MEASURES_COLLECTOR, "collector_ns",
               figures->collector_ns);
  put_measured(report, LINEPROF_MEASURES_COMPILER, "compiled_ns",
               figures->compiled_ns);
  put_measured(report, LINEPROF_MEASURES_COMPILER, "interpreted_ns",
               figures->interpreted_ns);
  put_measured(report, LINEPROF_MEASURES_ALLOCATIONS, "bytes", figures->bytes);
  put_measured(report, LINEPROF_MEASURES_ALLOCATIONS, "allocations",
               figures->allocations);
  if (lp_knows_live(report->profile)) {
    put_number(report, "live_bytes", figures->live_bytes);
    put_number(report, "live_objects", figures->live_objects);
  }
}

static void put_callees(lp_report *report, const lp_line_total *line) {
  put_key(report, "callees");
  lp_put(&report->sink, "[");
  for (size_t index = 0; index < line->callee_count; index++) {
    const lp_callee *callee = &line->callees[index];
    put_name(report, index > 0 ? ", {\"name\": " : "{\"name\": ",
             report->profile->functions[callee->function].name);
    put_number(report, "function", callee->function);
    put_calls(report, callee->function, callee->calls);
    put_number(report, "total_ns", callee->time_ns);
    lp_put(&report->sink, "}");
  }
  lp_put(&report->sink, "]");
}

static void put_aborts(lp_report *report, const lp_line_total *line) {
  put_key(report, "aborts");
  lp_put(&report->sink, "[");
  for (size_t index = 0; index < line->reason_count; index++) {
    put_name(report, index > 0 ? ", {\"reason\": " : "{\"reason\": ",
             line->reasons[index].text);
    put_number(report, "count", line->reasons[index].count);
    lp_put(&report->sink, "}");
  }
  lp_put(&report->sink, "]");
}

static void put_line(lp_report *report, const lp_line_total *line) {
  lp_put(&report->sink, "\n  {\"line\": ");
  lp_put_integer(&report->sink, line->line);
  put_hits(report, &line->figures);
  put_figures(report, &line->figures);
  if (line->figures.suspended_ns > 0) {
    put_number(report, "suspended_ns", line->figures.suspended_ns);
  }
  lp_text text = lp_line_text(report, line->source, line->line);
  if (text.bytes != NULL) {
    put_key(report, "text");
    lp_put_json_text(&report->sink, text);
  }
  if (lp_measured(report, LINEPROF_MEASURES_COMPILER)) {
    put_aborts(report, line);
  }
  put_callees(report, line);
  lp_put(&report->sink, "}");
}

static void put_file(lp_report *report, int index) {
  const lp_source *source = &report->profile->sources[index];
  const lp_source_total *total = &report->totals.sources[index];
  put_name(report, "\n {\"path\": ", source->name);
  put_number(report, "id", index);
  put_flag(report, "is_file", source->is_file);
  put_key(report, "lines");
  lp_put(&report->sink, "[");
  const char *separator = "";
  for (size_t line = 0; line < total->line_count; line++) {
    if (total->lines[line].line > 0) {
      lp_put(&report->sink, separator);
      put_line(report, &total->lines[line]);
      separator = ",";
    }
  }
  lp_put(&report->sink, "]}");
}

static void put_function(lp_report *report, int index) {
  const lp_function *function = &report->profile->functions[index];
  const lp_function_total *total = &report->totals.functions[index];
  put_name(report, "\n {\"name\": ", function->name);
  put_number(report, "id", index);
  put_string(report, "kind", lp_kind_names[function->kind]);
  if (function->source != LP_NONE) {
    put_name(report,
             ", \"path\": ", report->profile->sources[function->source].name);
    put_number(report, "file", function->source);
    put_number(report, "line", function->first_line);
    put_number(report, "last_line", function->last_line);
    put_hits(report, &total->figures);
  }
  if (function->uncounted) {
    put_flag(report, "uncounted", true);
  }
  put_calls(report, index, total->calls);
  put_figures(report, &total->figures);
  lp_put(&report->sink, "}");
}

static void put_files(lp_report *report) {
  const char *separator = "";
  lp_put(&report->sink, ",\n\"files\": [");
  for (int index = 0; (size_t)index < report->profile->source_count; index++) {
    if (lp_shows_source(report, index)) {
      lp_put(&report->sink, separator);
      put_file(report, index);
      separator = ",";
    }
  }
  lp_put(&report->sink, "]");
}

static void put_functions(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  const char *separator = "";
  lp_put(&report->sink, ",\n\"functions\": [");
  for (int index = 0; (size_t)index < profile->function_count; index++) {
    if (lp_shows_source(report, profile->functions[index].source)) {
      lp_put(&report->sink, separator);
      put_function(report, index);
      separator = ",";
    }
  }
  lp_put(&report->sink, "]");
}

/* ---- Spans ------------------------------------------------------------- */

/* What is on no line of a source has a function's name in place of a path. */
static void put_place(lp_report *report, const lp_line_total *line) {
  const lineprof_profile *profile = report->profile;
  put_name(report, "{\"name\": ", profile->functions[line->function].name);
  if (line->source != LP_NONE) {
    put_name(report, ", \"path\": ", profile->sources[line->source].name);
    put_number(report, "file", line->source);
    put_number(report, "line", line->line);
  }
}

static void put_excess(lp_report *report, const lp_excess *excess) {
  enum { MOST_CALLERS = 100 };
  put_place(report, excess->line);
  put_number(report, "time_ns", excess->time_ns);
  put_number(report, "excess_ns", excess->excess_ns);
  put_flag(report, "suspended", excess->suspended);
  put_key(report, "callers");
  lp_put(&report->sink, "[");
  int node = lp_calling_node(report, excess->node);
  for (int count = 0; node != LP_NONE && count < MOST_CALLERS; count++) {
    lp_put(&report->sink, count > 0 ? ", " : "");
    put_place(report, lp_line_of_node(report, node));
    lp_put(&report->sink, "}");
    node = lp_calling_node(report, node);
  }
  lp_put(&report->sink, "]}");
}

static void put_span(lp_report *report, const lp_explanation *slow) {
  lp_put(&report->sink, "\n  {\"start_ns\": ");
  lp_put_integer(&report->sink, slow->span->start_ns);
  put_number(report, "duration_ns", slow->span->duration_ns);
  put_number(report, "running_ns", slow->split_ns[LP_TIME_RUNNING]);
  put_measured(report, LINEPROF_MEASURES_COLLECTOR, "collecting_ns",
               slow->split_ns[LP_TIME_COLLECTING]);
  put_number(report, "suspended_ns", slow->split_ns[LP_TIME_SUSPENDED]);
  put_number(report, "unsampled_ns", slow->split_ns[LP_TIME_UNSAMPLED]);
  put_number(report, "overhead_ns", slow->span->overhead_ns);
  put_key(report, "lines");
  lp_put(&report->sink, "[");
  const char *separator = "\n   ";
  for (size_t index = 0; index < slow->line_count; index++) {
    const lp_line_total *line = slow->lines[index].line;
    if (line != NULL && lp_shows_source(report, line->source)) {
      lp_put(&report->sink, separator);
      put_excess(report, &slow->lines[index]);
      separator = ",\n   ";
    }
  }
  lp_put(&report->sink, "]}");
}

static void put_series(lp_report *report, const lp_series *series) {
  put_name(report, "\n {\"name\": ", series->name);
  put_number(report, "count", lp_count_spans(series));
  put_number(report, "unfinished", series->unfinished);
  if (series->bucket_count > 0) {
    put_number(report, "p50_ns", lp_percentile(series, 50));
    put_number(report, "p90_ns", lp_percentile(series, 90));
    put_number(report, "p99_ns", lp_percentile(series, 99));
    put_number(report, "max_ns", lp_percentile(series, 100));
  }
  put_key(report, "slowest");
  lp_put(&report->sink, "[");
  for (size_t index = 0; index < series->slowest_count; index++) {
    lp_explanation slow = lp_explain(report, series, &series->slowest[index]);
    lp_put(&report->sink, index > 0 ? "," : "");
    put_span(report, &slow);
  }
  lp_put(&report->sink, "]}");
}

static void put_spans(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  for (size_t index = 0; index < profile->series_count; index++) {
    lp_put(&report->sink, index > 0 ? "," : ",\n\"spans\": [");
    put_series(report, &profile->series[index]);
  }
  lp_put(&report->sink, profile->series_count > 0 ? "]" : "");
}

/* ---- The whole ---------------------------------------------------------- */

static void put_notes(lp_report *report) {
  put_flag(report, "incomplete", report->profile->incomplete);
  put_key(report, "notes");
  lp_put(&report->sink, "[");
  for (size_t index = 0; index < report->profile->note_count; index++) {
    lp_put(&report->sink, index > 0 ? ", " : "");
    lp_put_json_text(&report->sink, lp_text_of(report->profile->notes[index]));
  }
  lp_put(&report->sink, "]");
}

static void put_run(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  const lp_totals *totals = &report->totals;
  put_string(report, "runtime", profile->runtime);
  if (profile->language != NULL) {
    put_string(report, "language", profile->language);
  }
  put_string(report, "clock", profile->clock);
  put_string(report, "command", profile->command);
  put_number(report, "runs", profile->runs);
  put_number(report, "elapsed_ns", profile->elapsed_ns);
  put_number(report, "overhead_ns", profile->overhead_ns);
  put_number(report, "user_ns", profile->user_ns);
  put_number(report, "system_ns", profile->system_ns);
  if (lp_measured(report, LINEPROF_MEASURES_SAMPLES)) {
    put_number(report, "samples", profile->samples);
    put_number(report, "sample_ns", profile->sample_ns);
  }
  if (lp_measured(report, LINEPROF_MEASURES_COLLECTOR)) {
    if (!lp_measured(report, LINEPROF_MEASURES_NO_CYCLES)) {
      put_number(report, "collections", profile->collections);
    }
    put_number(report, "collector_ns", totals->collector_ns);
  }
  if (lp_measured(report, LINEPROF_MEASURES_COMPILER)) {
    put_number(report, "compiled_ns", totals->compiled_ns);
    put_number(report, "interpreted_ns", totals->interpreted_ns);
  }
  if (lp_measured(report, LINEPROF_MEASURES_ALLOCATIONS)) {
    put_number(report, "bytes", totals->bytes);
    put_number(report, "allocations", totals->allocations);
  }
  if (lp_knows_live(profile)) {
    put_number(report, "live_bytes", totals->live_bytes);
    put_number(report, "live_objects", totals->live_objects);
  }
  if (lp_measured(report, LINEPROF_MEASURES_LIVE)) {
    put_number(report, "young_bytes", profile->young_bytes);
    put_number(report, "live_collections", profile->live_collections);
  }
  lp_put(&report->sink, profile->is_interval ? ", \"interval\": true" : "");
  if (lp_measured(report, LINEPROF_MEASURES_HEAP)) {
    put_number(report, "peak_bytes", profile->peak_bytes);
    put_number(report, "growth_bytes", profile->growth_bytes);
  }
}

static void put_report(lp_report *report, const void *context) {
  (void)context;
  put_name(report, "{\"engine\": ", report->profile->engine);
  put_run(report);
  put_notes(report);
  put_files(report);
  put_functions(report);
  put_spans(report);
  lp_put(&report->sink, "}\n");
}

bool lineprof_write_json(const lineprof_profile *profile,
                         const lineprof_view *view, FILE *out,
                         lineprof_error *error) {
  return lp_write_report(profile, view, put_report, NULL, out, error);
}
