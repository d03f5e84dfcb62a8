#include "report/memory.h"

#include "report/table.h"

#include <stdlib.h>

enum { EXCERPT_WIDTH = 60, DOUBT_FACTOR = 2 };

static int64_t amount_of(const lp_figures *figures, bool by_live) {
  return by_live ? figures->live_bytes : figures->bytes;
}

static int compare_bytes(const void *left_rank, const void *right_rank) {
  const struct lp_rank *left = left_rank;
  const struct lp_rank *right = right_rank;
  int order = lp_compare(right->figures->bytes, left->figures->bytes);
  return order ? order
               : lp_compare((int64_t)left->index, (int64_t)right->index);
}

static int compare_live(const void *left_rank, const void *right_rank) {
  const struct lp_rank *left = left_rank;
  const struct lp_rank *right = right_rank;
  int order = lp_compare(right->figures->live_bytes, left->figures->live_bytes);
  return order ? order : compare_bytes(left, right);
}

lp_ranking lp_rank_by_memory(lp_report *report, bool by_live) {
  const lp_totals *totals = &report->totals;
  lp_ranking ranking = {
      lp_report_array(report, totals->line_count, sizeof *ranking.items), 0};
  if (ranking.items == NULL) {
    return ranking;
  }
  for (size_t index = 0; index < totals->line_count; index++) {
    const lp_line_total *line = &totals->lines[index];
    if (amount_of(&line->figures, by_live) != 0 &&
        lp_shows_source(report, line->source)) {
      ranking.items[ranking.count++] =
          (struct lp_rank){.index = index, .figures = &line->figures};
    }
  }
  qsort(ranking.items, ranking.count, sizeof *ranking.items,
        by_live ? compare_live : compare_bytes);
  return ranking;
}

int64_t lp_memory_whole(const lp_report *report, bool by_live) {
  return by_live ? report->totals.live_gain : report->totals.bytes;
}

int lp_put_memory_place(const lp_report *report, lp_sink *sink, size_t index) {
  const lp_line_total *line = &report->totals.lines[index];
  if (line->source == LP_NONE) {
    const char *name = report->profile->functions[line->function].name;
    return lp_put_shown(sink, lp_text_of(name), LP_NAME_WIDTH);
  }
  return lp_put_place(sink, report->names[line->source].brief, line->line);
}

static void put_excerpt(lp_report *report, const lp_line_total *line) {
  if (line->source == LP_NONE) {
    return;
  }
  lp_text text = lp_line_text(report, line->source, line->line);
  if (text.bytes != NULL) {
    lp_put(&report->sink, ": ");
    lp_put_shown(&report->sink, lp_skip_blanks(text), EXCERPT_WIDTH);
  }
}

bool lp_youth_casts_doubt(const lineprof_profile *profile, int64_t answer) {
  return profile->young_bytes > 0 &&
         profile->young_bytes > answer / DOUBT_FACTOR;
}

void lp_put_young_caveat(lp_report *report, int64_t answer) {
  if (lp_youth_casts_doubt(report->profile, answer)) {
    lp_put_format(&report->sink, " (but %s is too young to judge)",
                  lp_format_bytes(report->profile->young_bytes).text);
  }
}

void lp_put_memory_answer(lp_report *report, bool by_live) {
  /* By whether it is live, then by whether that is a change. */
  static const struct {
    const char *verb, *whole, *nobody;
  } words[] = {{"allocated", "all", "No line allocated anything"},
               {"keeps", "all that is live", "No line keeps anything alive"},
               {"grew by", "all that grew", "No line's live bytes grew"}};
  int kind = by_live + (by_live && report->profile->is_interval);
  lp_sink *sink = &report->sink;
  lp_ranking lines = lp_rank_by_memory(report, by_live);
  int64_t amount = lines.count ? amount_of(lines.items->figures, by_live) : 0;
  if (amount <= 0) {
    lp_put(sink, words[kind].nobody);
    if (by_live) {
      lp_put_young_caveat(report, 0);
    }
    return;
  }
  lp_put_memory_place(report, sink, lines.items->index);
  lp_put_format(
      sink, " %s %s, %s of %s", words[kind].verb, lp_format_bytes(amount).text,
      lp_format_percent(amount, lp_memory_whole(report, by_live)).text,
      words[kind].whole);
  if (by_live) {
    lp_put_young_caveat(report, amount);
  }
  put_excerpt(report, &report->totals.lines[lines.items->index]);
}

void lp_put_live_totals(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  const lp_totals *totals = &report->totals;
  lp_sink *sink = &report->sink;
  if (!lp_knows_live(profile)) {
    lp_put_format(sink, "not known, as no collection finished%s; %s",
                  profile->is_interval ? " in this interval" : "",
                  lp_format_bytes(profile->young_bytes).text);
  } else {
    lp_put_format(sink, "%s in %s object%s after %s collection%s; %s more",
                  lp_live_bytes_cell(report, totals->live_bytes).text,
                  lp_live_objects_cell(report, totals->live_objects).text,
                  lp_plural(totals->live_objects),
                  lp_format_count(profile->live_collections).text,
                  lp_plural(profile->live_collections),
                  lp_format_bytes(profile->young_bytes).text);
  }
  lp_put(sink, " is too young to judge");
}
