#include "report/report.h"

#include <stdlib.h>

/* With fewer samples than this, the standard error is over half the time. */
enum { NOISE_SAMPLES = 4 };

typedef struct lp_source_state {
  bool shown;
  lp_text *lines; /* NULL until its text is first needed */
  int64_t line_count;
} lp_source_state;

void *lp_report_array(lp_report *report, size_t count, size_t size) {
  void *array = lp_arena_array(&report->arena, count, size);
  report->out_of_memory |= array == NULL;
  return array;
}

static bool prepare(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  report->names = lp_name_sources(profile, &report->arena);
  report->sources =
      lp_report_array(report, profile->source_count, sizeof *report->sources);
  if (report->names == NULL || report->sources == NULL ||
      !lp_totals_make(&report->totals, profile, &report->arena)) {
    return false;
  }
  for (size_t index = 0; index < profile->source_count; index++) {
    report->sources[index].shown =
        lp_view_shows(&report->view, &profile->sources[index]);
  }
  report->unit = lp_time_unit_for(report->totals.program_ns);
  return true;
}

bool lp_write_report(const lineprof_profile *profile, const lineprof_view *view,
                     lp_report_body *body, const void *context, FILE *out,
                     lineprof_error *error) {
  lp_report report = {.profile = profile,
                      .view = lp_view_or_default(view),
                      .arena = lp_arena_make(&profile->arena.allocator)};
  report.color = lp_view_colors(&report.view, out);
  lp_sink_open(&report.sink, out);
  if (prepare(&report)) {
    body(&report, context);
  } else {
    report.out_of_memory = true;
  }
  lp_arena_free(&report.arena);
  return lp_sink_close(&report.sink, error) &&
         (!report.out_of_memory || lp_out_of_memory(error));
}

bool lp_measured(const lp_report *report, unsigned measures) {
  return (report->profile->measures & measures) != 0;
}

bool lp_shows_collector(const lp_report *report) {
  return lp_measured(report, LINEPROF_MEASURES_COLLECTOR) &&
         report->totals.collector_ns > 0;
}

lp_cell lp_cycles_cell(const lp_report *report, const char *before) {
  int64_t cycles = report->profile->collections;
  lp_cell cell = {""};
  if (!lp_measured(report, LINEPROF_MEASURES_NO_CYCLES)) {
    snprintf(cell.text, sizeof cell.text, "%.4s%.26s cycle%s", before,
             lp_format_count(cycles).text, lp_plural(cycles));
  }
  return cell;
}

bool lp_is_callable(const lp_report *report, int function) {
  lp_function_kind kind = report->profile->functions[function].kind;
  return kind == LP_FUNCTION_SCRIPT || kind == LP_FUNCTION_NATIVE;
}

int64_t lp_count_uncounted(const lineprof_profile *profile) {
  int64_t count = 0;
  for (size_t index = 0; index < profile->function_count; index++) {
    count += profile->functions[index].uncounted;
  }
  return count;
}

lp_calls lp_true_calls(const lp_report *report, int function, lp_calls calls) {
  return lp_is_callable(report, function) ? calls : (lp_calls){0};
}

bool lp_shows_source(const lp_report *report, int source) {
  return source == LP_NONE ? lp_view_shows(&report->view, NULL)
                           : report->sources[source].shown;
}

int64_t lp_noise_floor(const lp_report *report) {
  int64_t floor_ns = 0;
  if (lp_measured(report, LINEPROF_MEASURES_SAMPLES) &&
      __builtin_mul_overflow(report->profile->sample_ns, NOISE_SAMPLES,
                             &floor_ns)) {
    return INT64_MAX;
  }
  return floor_ns;
}

bool lp_is_noise(const lp_report *report, int64_t time_ns) {
  return time_ns > 0 && time_ns < lp_noise_floor(report);
}

double lp_share(const lp_report *report, int64_t time_ns) {
  int64_t whole = report->totals.program_ns;
  return whole > 0 ? (double)time_ns / (double)whole : 0;
}

/* ---- Source text ------------------------------------------------------- */

static const lp_source_state *split_text(lp_report *report, int index) {
  const lp_source *source = &report->profile->sources[index];
  lp_source_state *state = &report->sources[index];
  if (state->lines != NULL || source->text == NULL || report->out_of_memory) {
    return state;
  }
  lp_text text = lp_skip_mark((lp_text){source->text, source->size});
  size_t count = 0;
  for (lp_text rest = text; rest.size > 0; count++) {
    lp_take_line(&rest);
  }
  state->lines = lp_report_array(report, count, sizeof *state->lines);
  while (state->lines != NULL && text.size > 0) {
    state->lines[state->line_count++] = lp_take_line(&text);
  }
  return state;
}

int64_t lp_count_text_lines(lp_report *report, int source) {
  return split_text(report, source)->line_count;
}

lp_text lp_line_text(lp_report *report, int source, int64_t line) {
  const lp_source_state *state = split_text(report, source);
  bool known = line >= 1 && line <= state->line_count;
  return known ? state->lines[line - 1] : (lp_text){NULL, 0};
}

/* ---- Rankings ---------------------------------------------------------- */

/* Hits break the many ties of a run with few samples. */
static int compare_ranks(const void *left_rank, const void *right_rank) {
  const struct lp_rank *left = left_rank;
  const struct lp_rank *right = right_rank;
  int order = lp_compare(right->heat_ns, left->heat_ns);
  order = order ? order
                : lp_compare(right->figures->total_ns, left->figures->total_ns);
  order = order ? order : lp_compare(right->figures->hits, left->figures->hits);
  return order ? order
               : lp_compare((int64_t)left->index, (int64_t)right->index);
}

/* Fills in the figures, and returns whether to rank the item. */
typedef bool rank_maker(const lp_report *report, struct lp_rank *rank);

static lp_ranking rank(lp_report *report, size_t count, rank_maker *make,
                       lp_order order) {
  lp_ranking ranking = {lp_report_array(report, count, sizeof *ranking.items),
                        0};
  if (ranking.items == NULL) {
    return ranking;
  }
  for (size_t index = 0; index < count; index++) {
    struct lp_rank item = {.index = index};
    if (make(report, &item)) {
      item.heat_ns =
          order == LP_BY_SELF ? item.figures->self_ns : item.figures->own_ns;
      ranking.items[ranking.count++] = item;
    }
  }
  qsort(ranking.items, ranking.count, sizeof *ranking.items, compare_ranks);
  return ranking;
}

/* Line 0 is ranked only for a function with no other, such as stripped code. */
static bool make_line_rank(const lp_report *report, struct lp_rank *rank) {
  const lp_line_total *line = &report->totals.lines[rank->index];
  rank->figures = &line->figures;
  return line->source != LP_NONE && lp_shows_source(report, line->source) &&
         (line->line > 0 ||
          report->profile->functions[line->function].site_count == 1) &&
         (line->figures.own_ns > 0 || line->figures.hits > 0 ||
          line->figures.live_bytes != 0);
}

static bool make_function_rank(const lp_report *report, struct lp_rank *rank) {
  const lp_function_total *total = &report->totals.functions[rank->index];
  rank->figures = &total->figures;
  return lp_shows_source(report,
                         report->profile->functions[rank->index].source) &&
         (total->figures.total_ns > 0 || total->figures.own_ns > 0 ||
          total->figures.hits > 0 || total->calls.all > 0 ||
          total->figures.live_bytes != 0);
}

static bool make_source_rank(const lp_report *report, struct lp_rank *rank) {
  rank->figures = &report->totals.sources[rank->index].figures;
  return lp_shows_source(report, (int)rank->index);
}

lp_ranking lp_rank_lines(lp_report *report) {
  return rank(report, report->totals.line_count, make_line_rank, LP_BY_OWN);
}

lp_ranking lp_rank_functions(lp_report *report, lp_order order) {
  return rank(report, report->profile->function_count, make_function_rank,
              order);
}

lp_ranking lp_rank_sources(lp_report *report) {
  return rank(report, report->profile->source_count, make_source_rank,
              LP_BY_OWN);
}
