#include "compare/memory_changes.h"

#include "compare/change_tables.h"
#include "profile/subtract.h"
#include "report/memory.h"
#include "report/table.h"

#include <stdlib.h>

enum { CODE_WIDTH = 60 };

typedef struct change {
  int side; /* a line goes by its new place, if it still exists */
  int line;
  int64_t bytes[LP_SIDES];
} change;

typedef struct change_list {
  change *items;
  size_t count;
} change_list;

static const lineprof_profile *profile_of(const lp_match *match, int side) {
  return match->reports[side]->profile;
}

static bool both_measure(const lp_match *match, unsigned measure) {
  return profile_of(match, LP_OLD)->measures &
         profile_of(match, LP_NEW)->measures & measure;
}

/* An interval has changes in live bytes, which are not the same as amounts. */
static bool both_know_live(const lp_match *match) {
  const lineprof_profile *old = profile_of(match, LP_OLD);
  const lineprof_profile *new = profile_of(match, LP_NEW);
  return lp_knows_live(old) && lp_knows_live(new) && !old->is_interval &&
         !new->is_interval;
}

bool lp_follows_a_heap(const lp_match *match) {
  return both_know_live(match) && lp_share_recording(profile_of(match, LP_OLD),
                                                     profile_of(match, LP_NEW));
}

void lp_warn_of_live(const lp_match *match) {
  const lineprof_profile *old = profile_of(match, LP_OLD);
  const lineprof_profile *new = profile_of(match, LP_NEW);
  if (both_know_live(match) ||
      !((old->measures | new->measures) & LINEPROF_MEASURES_LIVE)) {
    return;
  }
  lp_put_format(&match->reports[LP_NEW]->sink,
                "Warning: live bytes are left out: %s.\n",
                !both_measure(match, LINEPROF_MEASURES_LIVE)
                    ? "only one run recorded them"
                : old->is_interval || new->is_interval
                    ? "an interval has only their change"
                    : "one profile ends before any collection did");
}

/* ---- Lines ------------------------------------------------------------- */

/* A forged profile can have live bytes below zero. */
static int64_t at_least_zero(int64_t bytes) { return bytes > 0 ? bytes : 0; }

static int64_t growth_of(const change *item) {
  return item->bytes[LP_NEW] - item->bytes[LP_OLD];
}

static int64_t bytes_at(const lp_report *report, int line, bool live) {
  if (line == LP_NONE) {
    return 0;
  }
  const lp_figures *figures = &report->totals.lines[line].figures;
  return live ? at_least_zero(figures->live_bytes) : figures->bytes;
}

static int compare_places(const change *left, const change *right) {
  int order = lp_compare(right->side, left->side);
  return order ? order : lp_compare(left->line, right->line);
}

static int compare_growths(const void *left, const void *right) {
  int order = lp_compare(growth_of(right), growth_of(left));
  return order ? order : compare_places(left, right);
}

static int compare_sizes(const void *left, const void *right) {
  int order = lp_compare(llabs(growth_of(right)), llabs(growth_of(left)));
  return order ? order : compare_places(left, right);
}

static void add_change(const lp_match *match, change_list *list, int old_line,
                       int new_line, bool live) {
  int side = new_line == LP_NONE ? LP_OLD : LP_NEW;
  const lp_report *report = match->reports[side];
  change item = {side,
                 side == LP_OLD ? old_line : new_line,
                 {bytes_at(match->reports[LP_OLD], old_line, live),
                  bytes_at(match->reports[LP_NEW], new_line, live)}};
  const lp_line_total *line = &report->totals.lines[item.line];
  /* What is on no line has no partner, and shows only in the whole. */
  if (growth_of(&item) != 0 && line->line > 0 &&
      lp_shows_source(report, line->source)) {
    list->items[list->count++] = item;
  }
}

/* In one heap what grew comes first; between runs, what changed most. */
static change_list list_changes(const lp_match *match, bool live) {
  const lp_pairing *lines = &match->lines;
  size_t room = (size_t)lines->counts[LP_OLD] + (size_t)lines->counts[LP_NEW];
  change_list list = {
      lp_report_array(match->reports[LP_NEW], room, sizeof(change)), 0};
  if (list.items == NULL) {
    return list;
  }
  for (int line = 0; line < lines->counts[LP_OLD]; line++) {
    add_change(match, &list, line, lines->partners[LP_OLD][line], live);
  }
  for (int line = 0; line < lines->counts[LP_NEW]; line++) {
    if (lp_is_single(lines, LP_NEW, line)) {
      add_change(match, &list, LP_NONE, line, live);
    }
  }
  qsort(list.items, list.count, sizeof(change),
        lp_follows_a_heap(match) ? compare_growths : compare_sizes);
  return list;
}

static void put_line(const lp_match *match, const change *item,
                     const char *between) {
  lp_sink *sink = &match->reports[LP_NEW]->sink;
  lp_report *report = match->reports[item->side];
  const lp_line_total *line = &report->totals.lines[item->line];
  lp_text text = lp_trim(lp_line_text(report, line->source, line->line));
  lp_put_memory_place(report, sink, (size_t)item->line);
  lp_put(sink, between);
  lp_put_shown(sink, text, CODE_WIDTH);
}

void lp_put_growth_answer(const lp_match *match) {
  lp_report *out = match->reports[LP_NEW];
  change_list list = list_changes(match, true);
  lp_begin_style(out, LP_STYLE_BOLD);
  if (list.count > 0 && growth_of(list.items) > 0) {
    lp_put_format(&out->sink, "Live bytes grew most, by %s",
                  lp_format_bytes(growth_of(list.items)).text);
    lp_put_young_caveat(out, growth_of(list.items));
    lp_put(&out->sink, ", at ");
    put_line(match, list.items, ": ");
  } else {
    lp_put(&out->sink, "No line's live bytes grew");
    lp_put_young_caveat(out, 0);
  }
  lp_end_style(out, LP_STYLE_BOLD);
  lp_end_line(&out->sink);
}

static void put_table(const lp_match *match, bool live, const char *heading) {
  static const char columns[] = "%9s  %9s  %10s  ";
  lp_report *out = match->reports[LP_NEW];
  change_list list = list_changes(match, live);
  size_t top = (size_t)out->view.top;
  if (list.count == 0) {
    return;
  }
  lp_put_heading(out, heading);
  lp_put_format(&out->sink, columns, "Old", "New", "Change");
  lp_put(&out->sink, "Line\n");
  for (size_t rank = 0; rank < list.count && rank < top; rank++) {
    const change *item = &list.items[rank];
    lp_put_format(&out->sink, columns,
                  lp_format_bytes(item->bytes[LP_OLD]).text,
                  lp_format_bytes(item->bytes[LP_NEW]).text,
                  lp_format_change(growth_of(item), lp_format_bytes).text);
    put_line(match, item, "  ");
    lp_end_line(&out->sink);
  }
  if (list.count > top) {
    lp_put_format(&out->sink, "(%s more; --top shows them)\n",
                  lp_format_count((int64_t)(list.count - top)).text);
  }
}

void lp_put_memory_changes(const lp_match *match) {
  if (both_know_live(match)) {
    put_table(match, true,
              lp_follows_a_heap(match) ? "Lines whose live bytes grew most"
                                       : "Lines whose live bytes changed most");
  }
  if (both_measure(match, LINEPROF_MEASURES_ALLOCATIONS)) {
    put_table(match, false, "Lines whose bytes allocated changed most");
  }
}

void lp_put_whole_memory(const lp_match *match) {
  lp_sink *sink = &match->reports[LP_NEW]->sink;
  const lp_report *old = match->reports[LP_OLD];
  const lp_report *new = match->reports[LP_NEW];
  if (both_measure(match, LINEPROF_MEASURES_ALLOCATIONS)) {
    lp_put_whole_bytes(sink, "allocated", old->totals.bytes, new->totals.bytes);
  }
  if (both_know_live(match)) {
    lp_put_whole_bytes(sink, "live", at_least_zero(old->totals.live_bytes),
                       at_least_zero(new->totals.live_bytes));
  }
  if (both_measure(match, LINEPROF_MEASURES_HEAP)) {
    lp_put_whole_bytes(sink, "peak heap", old->profile->peak_bytes,
                       new->profile->peak_bytes);
  }
}
