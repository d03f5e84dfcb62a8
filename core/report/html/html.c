/*
 * Writes the page, with the profile in it as JSON. What is numerous goes in
 * arrays without keys; page/profile.js reads them in the same order.
 */
#include "report/html/html.h"

#include "profile/layout.h"
#include "report/header.h"
#include "report/html/data.h"
#include "report/html/spans.h"
#include "report/meanings.h"

/* The last four are left out in pairs where they are zero. */
static void put_figures(lp_sink *sink, const lp_figures *figures) {
  lp_html_integer(sink, ",[", figures->hits);
  lp_html_integer(sink, ",", figures->self_ns);
  lp_html_integer(sink, ",", figures->total_ns);
  lp_html_integer(sink, ",", figures->own_ns);
  lp_html_integer(sink, ",", figures->collector_ns);
  lp_html_integer(sink, ",", figures->bytes);
  lp_html_integer(sink, ",", figures->allocations);
  if (figures->uncounted || figures->compiled_ns > 0 || figures->live_bytes) {
    lp_html_integer(sink, ",", figures->uncounted);
    lp_html_integer(sink, ",", figures->compiled_ns);
  }
  if (figures->live_bytes != 0) {
    lp_html_integer(sink, ",", figures->live_bytes);
    lp_html_integer(sink, ",", figures->live_objects);
  }
  lp_put_char(sink, ']');
}

static void put_calls(lp_report *report, int callee, lp_calls counted) {
  lp_sink *sink = &report->sink;
  lp_calls calls = lp_true_calls(report, callee, counted);
  lp_html_integer(sink, ",[", calls.all);
  lp_html_integer(sink, ",", calls.tail);
  lp_html_integer(sink, ",", calls.recursive);
  lp_put_char(sink, ']');
}

/* The page shows the terminal's header, so that no warning is missed in one. */
static void put_header(lp_report *report, const void *context) {
  (void)context;
  lp_put_header(report);
}

static void put_run(lp_report *report) {
  lp_sink *sink = &report->sink;
  lp_html_text(sink, "{\"command\":", report->profile->command);
  lp_html_text(sink, ",\"runtime\":", report->profile->runtime);
  if (report->profile->language != NULL) {
    lp_html_text(sink, ",\"language\":", report->profile->language);
  }
  lp_html_rendered(report, ",\"header\":", put_header, NULL);
  lp_html_integer(sink, ",\"programNs\":", report->totals.program_ns);
  lp_html_integer(sink, ",\"noiseNs\":", lp_noise_floor(report));
  lp_html_text(sink, ",\"unit\":", report->unit.name);
  lp_html_integer(sink, ",\"stepNs\":", report->unit.step_ns);
  lp_html_integer(sink, ",\"decimals\":", report->unit.decimals);
  lp_html_boolean(
      sink, ",\"hasCounts\":", lp_measured(report, LINEPROF_MEASURES_COUNTS));
  lp_html_boolean(sink, ",\"hasRecursion\":",
                  lp_measured(report, LINEPROF_MEASURES_RECURSION));
  lp_html_boolean(sink, ",\"hasCollector\":",
                  lp_measured(report, LINEPROF_MEASURES_COLLECTOR));
  lp_html_boolean(sink, ",\"hasCompiler\":",
                  lp_measured(report, LINEPROF_MEASURES_COMPILER));
  lp_html_boolean(sink, ",\"hasLive\":", lp_knows_live(report->profile));
  lp_html_boolean(sink, ",\"isInterval\":", report->profile->is_interval);
  lp_html_boolean(sink, ",\"hasAllocations\":",
                  lp_measured(report, LINEPROF_MEASURES_ALLOCATIONS));
  lp_put_char(sink, '}');
}

/* Each writes one item of a list, but for its closing bracket. */
typedef void item_writer(lp_report *report, size_t index);

static void put_source(lp_report *report, size_t index) {
  lp_sink *sink = &report->sink;
  int source = (int)index;
  bool shown = lp_shows_source(report, source);
  lp_html_text(sink, "[", report->names[index].path);
  lp_html_text(sink, ",", report->names[index].brief);
  lp_html_boolean(sink, ",", shown);
  put_figures(sink, &report->totals.sources[index].figures);
  int64_t count = shown ? lp_count_text_lines(report, source) : 0;
  lp_put(sink, ",[");
  for (int64_t line = 1; line <= count; line++) {
    lp_put(sink, line > 1 ? ",\"" : "\"");
    lp_html_characters(sink, lp_line_text(report, source, line));
    lp_put_char(sink, '"');
  }
  lp_put_char(sink, ']');
}

static void put_function(lp_report *report, size_t index) {
  lp_sink *sink = &report->sink;
  const lp_function *function = &report->profile->functions[index];
  lp_html_text(sink, "[", function->name);
  lp_html_text(sink, ",", lp_kind_names[function->kind]);
  lp_html_boolean(sink, ",", lp_shows_source(report, function->source));
  lp_html_integer(sink, ",", function->source);
  lp_html_integer(sink, ",", function->first_line);
  put_figures(sink, &report->totals.functions[index].figures);
  put_calls(report, (int)index, report->totals.functions[index].calls);
  const char *meaning = lp_meaning_of(function);
  if (meaning != NULL) {
    lp_html_text(sink, ",", meaning);
  }
}

/* A line that is filtered out keeps its index, and nothing else. */
static void put_line(lp_report *report, size_t index) {
  lp_sink *sink = &report->sink;
  const lp_line_total *line = &report->totals.lines[index];
  lp_put_char(sink, '[');
  if (!lp_shows_source(report, line->source)) {
    return;
  }
  lp_html_integer(sink, "", line->function);
  lp_html_integer(sink, ",", line->line);
  put_figures(sink, &line->figures);
  lp_put(sink, ",[");
  for (size_t place = 0; place < line->callee_count; place++) {
    const lp_callee *callee = &line->callees[place];
    lp_html_integer(sink, place > 0 ? ",[" : "[", callee->function);
    lp_html_integer(sink, ",", callee->time_ns);
    put_calls(report, callee->function, callee->calls);
    lp_put_char(sink, ']');
  }
  lp_put_char(sink, ']');
  for (size_t place = 0; place < line->reason_count; place++) {
    lp_html_text(sink, ",[", line->reasons[place].text);
    lp_html_integer(sink, ",", line->reasons[place].count);
    lp_put_char(sink, ']');
  }
}

static void put_edge(lp_report *report, size_t index) {
  lp_sink *sink = &report->sink;
  const lp_edge *edge = &report->profile->edges[index];
  lp_html_integer(sink, "[", edge->caller);
  lp_html_integer(sink, ",", edge->line);
  lp_html_integer(sink, ",", edge->callee);
  lp_html_integer(sink, ",", edge->entry_ns);
  put_calls(report, edge->callee,
            (lp_calls){edge->calls, edge->tail_calls, edge->recursive_calls});
}

static void put_node(lp_report *report, size_t index) {
  lp_sink *sink = &report->sink;
  const lp_node *node = &report->profile->nodes[index];
  lp_html_integer(sink, "[", node->parent);
  lp_html_integer(sink, ",", node->function);
  lp_html_integer(sink, ",", node->line);
  lp_html_integer(sink, ",", node->self_ns);
}

static void put_list(lp_report *report, const char *key, size_t count,
                     item_writer *put_item) {
  lp_put_format(&report->sink, ",\n\"%s\":[", key);
  for (size_t index = 0; index < count; index++) {
    lp_put(&report->sink, index > 0 ? ",\n" : "");
    put_item(report, index);
    lp_put_char(&report->sink, ']');
  }
  lp_put_char(&report->sink, ']');
}

static void put_ranking(lp_sink *sink, const char *key, lp_ranking ranking) {
  lp_put_format(sink, ",\n\"%s\":[", key);
  for (size_t place = 0; place < ranking.count; place++) {
    lp_html_integer(sink, place > 0 ? "," : "",
                    (int64_t)ranking.items[place].index);
  }
  lp_put_char(sink, ']');
}

static void put_page(lp_report *report, const void *context) {
  (void)context;
  const lineprof_profile *profile = report->profile;
  lp_sink *sink = &report->sink;
  lp_put(sink, lp_html_before_data);
  lp_put(sink, "{\"run\":");
  put_run(report);
  put_list(report, "sources", profile->source_count, put_source);
  put_list(report, "functions", profile->function_count, put_function);
  put_list(report, "lines", report->totals.line_count, put_line);
  put_list(report, "edges", profile->edge_count, put_edge);
  put_list(report, "nodes", profile->node_count, put_node);
  lp_html_spans(report);
  put_ranking(sink, "rankedLines", lp_rank_lines(report));
  put_ranking(sink, "rankedFunctions", lp_rank_functions(report, LP_BY_SELF));
  put_ranking(sink, "rankedSources", lp_rank_sources(report));
  lp_put_char(sink, '}');
  lp_put(sink, lp_html_after_data);
}

bool lp_write_html(const lineprof_profile *profile, const lineprof_view *view,
                   FILE *out, lineprof_error *error) {
  return lp_write_report(profile, view, put_page, NULL, out, error);
}
