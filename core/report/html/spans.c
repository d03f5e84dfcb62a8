#include "report/html/spans.h"

#include "report/html/data.h"
#include "report/stutter.h"

enum { MOST_LINES = 20, MOST_CALLERS = 12 };

static void put_place(lp_sink *sink, const char *before,
                      const lp_line_total *line) {
  lp_put(sink, before);
  lp_html_integer(sink, "[", line->function);
  lp_html_integer(sink, ",", line->line);
  lp_put_char(sink, ']');
}

static void put_line(lp_report *report, const lp_excess *excess) {
  lp_sink *sink = &report->sink;
  int node = excess->node;
  lp_html_integer(sink, "{\"timeNs\":", excess->time_ns);
  lp_html_integer(sink, ",\"excessNs\":", excess->excess_ns);
  lp_html_boolean(sink, ",\"suspended\":", excess->suspended);
  if (node != LP_NONE) {
    put_place(sink, ",\"place\":", excess->line);
    if (node != report->totals.script_nodes[node]) {
      lp_html_integer(sink,
                      ",\"inside\":", report->profile->nodes[node].function);
    }
    node = lp_calling_node(report, node);
  }
  lp_put(sink, ",\"callers\":[");
  for (int count = 0; node != LP_NONE && count < MOST_CALLERS; count++) {
    put_place(sink, count > 0 ? "," : "", lp_line_of_node(report, node));
    node = lp_calling_node(report, node);
  }
  lp_put(sink, "]}");
}

static void put_span(lp_report *report, const lp_explanation *slow) {
  lp_sink *sink = &report->sink;
  lp_html_integer(sink, "{\"startNs\":", slow->span->start_ns);
  lp_html_integer(sink, ",\"durationNs\":", slow->span->duration_ns);
  for (int kind = 0; kind < LP_TIME_KINDS; kind++) {
    lp_html_text(sink, kind > 0 ? "],[" : ",\"split\":[[", lp_time_kinds[kind]);
    lp_html_integer(sink, ",", slow->split_ns[kind]);
  }
  lp_put(sink, "]],\"lines\":[");
  int count = 0;
  for (size_t index = 0; index < slow->line_count && count < MOST_LINES;
       index++) {
    const lp_line_total *line = slow->lines[index].line;
    if (line == NULL || lp_shows_source(report, line->source)) {
      lp_put(sink, count++ > 0 ? "," : "");
      put_line(report, &slow->lines[index]);
    }
  }
  lp_put(sink, "]}");
}

static void put_periods(lp_sink *sink, const lp_series *series) {
  lp_html_integer(sink, ",\"periodNs\":", INT64_C(1) << series->period_bits);
  lp_put(sink, ",\"periods\":[");
  for (size_t index = 0; index < series->period_count; index++) {
    const lp_period *period = &series->periods[index];
    lp_html_integer(sink, index > 0 ? ",[" : "[", period->period);
    lp_html_integer(sink, ",", period->count);
    lp_html_integer(sink, ",", period->total_ns);
    lp_html_integer(sink, ",", period->max_ns);
    lp_put_char(sink, ']');
  }
  lp_put_char(sink, ']');
}

static void put_series(lp_report *report, const lp_series *series) {
  lp_sink *sink = &report->sink;
  lp_html_text(sink, "{\"name\":", series->name);
  lp_html_integer(sink, ",\"count\":", lp_count_spans(series));
  for (int which = 0; which < LP_PERCENTILES; which++) {
    lp_html_integer(sink, which > 0 ? "," : ",\"percentilesNs\":[",
                    lp_percentile(series, lp_percentiles[which].percent));
  }
  lp_put_char(sink, ']');
  put_periods(sink, series);
  lp_put(sink, ",\"slowest\":[");
  for (size_t index = 0; index < series->slowest_count; index++) {
    lp_explanation slow = lp_explain(report, series, &series->slowest[index]);
    lp_put(sink, index > 0 ? ",\n" : "");
    put_span(report, &slow);
  }
  lp_put(sink, "]}");
}

static void put_stutter(lp_report *report, const void *worst) {
  lp_put_stutter(report, worst);
}

void lp_html_spans(lp_report *report) {
  lp_sink *sink = &report->sink;
  size_t count = 0;
  const lp_series **ranked = lp_rank_series(report, &count);
  lp_put(sink, ",\n\"spans\":[");
  for (size_t index = 0; index < count; index++) {
    lp_put(sink, index > 0 ? ",\n" : "");
    put_series(report, ranked[index]);
  }
  lp_put_char(sink, ']');
  lp_explanation worst = lp_find_worst_span(report);
  if (worst.span != NULL) {
    lp_html_rendered(report, ",\n\"stutter\":{\"text\":", put_stutter, &worst);
    lp_html_text(sink, ",\"name\":", worst.series->name);
    lp_html_integer(sink, ",\"span\":", worst.span - worst.series->slowest);
    lp_put_char(sink, '}');
  }
}
