/* Callgrind's format, for KCachegrind and callgrind_annotate. */
#include "report/export/export.h"
#include "report/export/graph.h"
#include "report/export/labels.h"

/* An entry of the format's table of files, or of functions. */
typedef struct symbol {
  const char *name;
  bool defined;
} symbol;

typedef struct writer {
  lp_report *report;
  lp_sink *sink;
  symbol *files;     /* by source, with the lack of one at LP_NONE */
  symbol *functions; /* by function, with the host at LP_NONE */
  const lp_edge_list *calls;
} writer;

static const struct event {
  unsigned measure;
  const char *name;
  const char *description;
} counted_events[] = {
    {LINEPROF_MEASURES_COUNTS, "Hits", "Line hits (self only)"},
    {LINEPROF_MEASURES_ALLOCATIONS, "Bytes", "Bytes allocated (self only)"},
    {LINEPROF_MEASURES_ALLOCATIONS, "Allocations", "Allocations (self only)"}};

enum { COUNTED_EVENTS = sizeof counted_events / sizeof *counted_events };

static void put_costs(const writer *out, const lp_site *site) {
  const int64_t counts[COUNTED_EVENTS] = {site->hits, site->bytes,
                                          site->allocations};
  lp_put_integer(out->sink, site->self_ns);
  for (size_t index = 0; index < COUNTED_EVENTS; index++) {
    if (lp_measured(out->report, counted_events[index].measure)) {
      lp_put_char(out->sink, ' ');
      lp_put_integer(out->sink, counts[index]);
    }
  }
  lp_end_line(out->sink);
}

static void put_sums(const writer *out, const char *key) {
  const lp_totals *totals = &out->report->totals;
  lp_site sums = {.self_ns = totals->program_ns,
                  .bytes = totals->bytes,
                  .allocations = totals->allocations};
  for (size_t index = 0; index < totals->line_count; index++) {
    sums.hits += totals->lines[index].figures.hits;
  }
  lp_put(out->sink, key);
  put_costs(out, &sums);
}

static void put_field(const writer *out, const char *key, const char *text) {
  const char *label = lp_label_text(out->report, text);
  lp_put(out->sink, key);
  lp_put(out->sink, label != NULL ? label : "");
  lp_end_line(out->sink);
}

static void put_events(const writer *out) {
  lp_put_format(out->sink, "event: ns : Time (ns, %s clock)\n",
                out->report->profile->clock);
  for (size_t index = 0; index < COUNTED_EVENTS; index++) {
    const struct event *event = &counted_events[index];
    if (lp_measured(out->report, event->measure)) {
      lp_put_format(out->sink, "event: %s : %s\n", event->name,
                    event->description);
    }
  }
  lp_put(out->sink, "events: ns");
  for (size_t index = 0; index < COUNTED_EVENTS; index++) {
    if (lp_measured(out->report, counted_events[index].measure)) {
      lp_put_format(out->sink, " %s", counted_events[index].name);
    }
  }
  lp_end_line(out->sink);
}

/* callgrind_annotate ends the header at "events:". */
static void put_header(const writer *out) {
  const lineprof_profile *profile = out->report->profile;
  lp_put_format(out->sink,
                "# callgrind format\nversion: 1\ncreator: lineprof %s\n",
                lineprof_version());
  put_field(out, "cmd: ", profile->command);
  put_field(out, "desc: Engine: ", profile->engine);
  if (!lp_measured(out->report, LINEPROF_MEASURES_COUNTS)) {
    put_field(out, "desc: Note: ",
              "Calls were not counted. Each calling line shows one.");
  }
  for (size_t index = 0; index < profile->note_count; index++) {
    put_field(out, "desc: Note: ", profile->notes[index]);
  }
  lp_put(out->sink, "positions: line\n");
  put_events(out);
  put_sums(out, "summary: ");
}

/* A name always follows its number, so it may itself start like one. */
static void put_symbol(const writer *out, const char *key, symbol *table,
                       int index) {
  lp_put_format(out->sink, "%s=(%d)", key, index + 2);
  if (!table[index].defined) {
    table[index].defined = true;
    lp_put_char(out->sink, ' ');
    lp_put(out->sink, table[index].name);
  }
  lp_end_line(out->sink);
}

/*
 * Readers add up the calls into a function for its total, so a call costs only
 * the time that was not in the callee already. They take the cost of no calls
 * for the caller's own, so time without a call is written as one call.
 */
static void put_call(const writer *out, const lp_edge *edge) {
  if (edge->calls == 0 && edge->entry_ns == 0) {
    return;
  }
  const lp_function *callee = &out->report->profile->functions[edge->callee];
  put_symbol(out, "cfi", out->files, callee->source);
  put_symbol(out, "cfn", out->functions, edge->callee);
  lp_put(out->sink, "calls=");
  lp_put_integer(out->sink, edge->calls > 0 ? edge->calls : 1);
  lp_put_format(out->sink, " %d\n%d ", callee->first_line, edge->line);
  lp_put_integer(out->sink, edge->entry_ns);
  lp_end_line(out->sink);
}

static void put_site(const writer *out, const lp_site *site) {
  lp_put_integer(out->sink, site->line);
  lp_put_char(out->sink, ' ');
  put_costs(out, site);
}

static void put_heading(const writer *out, int source, int function) {
  lp_end_line(out->sink);
  put_symbol(out, "fl", out->files, source);
  put_symbol(out, "fn", out->functions, function);
}

static void put_function(const writer *out, int index) {
  const lp_function *function = &out->report->profile->functions[index];
  lp_edge_list calls = out->calls[index];
  size_t next = 0;
  bool begun = false;
  for (size_t place = 0; place < function->site_count; place++) {
    const lp_site *site = &function->sites[place];
    bool makes_calls =
        next < calls.count && calls.edges[next].line == site->line;
    bool only_called = function->site_count == 1 &&
                       out->report->totals.functions[index].calls.all > 0;
    if (!site->self_ns && !site->hits && !site->allocations && !makes_calls &&
        !only_called) {
      continue;
    }
    if (!begun) {
      put_heading(out, function->source, index);
      begun = true;
    }
    put_site(out, site);
    while (next < calls.count && calls.edges[next].line == site->line) {
      put_call(out, &calls.edges[next++]);
    }
  }
}

/* Without it, what both the host and a script call would lose time. */
static void put_host(const writer *out) {
  put_heading(out, LP_NONE, LP_NONE);
  put_site(out, &(lp_site){0});
  for (size_t index = 0; index < out->calls[LP_NONE].count; index++) {
    put_call(out, &out->calls[LP_NONE].edges[index]);
  }
}

static symbol *make_symbols(lp_report *report, const char *first,
                            const char *const *names, size_t count) {
  symbol *table = lp_report_array(report, count + 1, sizeof *table);
  if (table == NULL || names == NULL) {
    return NULL;
  }
  table[0].name = first;
  for (size_t index = 0; index < count; index++) {
    table[index + 1].name = names[index];
  }
  return table + 1;
}

/* Readers open the files, so a path keeps its bytes where it can. */
static const char **name_files(lp_report *report) {
  const char **names = lp_label_sources(report);
  for (size_t index = 0; names && index < report->profile->source_count;
       index++) {
    const char *path = report->names[index].path;
    if (report->profile->sources[index].is_file && lp_is_plain_path(path)) {
      names[index] = path;
    }
  }
  return names;
}

void lp_put_callgrind(lp_report *report, const void *context) {
  (void)context;
  const lineprof_profile *profile = report->profile;
  const char **labels = lp_label_functions(report, LP_LABEL_FULL, "");
  writer out = {.report = report,
                .sink = &report->sink,
                .files = make_symbols(report, "???", name_files(report),
                                      profile->source_count),
                .functions = make_symbols(report, "(host)", labels,
                                          profile->function_count),
                .calls = lp_group_edges(report)};
  if (out.files == NULL || out.functions == NULL || out.calls == NULL) {
    return;
  }
  put_header(&out);
  put_host(&out);
  for (int index = 0; (size_t)index < profile->function_count; index++) {
    put_function(&out, index);
  }
  put_sums(&out, "\ntotals: ");
}
