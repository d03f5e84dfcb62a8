#include "report/summary.h"

#include "os/output.h"
#include "report/annotate.h"
#include "report/header.h"
#include "report/memory.h"
#include "report/stutter.h"

#include <limits.h>
#include <string.h>

enum { HOT_LINES = 3, CONTEXT_LINES = 1 };

typedef struct summary {
  const lineprof_profile *profile;
  const char *path;
} summary;

/* Hot lines of one source, so close that their context touches. */
typedef struct excerpt {
  const lp_line_total *hottest;
  int64_t first;
  int64_t last;
} excerpt;

static void put_opening(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  lp_sink *sink = &report->sink;
  lp_put_format(sink, "lineprof: %s",
                lp_format_duration(report->totals.program_ns).text);
  lp_put_format(sink, " of %s time, ", profile->clock);
  lp_put_string(report, profile->engine, LP_NAME_WIDTH);
  lp_put(sink, " engine");
  if (lp_measured(report, LINEPROF_MEASURES_SAMPLES)) {
    lp_put_format(sink, ", %s sample%s", lp_format_count(profile->samples).text,
                  lp_plural(profile->samples));
  }
  if (lp_shows_collector(report)) {
    lp_put_format(sink, ", %s in garbage collection",
                  lp_format_percent(report->totals.collector_ns,
                                    report->totals.program_ns)
                      .text);
  }
  lp_end_line(sink);
}

static bool absorb(excerpt *into, const excerpt *other) {
  if (into->hottest->source != other->hottest->source ||
      into->hottest->line == 0 || other->hottest->line == 0 ||
      other->first > into->last + 1 || other->last < into->first - 1) {
    return false;
  }
  into->first = other->first < into->first ? other->first : into->first;
  into->last = other->last > into->last ? other->last : into->last;
  return true;
}

static size_t merge_excerpts(excerpt *excerpts, size_t count) {
  for (size_t into = 0; into < count; into++) {
    for (size_t other = into + 1; other < count; other++) {
      if (absorb(&excerpts[into], &excerpts[other])) {
        memmove(&excerpts[other], &excerpts[other + 1],
                (--count - other) * sizeof *excerpts);
        other = into; /* it has grown, and may now touch one that it missed */
      }
    }
  }
  return count;
}

static size_t choose_excerpts(lp_report *report, excerpt excerpts[HOT_LINES]) {
  lp_ranking lines = lp_rank_lines(report);
  size_t count = 0;
  for (; count < HOT_LINES && count < lines.count; count++) {
    const lp_line_total *line = &report->totals.lines[lines.items[count].index];
    if (count > 0 &&
        lp_share(report, line->figures.own_ns) < report->view.threshold) {
      break;
    }
    int64_t first = line->line > CONTEXT_LINES ? line->line - CONTEXT_LINES : 1;
    excerpts[count] =
        (excerpt){line, first, (int64_t)line->line + CONTEXT_LINES};
  }
  return merge_excerpts(excerpts, count);
}

static void put_excerpt(lp_report *report, const lp_table *table,
                        const excerpt *part) {
  const lp_line_total *hottest = part->hottest;
  int source = hottest->source;
  lp_begin_style(report, LP_STYLE_BOLD);
  lp_put_place(&report->sink, report->names[source].path, hottest->line);
  lp_end_style(report, LP_STYLE_BOLD);
  lp_put(&report->sink, " in ");
  lp_put_string(report, report->profile->functions[hottest->function].name,
                LP_NAME_WIDTH);
  lp_end_line(&report->sink);
  if (hottest->line == 0) {
    lp_put_code_line(report, table, hottest);
    return;
  }
  for (int64_t line = part->first; line <= part->last; line++) {
    const lp_line_total *code =
        lp_find_code_from(&report->totals.sources[source], line);
    if (code != NULL && code->line == line) {
      lp_put_code_line(report, table, code);
    } else if (lp_line_text(report, source, line).size > 0) {
      lp_put_plain_line(report, table, source, line);
    }
  }
}

/* Quotes a path so that the command can be pasted into a shell. */
static void put_shell_word(lp_sink *sink, const char *word) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789_+-./,:@%"
                              "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const char *quote = word[strspn(word, plain)] == '\0' ? "" : "'";
  lp_put(sink, *word == '-' ? "./" : "");
  lp_put(sink, quote);
  while (*word != '\0') {
    size_t length = strcspn(word, "'");
    lp_put_shown(sink, (lp_text){word, length}, INT_MAX);
    lp_put(sink, word[length] == '\'' ? "'\\''" : "");
    word += length + (word[length] == '\'');
  }
  lp_put(sink, quote);
}

/* Returns whether there was one. */
static bool put_worst_span(lp_report *report) {
  lp_explanation worst = lp_find_worst_span(report);
  if (worst.span != NULL) {
    lp_put(&report->sink, "lineprof: ");
    lp_put_stutter(report, &worst);
    lp_end_line(&report->sink);
  }
  return worst.span != NULL;
}

static void put_closing(lp_sink *sink, const char *path, bool has_spans) {
  path = lp_relative_path(path);
  lp_put(sink, "lineprof: saved ");
  lp_put_place(sink, path, 0);
  lp_put(sink, "; for more, run: lineprof report ");
  lp_put(sink, has_spans ? "--format spans " : "");
  put_shell_word(sink, path);
  lp_end_line(sink);
}

static void put_live(lp_report *report) {
  if (lp_knows_live(report->profile)) {
    lp_put(&report->sink, "lineprof: ");
    lp_put_memory_answer(report, true);
  } else {
    lp_put(&report->sink, "lineprof: live bytes are ");
    lp_put_live_totals(report);
  }
  lp_end_line(&report->sink);
}

static void put_summary(lp_report *report, const void *path) {
  excerpt excerpts[HOT_LINES];
  size_t count = choose_excerpts(report, excerpts);
  lp_table table = lp_source_table(report);
  put_opening(report);
  lp_put_caveats(report);
  if (count > 0) {
    lp_put_source_captions(report, &table);
  }
  for (size_t index = 0; index < count; index++) {
    put_excerpt(report, &table, &excerpts[index]);
  }
  if (lp_measured(report, LINEPROF_MEASURES_LIVE)) {
    put_live(report);
  }
  bool has_spans = put_worst_span(report);
  if (path != NULL) {
    put_closing(&report->sink, path, has_spans);
  }
}

static bool write_summary(const void *subject, FILE *out,
                          lineprof_error *error) {
  const summary *run = subject;
  return lp_write_report(run->profile, NULL, put_summary, run->path, out,
                         error);
}

bool lp_write_summary(const lineprof_profile *profile, const char *path,
                      FILE *out, lineprof_error *error) {
  return lp_write_stream(out, write_summary, &(summary){profile, path}, error);
}
