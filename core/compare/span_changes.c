#include "compare/span_changes.h"

#include "compare/catalog.h"
#include "report/excess.h"
#include "report/table.h"

enum { WIDTH = 10 };

typedef struct pair {
  const lp_series *sides[LP_SIDES]; /* NULL on a side that has no such span */
} pair;

/* Pairs by name, and keeps the order in which names are first given. */
static void add_side(lp_report *report, int side, lp_catalog *pairs) {
  size_t count = 0;
  const lp_series **ranked = lp_rank_series(report, &count);
  for (size_t index = 0; index < count; index++) {
    int number = lp_catalog_add(pairs, lp_text_of(ranked[index]->name));
    report->out_of_memory |= number == LP_NONE;
    if (number != LP_NONE) {
      ((pair *)lp_catalog_row(pairs, number))->sides[side] = ranked[index];
    }
  }
}

static void put_side(lp_sink *sink, const char *caption,
                     const lp_series *series) {
  lp_put_format(sink, "  %-6s%*s", caption, WIDTH,
                series ? lp_format_count(lp_count_spans(series)).text : "-");
  for (int which = 0; series != NULL && which < LP_PERCENTILES; which++) {
    lp_put_format(
        sink, "%*s", WIDTH,
        lp_format_duration(lp_percentile(series, lp_percentiles[which].percent))
            .text);
  }
  lp_end_line(sink);
}

static void put_ratios(lp_sink *sink, const pair *both) {
  lp_put_format(sink, "  %-6s%*s", "Change", WIDTH, "");
  for (int which = 0; which < LP_PERCENTILES; which++) {
    double old = (double)lp_percentile(both->sides[LP_OLD],
                                       lp_percentiles[which].percent);
    double new = (double)lp_percentile(both->sides[LP_NEW],
                                       lp_percentiles[which].percent);
    if (old == 0) {
      lp_put_format(sink, "%*s", WIDTH, "-");
    } else if (new < 10 * old) {
      lp_put_format(sink, "%+*.0f%%", WIDTH - 1, 100 * (new - old) / old);
    } else {
      lp_put_format(sink, "%*.0fx", WIDTH - 1, new / old);
    }
  }
  lp_end_line(sink);
}

static void put_pair(lp_report *out, const pair *both) {
  const lp_series *old = both->sides[LP_OLD];
  const lp_series *new = both->sides[LP_NEW];
  lp_put_string(out, (new != NULL ? new : old)->name, LP_NAME_WIDTH);
  lp_end_line(&out->sink);
  put_side(&out->sink, "Old", old);
  put_side(&out->sink, "New", new);
  if (old != NULL && new != NULL) {
    put_ratios(&out->sink, both);
  }
}

void lp_put_span_changes(const lp_changes *changes) {
  lp_report *const *reports = changes->match.reports;
  lp_report *out = reports[LP_NEW];
  lp_catalog pairs = {.row_size = sizeof(pair)};
  if (changes->compares[LP_METRIC_TIME]) {
    add_side(out, LP_NEW, &pairs);
    add_side(reports[LP_OLD], LP_OLD, &pairs);
  }
  if (pairs.count > 0) {
    lp_put_heading(out, "Durations of spans");
    lp_put_format(&out->sink, "%8s%*s%*s%*s%*s%*s\n", "", WIDTH, "Count", WIDTH,
                  "p50", WIDTH, "p90", WIDTH, "p99", WIDTH, "Max");
  }
  int shown = 0;
  for (; shown < (int)pairs.count && shown < out->view.top; shown++) {
    put_pair(out, lp_catalog_row(&pairs, shown));
  }
  if (shown < (int)pairs.count) {
    lp_put_format(&out->sink, "(%d more; --top shows more)\n",
                  (int)pairs.count - shown);
  }
  lp_catalog_free(&pairs);
}
