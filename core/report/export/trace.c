/*
 * The Trace Event format's JSON, for Perfetto. Each name of spans is a process,
 * with a counter of their durations over time, and a slice for each slow one.
 */
#include "report/excess.h"
#include "report/export/export.h"

#include <inttypes.h>

enum { LISTED_LINES = 10 };

/* The format's unit is the microsecond. */
static void put_time(lp_sink *sink, const char *key, int64_t time_ns) {
  lp_put_format(sink, ",\"%s\":%" PRId64 ".%03d", key, time_ns / 1000,
                (int)(time_ns % 1000));
}

static void put_milliseconds(lp_sink *sink, int64_t time_ns) {
  int64_t size = time_ns < 0 ? -time_ns : time_ns;
  lp_put_format(sink, "%s%" PRId64 ".%06d", time_ns < 0 ? "-" : "",
                size / 1000000, (int)(size % 1000000));
}

static void put_argument(lp_sink *sink, const char *key, int64_t time_ns) {
  lp_put_format(sink, ",\"%s\":", key);
  put_milliseconds(sink, time_ns);
}

static void begin_event(lp_sink *sink, char phase, const char *name,
                        size_t process) {
  lp_put_format(sink, ",\n{\"ph\":\"%c\",\"pid\":%zu,\"name\":", phase,
                process);
  lp_put_json_text(sink, lp_text_of(name));
}

static void put_counter(lp_sink *sink, size_t process, int64_t time_ns,
                        lp_period period) {
  begin_event(sink, 'C', "duration in ms:", process);
  put_time(sink, "ts", time_ns);
  lp_put(sink, ",\"args\":{\"longest\":");
  put_milliseconds(sink, period.max_ns);
  put_argument(sink, "mean", period.total_ns / period.count);
  lp_put(sink, "}}");
}

static void put_place(lp_report *report, const lp_line_total *line) {
  const char *place = "(no sample)";
  if (line != NULL) {
    place = line->line == 0
                ? report->profile->functions[line->function].name
                : lp_arena_format(&report->arena, "%s:%d",
                                  report->names[line->source].path, line->line);
  }
  report->out_of_memory |= place == NULL;
  lp_put_json_text(&report->sink, lp_text_of(place ? place : ""));
}

static void put_arguments(lp_report *report, const lp_explanation *slow) {
  lp_sink *sink = &report->sink;
  lp_put(sink, ",\"args\":{\"lines\":[");
  for (size_t index = 0; index < slow->line_count && index < LISTED_LINES;
       index++) {
    lp_put(sink, index > 0 ? ",{\"line\":" : "{\"line\":");
    put_place(report, slow->lines[index].line);
    put_argument(sink, "time_ms", slow->lines[index].time_ns);
    put_argument(sink, "excess_ms", slow->lines[index].excess_ns);
    lp_put(sink, "}");
  }
  lp_put(sink, "]");
  put_argument(sink, "typical_ms", slow->typical_ns);
  put_argument(sink, "running_ms", slow->split_ns[LP_TIME_RUNNING]);
  if (lp_measured(report, LINEPROF_MEASURES_COLLECTOR)) {
    put_argument(sink, "collecting_ms", slow->split_ns[LP_TIME_COLLECTING]);
  }
  put_argument(sink, "suspended_ms", slow->split_ns[LP_TIME_SUSPENDED]);
  lp_put(sink, "}");
}

/* Slices that overlap without nesting cannot share a track. These are async. */
static void put_slice(lp_report *report, const lp_series *series,
                      size_t process, size_t index) {
  lp_sink *sink = &report->sink;
  const lp_span *span = &series->slowest[index];
  lp_explanation slow = lp_explain(report, series, span);
  for (int is_end = 0; is_end < 2; is_end++) {
    begin_event(sink, is_end ? 'e' : 'b', series->name, process);
    lp_put_format(sink, ",\"tid\":%zu,\"cat\":\"slowest\",\"id\":%zu", process,
                  process * LP_MOST_KEPT + index);
    put_time(sink, "ts", span->start_ns + is_end * span->duration_ns);
    if (!is_end) {
      put_arguments(report, &slow);
    }
    lp_put(sink, "}");
  }
}

static void put_series(lp_report *report, const lp_series *series,
                       size_t process) {
  lp_sink *sink = &report->sink;
  begin_event(sink, 'M', "process_name", process);
  lp_put(sink, ",\"args\":{\"name\":");
  lp_put_json_text(sink, lp_text_of(series->name));
  lp_put(sink, "}}");
  for (size_t index = 0; index < series->period_count; index++) {
    lp_period period = series->periods[index];
    put_counter(sink, process, (int64_t)period.period << series->period_bits,
                period);
  }
  for (size_t index = 0; index < series->slowest_count; index++) {
    put_slice(report, series, process, index);
  }
}

void lp_put_trace(lp_report *report, const void *context) {
  (void)context;
  size_t count = 0;
  const lp_series **ranked = lp_rank_series(report, &count);
  lp_put(&report->sink, "{\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":1,\"name\":"
                        "\"process_sort_index\",\"args\":{\"sort_index\":0}}");
  for (size_t index = 0; index < count; index++) {
    put_series(report, ranked[index], index + 1);
  }
  lp_put(&report->sink, "],\n\"displayTimeUnit\":\"ms\"}\n");
}
