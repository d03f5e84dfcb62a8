#include "compare/compiled.h"

#include "report/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHARE_WIDTH = 7, CODE_WIDTH = 80, REASON_INDENT = 6 };

/* A line's compiled share moves by less than this from run to run. */
static const double usual_drift = 0.25;

typedef struct pair {
  const lp_line_total *lines[LP_SIDES]; /* NULL on a side that lacks it */
  int64_t size;                         /* the change in its interpreted time */
  size_t order;
} pair;

static const lp_line_total no_line;

static const lp_line_total *line_on(const pair *both, int side) {
  return both->lines[side] != NULL ? both->lines[side] : &no_line;
}

static bool has_reason(const lp_line_total *line, const char *text) {
  bool found = false;
  for (size_t index = 0; !found && index < line->reason_count; index++) {
    found = strcmp(line->reasons[index].text, text) == 0;
  }
  return found;
}

/* Counts the reasons that only one side has, and writes them if `out` is set.
 */
static size_t list_reasons(lp_report *out, const pair *both, int side) {
  const lp_line_total *line = line_on(both, side);
  size_t count = 0;
  for (size_t index = 0; index < line->reason_count; index++) {
    if (has_reason(line_on(both, !side), line->reasons[index].text)) {
      continue;
    }
    count++;
    if (out != NULL) {
      lp_put_padding(&out->sink, REASON_INDENT);
      lp_put(&out->sink, side == LP_OLD ? "- " : "+ ");
      lp_put_reason(out, line->reasons[index]);
      lp_end_line(&out->sink);
    }
  }
  return count;
}

static bool has_share_moved(const lp_match *match, const pair *both) {
  double shares[LP_SIDES];
  bool is_clear = false;
  for (int side = 0; side < LP_SIDES; side++) {
    const lp_figures *figures = &line_on(both, side)->figures;
    if (figures->self_ns == 0) {
      return false;
    }
    shares[side] = (double)figures->compiled_ns / (double)figures->self_ns;
    is_clear |= !lp_is_noise(match->reports[side], figures->self_ns);
  }
  return is_clear && fabs(shares[LP_NEW] - shares[LP_OLD]) > usual_drift;
}

static int shown_side(const pair *both) {
  return both->lines[LP_NEW] != NULL ? LP_NEW : LP_OLD;
}

/* Returns 1 if the pair has changed and passes the filters, and else 0. */
static size_t make_pair(const lp_match *match, const int items[LP_SIDES],
                        pair *both) {
  for (int side = 0; side < LP_SIDES; side++) {
    both->lines[side] = items[side] == LP_NONE
                            ? NULL
                            : &match->reports[side]->totals.lines[items[side]];
  }
  both->size = llabs(line_on(both, LP_NEW)->figures.interpreted_ns -
                     line_on(both, LP_OLD)->figures.interpreted_ns);
  const lp_line_total *line = line_on(both, shown_side(both));
  return line->line > 0 && line->source != LP_NONE &&
         lp_shows_source(match->reports[shown_side(both)], line->source) &&
         (has_share_moved(match, both) || list_reasons(NULL, both, LP_OLD) ||
          list_reasons(NULL, both, LP_NEW));
}

static int compare_pairs(const void *left_pair, const void *right_pair) {
  const pair *left = left_pair;
  const pair *right = right_pair;
  int order = lp_compare(right->size, left->size);
  return order ? order
               : lp_compare((int64_t)left->order, (int64_t)right->order);
}

static size_t rank_pairs(const lp_match *match, pair *pairs) {
  const lp_pairing *lines = &match->lines;
  size_t count = 0;
  for (int side = 0; side < LP_SIDES; side++) {
    for (int item = 0; item < lines->counts[side]; item++) {
      int items[LP_SIDES];
      items[side] = item;
      items[!side] = lines->partners[side][item];
      if (side == LP_OLD || items[LP_OLD] == LP_NONE) {
        pairs[count].order = count;
        count += make_pair(match, items, &pairs[count]);
      }
    }
  }
  qsort(pairs, count, sizeof *pairs, compare_pairs);
  return count;
}

static void put_pair(const lp_match *match, const pair *both) {
  lp_report *out = match->reports[LP_NEW];
  lp_report *owner = match->reports[shown_side(both)];
  const lp_line_total *line = line_on(both, shown_side(both));
  for (int side = 0; side < LP_SIDES; side++) {
    lp_cell share = lp_compiled_cell(&line_on(both, side)->figures);
    lp_put_format(&out->sink, "%*s  ", SHARE_WIDTH,
                  *share.text ? share.text : "-");
  }
  lp_put_place(&out->sink, owner->names[line->source].brief, line->line);
  lp_put_padding(&out->sink, LP_COLUMN_GAP);
  lp_put_shown(&out->sink,
               lp_trim(lp_line_text(owner, line->source, line->line)),
               CODE_WIDTH);
  lp_end_line(&out->sink);
  list_reasons(out, both, LP_OLD);
  list_reasons(out, both, LP_NEW);
}

static void put_whole(const lp_match *match) {
  lp_sink *sink = &match->reports[LP_NEW]->sink;
  for (int side = 0; side < LP_SIDES; side++) {
    const lp_totals *totals = &match->reports[side]->totals;
    lp_put_format(
        sink, "%*s  ", SHARE_WIDTH,
        lp_format_percent(totals->compiled_ns, totals->program_ns).text);
  }
  lp_put(sink, "the whole run\n");
}

void lp_put_compiler_changes(const lp_changes *changes) {
  const lp_match *match = &changes->match;
  lp_report *out = match->reports[LP_NEW];
  if (!lp_measured(match->reports[LP_OLD], LINEPROF_MEASURES_COMPILER) ||
      !lp_measured(out, LINEPROF_MEASURES_COMPILER)) {
    return;
  }
  size_t room =
      (size_t)match->lines.counts[LP_OLD] + (size_t)match->lines.counts[LP_NEW];
  pair *pairs = lp_report_array(out, room, sizeof *pairs);
  size_t count = pairs != NULL ? rank_pairs(match, pairs) : 0;
  size_t shown = count < (size_t)out->view.top ? count : (size_t)out->view.top;
  lp_put_heading(out, "Share in compiled code, and reasons to abort");
  lp_put_format(&out->sink, "%*s  %*s  Line\n", SHARE_WIDTH, "Old", SHARE_WIDTH,
                "New");
  put_whole(match);
  for (size_t index = 0; index < shown; index++) {
    put_pair(match, &pairs[index]);
  }
  if (count > shown) {
    lp_put_format(&out->sink, "(%s smaller; --top shows more)\n",
                  lp_format_count((int64_t)(count - shown)).text);
  }
}
