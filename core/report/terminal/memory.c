/* The lines that keep most alive, or that allocate most. */
#include "report/terminal/views.h"

#include "report/advice.h"
#include "report/header.h"
#include "report/hottest.h"
#include "report/memory.h"
#include "report/terminal/choice.h"
#include "report/terminal/grid.h"

static bool ranks_by_live(const lp_report *report) {
  return report->view.sort != LP_SORT_BYTES && lp_knows_live(report->profile);
}

static void put_live_legend(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  lp_sink *sink = &report->sink;
  lp_put(sink, "\nLive bytes have survived a collection and are not freed. "
               "They belong to the line\nthat allocated them, whoever refers "
               "to them now.");
  if (profile->live_sample_bytes > 0) {
    lp_put_format(sink, " They are sampled in steps of %s.",
                  lp_format_bytes(profile->live_sample_bytes).text);
  }
  lp_end_line(sink);
  if (profile->generational) {
    lp_put(sink, "The collector was generational, so what died old counts "
                 "until a major collection.\n");
  }
}

static lp_ranking put_lines(lp_report *report, bool by_live) {
  lp_ranking lines = lp_rank_by_memory(report, by_live);
  size_t shown = lp_top_count(report, lines.count);
  lp_put_heaviest_lines(report, (lp_ranking){lines.items, shown}, by_live);
  lp_put_left_out(report, lines.count - shown, "line", "--top COUNT");
  return lines;
}

static void put_view(lp_report *report, const void *context) {
  (void)context;
  bool by_live = ranks_by_live(report);
  lp_begin_style(report, LP_STYLE_BOLD);
  lp_put_memory_answer(report, by_live);
  lp_end_style(report, LP_STYLE_BOLD);
  lp_put(&report->sink, "\n\n");
  lp_put_header(report);
  lp_ranking lines = put_lines(report, by_live);
  /* A leak that is still young shows only among the allocations. */
  if (by_live && lp_youth_casts_doubt(
                     report->profile,
                     lines.count > 0 ? lines.items->figures->live_bytes : 0)) {
    put_lines(report, false);
  }
  if (lp_knows_live(report->profile)) {
    put_live_legend(report);
  }
}

bool lp_write_memory(const lineprof_profile *profile, const lineprof_view *view,
                     FILE *out, lineprof_error *error) {
  lp_sort sort = lp_view_or_default(view).sort;
  if (sort != LP_SORT_SELF && sort != LP_SORT_BYTES && sort != LP_SORT_LIVE) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "the memory format cannot sort by %s; use --sort "
                         "bytes or --sort live",
                         lp_sort_names[sort]);
  }
  if (!(profile->measures & LINEPROF_MEASURES_ALLOCATIONS)) {
    return lineprof_fail(
        error, LINEPROF_ERROR_USAGE, "this profile has no allocations; %s",
        lp_how_to_measure(profile, LINEPROF_MEASURES_ALLOCATIONS).text);
  }
  return (sort != LP_SORT_LIVE || lp_check_live(profile, error)) &&
         lp_write_report(profile, view, put_view, NULL, out, error);
}
