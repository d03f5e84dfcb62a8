/* An LCOV tracefile, for genhtml and coverage services. */
#include "report/export/export.h"
#include "report/export/labels.h"

#include <stdlib.h>
#include <string.h>

typedef struct record {
  const char *path;
  int source;
} record;

typedef struct writer {
  lp_report *report;
  const char **labels;
  int *first_function;          /* by source */
  int *next_function;           /* by function, within its source */
  const lp_line_total **starts; /* by function: the line of its FN record */
  bool *is_start;               /* by line of the totals */
} writer;

static void put_count(lp_sink *sink, const char *key, int64_t count) {
  lp_put(sink, key);
  lp_put_integer(sink, count);
  lp_end_line(sink);
}

static void put_named(lp_sink *sink, const char *key, int64_t number,
                      const char *name) {
  lp_put(sink, key);
  lp_put_integer(sink, number);
  lp_put_char(sink, ',');
  lp_put(sink, name);
  lp_end_line(sink);
}

/* A function that ran is covered, even if its call preceded the recording. */
static int64_t count_runs(const lp_function_total *total) {
  return total->calls.all > 0 ? total->calls.all : total->figures.hits > 0;
}

static void put_functions(const writer *out, int source) {
  lp_report *report = out->report;
  int64_t found = 0;
  int64_t hit = 0;
  for (int index = out->first_function[source]; index != LP_NONE;
       index = out->next_function[index]) {
    put_named(&report->sink, "FN:", out->starts[index]->line,
              out->labels[index]);
  }
  for (int index = out->first_function[source]; index != LP_NONE;
       index = out->next_function[index]) {
    int64_t runs = count_runs(&report->totals.functions[index]);
    put_named(&report->sink, "FNDA:", runs, out->labels[index]);
    found++;
    hit += runs > 0;
  }
  put_count(&report->sink, "FNF:", found);
  put_count(&report->sink, "FNH:", hit);
}

static bool has_count(const lp_line_total *line) {
  return line->line > 0 && !lp_lacks_hits(&line->figures);
}

static void put_lines(lp_sink *sink, const lp_source_total *source) {
  int64_t found = 0;
  int64_t hit = 0;
  for (size_t index = 0; index < source->line_count; index++) {
    const lp_line_total *line = &source->lines[index];
    if (has_count(line)) {
      lp_put_format(sink, "DA:%d", line->line);
      put_count(sink, ",", line->figures.hits);
      found++;
      hit += line->figures.hits > 0;
    }
  }
  put_count(sink, "LF:", found);
  put_count(sink, "LH:", hit);
}

static void put_record(const writer *out, const record *file) {
  lp_sink *sink = &out->report->sink;
  lp_put(sink, "TN:\nSF:");
  lp_put(sink, file->path);
  lp_end_line(sink);
  put_functions(out, file->source);
  put_lines(sink, &out->report->totals.sources[file->source]);
  lp_put(sink, "end_of_record\n");
}

/*
 * The top level of a file has no line of its own. And readers take a function
 * that is listed without a count for one that never ran.
 */
static bool is_listed(const lp_report *report, int index) {
  const lp_function *function = &report->profile->functions[index];
  return function->source != LP_NONE && function->first_line > 0 &&
         (!function->uncounted ||
          count_runs(&report->totals.functions[index]) > 0);
}

static const lp_line_total *counted_heading(const writer *out, int index) {
  const lp_function *function = &out->report->profile->functions[index];
  const lp_line_total *line = lp_find_code_from(
      &out->report->totals.sources[function->source], function->first_line);
  return line != NULL && line->line == function->first_line && has_count(line)
             ? line
             : NULL;
}

/* Readers take the functions of one line for one function with many names. */
static const lp_line_total *first_free_line(const writer *out, int index) {
  const lp_totals *totals = &out->report->totals;
  const lp_line_total *taken = NULL;
  size_t count = out->report->profile->functions[index].site_count;
  for (size_t site = 0; site < count; site++) {
    const lp_line_total *line = totals->functions[index].lines[site];
    if (has_count(line) && !out->is_start[line - totals->lines]) {
      return line;
    }
    taken = taken == NULL && has_count(line) ? line : taken;
  }
  return taken;
}

typedef const lp_line_total *start_finder(const writer *out, int index);

/*
 * Since version 2.1, genhtml wants a count on the line where a function starts.
 * A heading often has no code, so a line of the body then stands for it.
 */
static void find_starts(const writer *out, start_finder *find) {
  const lp_report *report = out->report;
  for (int index = 0; (size_t)index < report->profile->function_count;
       index++) {
    if (out->starts[index] == NULL && is_listed(report, index)) {
      const lp_line_total *start = out->starts[index] = find(out, index);
      if (start != NULL) {
        out->is_start[start - report->totals.lines] = true;
      }
    }
  }
}

static void link_functions(const writer *out) {
  const lineprof_profile *profile = out->report->profile;
  for (size_t index = 0; index < profile->source_count; index++) {
    out->first_function[index] = LP_NONE;
  }
  for (int index = (int)profile->function_count - 1; index >= 0; index--) {
    const lp_function *function = &profile->functions[index];
    if (out->starts[index] != NULL) {
      out->next_function[index] = out->first_function[function->source];
      out->first_function[function->source] = index;
    }
  }
}

/* A lone carriage return ends a line of a script, but not one of genhtml's. */
static bool has_plain_line_ends(const lp_source *source) {
  const char *text = source->text;
  for (size_t at = 0; at + 1 < source->size; at++) {
    if (text[at] == '\r' && text[at + 1] != '\n' &&
        (at == 0 || text[at - 1] != '\n')) {
      return false;
    }
  }
  return true;
}

/* genhtml gives up at a file that it cannot open, or that has too few lines. */
static bool can_be_opened(const lp_source *source) {
  return source->is_file && source->text != NULL && source->size > 0 &&
         lp_is_plain_path(source->name) && has_plain_line_ends(source);
}

bool lp_lcov_has_files(const lineprof_profile *profile,
                       const lineprof_view *view) {
  for (size_t index = 0; index < profile->source_count; index++) {
    const lp_source *source = &profile->sources[index];
    if (can_be_opened(source) && lp_view_shows(view, source)) {
      return true;
    }
  }
  return false;
}

static int compare_records(const void *left_record, const void *right_record) {
  const record *left = left_record;
  const record *right = right_record;
  int order = strcmp(left->path, right->path);
  return order ? order : lp_compare(left->source, right->source);
}

static size_t list_records(const lp_report *report, record *records) {
  size_t count = 0;
  for (int index = 0; (size_t)index < report->profile->source_count; index++) {
    const lp_source *source = &report->profile->sources[index];
    if (can_be_opened(source) && lp_shows_source(report, index)) {
      records[count++] = (record){source->name, index};
    }
  }
  qsort(records, count, sizeof *records, compare_records);
  return count;
}

void lp_put_lcov(lp_report *report, const void *context) {
  (void)context;
  const lineprof_profile *profile = report->profile;
  writer out = {
      report,
      lp_label_functions(report, LP_LABEL_IN_FILE, ","),
      lp_report_array(report, profile->source_count, sizeof(int)),
      lp_report_array(report, profile->function_count, sizeof(int)),
      lp_report_array(report, profile->function_count, sizeof(lp_line_total *)),
      lp_report_array(report, report->totals.line_count, sizeof(bool))};
  record *records =
      lp_report_array(report, profile->source_count, sizeof *records);
  if (report->out_of_memory) {
    return;
  }
  find_starts(&out, counted_heading);
  find_starts(&out, first_free_line);
  link_functions(&out);
  size_t count = list_records(report, records);
  for (size_t index = 0; index < count; index++) {
    /* Readers would add the lines of two texts of a path, so the last wins. */
    if (index + 1 == count ||
        strcmp(records[index].path, records[index + 1].path) != 0) {
      put_record(&out, &records[index]);
    }
  }
}
