#include "report/hottest.h"

#include "report/meanings.h"
#include "report/memory.h"
#include "report/table.h"

#include <string.h>

enum { EXCERPT_WIDTH = 60 };

/* A table whose rows are figures, then an aligned label, then a remark. */
typedef struct ranked_table {
  const char *label_caption;
  const char *remark_caption;
  lp_row (*make_row)(const lp_report *report, size_t index);
  int (*put_label)(const lp_report *report, lp_sink *sink, size_t index);
  void (*put_remark)(lp_report *report, size_t index);
} ranked_table;

static void put_captions(lp_report *report, const lp_table *table,
                         const ranked_table *kind, int label_width) {
  lp_begin_style(report, LP_STYLE_FAINT);
  lp_put_row(report, table, &table->captions);
  lp_put_format(&report->sink, "%-*s%s", label_width + LP_COLUMN_GAP,
                kind->label_caption, kind->remark_caption);
  lp_end_style(report, LP_STYLE_FAINT);
  lp_end_line(&report->sink);
}

static lp_ranking top_of(const lp_report *report, lp_ranking ranking) {
  size_t top = (size_t)report->view.top;
  return (lp_ranking){ranking.items, ranking.count < top ? ranking.count : top};
}

static void put_ranked(lp_report *report, lp_table *table,
                       const ranked_table *kind, lp_ranking ranking) {
  size_t count = ranking.count;
  int label_width = (int)strlen(kind->label_caption);
  for (size_t rank = 0; rank < count; rank++) {
    size_t index = ranking.items[rank].index;
    lp_row row = kind->make_row(report, index);
    lp_fit_row(table, &row);
    int width = kind->put_label(report, NULL, index);
    if (width > label_width && width <= LP_SOURCE_WIDTH) {
      label_width = width;
    }
  }
  put_captions(report, table, kind, label_width);
  for (size_t rank = 0; rank < count; rank++) {
    size_t index = ranking.items[rank].index;
    lp_row row = kind->make_row(report, index);
    lp_style style = lp_heat_style(report, ranking.items[rank].heat_ns);
    lp_begin_style(report, style);
    lp_put_row(report, table, &row);
    lp_end_style(report, style);
    lp_put_padding(&report->sink,
                   label_width - kind->put_label(report, &report->sink, index));
    lp_put_padding(&report->sink, LP_COLUMN_GAP);
    kind->put_remark(report, index);
    lp_end_line(&report->sink);
  }
  lp_put_meanings(report);
}

/* ---- Lines ------------------------------------------------------------- */

static lp_row make_line_row(const lp_report *report, size_t index) {
  const lp_figures *figures = &report->totals.lines[index].figures;
  return lp_figures_row(report, figures, figures->own_ns);
}

static int put_line_place(const lp_report *report, lp_sink *sink,
                          size_t index) {
  const lp_line_total *line = &report->totals.lines[index];
  return lp_put_place(sink, report->names[line->source].brief, line->line);
}

static void put_line_excerpt(lp_report *report, size_t index) {
  const lp_line_total *line = &report->totals.lines[index];
  lp_text text = lp_line_text(report, line->source, line->line);
  if (text.bytes != NULL) {
    lp_put_shown(&report->sink, lp_skip_blanks(text), EXCERPT_WIDTH);
    return;
  }
  lp_put(&report->sink, line->line == 0 ? "(no lines; in " : "(no text; in ");
  lp_put_string(report, report->profile->functions[line->function].name,
                LP_NAME_WIDTH);
  lp_put(&report->sink, ")");
}

void lp_put_hottest_lines(lp_report *report, lp_ranking lines) {
  static const ranked_table kind = {"where", "source", make_line_row,
                                    put_line_place, put_line_excerpt};
  if (lines.count == 0) {
    return;
  }
  /* If no line has time, as in a very short run, their hits still say much. */
  while (lines.items[0].heat_ns > 0 &&
         lines.items[lines.count - 1].heat_ns == 0) {
    lines.count--;
  }
  lp_table table = {0};
  lp_add_column(report, &table, LP_COLUMN_COUNT, "hits");
  lp_add_column(report, &table, LP_COLUMN_TOTAL, "total ");
  lp_add_column(report, &table, LP_COLUMN_OWN, "own ");
  lp_add_column(report, &table, LP_COLUMN_PERCENT, "own %");
  lp_add_column(report, &table, LP_COLUMN_COMPILED, "compiled");
  lp_put_heading(report, "Hottest lines (own = self + the native functions "
                         "that it calls)");
  put_ranked(report, &table, &kind, top_of(report, lines));
}

/* ---- Memory ------------------------------------------------------------ */

/* With fewer samples than this, the standard error is over half the bytes. */
enum { NOISE_SAMPLES = 4 };

static lp_row make_memory_row(const lp_report *report, size_t index,
                              bool by_live) {
  const lp_figures *figures = &report->totals.lines[index].figures;
  int64_t bytes = by_live ? figures->live_bytes : figures->bytes;
  lp_row row = lp_figures_row(report, figures, 0);
  if (bytes > 0) {
    row.cells[LP_COLUMN_PERCENT] =
        lp_format_percent(bytes, lp_memory_whole(report, by_live));
    row.noisy =
        by_live && bytes / NOISE_SAMPLES < report->profile->live_sample_bytes;
  }
  return row;
}

static lp_row make_live_row(const lp_report *report, size_t index) {
  return make_memory_row(report, index, true);
}

static lp_row make_bytes_row(const lp_report *report, size_t index) {
  return make_memory_row(report, index, false);
}

static void put_memory_excerpt(lp_report *report, size_t index) {
  const lp_line_total *line = &report->totals.lines[index];
  if (line->source != LP_NONE) {
    put_line_excerpt(report, index);
  } else {
    lp_note_named(report, &report->profile->functions[line->function]);
  }
}

void lp_put_heaviest_lines(lp_report *report, lp_ranking lines, bool by_live) {
  const ranked_table kind = {"where", "source",
                             by_live ? make_live_row : make_bytes_row,
                             lp_put_memory_place, put_memory_excerpt};
  if (lines.count == 0) {
    return;
  }
  lp_table table = {0};
  lp_add_column(report, &table, LP_COLUMN_PERCENT,
                by_live ? "live %" : "bytes %");
  if (lp_shows_collector(report)) {
    lp_add_column(report, &table, LP_COLUMN_COLLECTOR, "gc ");
  }
  lp_add_column(report, &table, LP_COLUMN_BYTES, "bytes");
  lp_add_column(report, &table, LP_COLUMN_ALLOCATIONS, "allocs");
  lp_add_column(report, &table, LP_COLUMN_LIVE, "live");
  lp_add_column(report, &table, LP_COLUMN_OBJECTS, "objects");
  lp_put_heading(report, !by_live ? "Lines that allocate most"
                         : report->profile->is_interval
                             ? "Lines whose live bytes grew most"
                             : "Lines that keep most alive");
  put_ranked(report, &table, &kind, lines);
}

void lp_put_top_memory(lp_report *report) {
  bool by_live = lp_knows_live(report->profile);
  lp_put_heaviest_lines(
      report, top_of(report, lp_rank_by_memory(report, by_live)), by_live);
}

/* ---- Functions --------------------------------------------------------- */

static lp_row make_function_row(const lp_report *report, size_t index) {
  const lp_function_total *total = &report->totals.functions[index];
  lp_row row = lp_figures_row(report, &total->figures, total->figures.self_ns);
  row.cells[LP_COLUMN_COUNT] = lp_calls_cell(report, (int)index);
  return row;
}

static int put_function_name(const lp_report *report, lp_sink *sink,
                             size_t index) {
  return lp_put_shown(sink, lp_text_of(report->profile->functions[index].name),
                      LP_NAME_WIDTH);
}

static void put_function_place(lp_report *report, size_t index) {
  const lp_function *function = &report->profile->functions[index];
  lp_note_named(report, function);
  if (function->kind == LP_FUNCTION_SCRIPT) {
    lp_put_place(&report->sink, report->names[function->source].brief,
                 function->first_line);
  } else if (function->kind == LP_FUNCTION_NATIVE) {
    lp_put(&report->sink, "native");
  } else if (function->kind == LP_FUNCTION_COLLECTOR &&
             lp_measured(report, LINEPROF_MEASURES_COLLECTOR)) {
    lp_put(&report->sink, lp_cycles_cell(report, "").text);
  }
}

/* Native functions have rows here, so own time would count theirs twice. */
void lp_put_hottest_functions(lp_report *report) {
  static const ranked_table kind = {"function", "where", make_function_row,
                                    put_function_name, put_function_place};
  lp_ranking functions = lp_rank_functions(report, LP_BY_SELF);
  if (functions.count == 0) {
    return;
  }
  lp_table table = {0};
  lp_add_column(report, &table, LP_COLUMN_COUNT, "calls");
  lp_add_column(report, &table, LP_COLUMN_TOTAL, "total ");
  lp_add_column(report, &table, LP_COLUMN_SELF, "self ");
  lp_add_column(report, &table, LP_COLUMN_PERCENT, "self %");
  lp_put_heading(report, "Hottest functions");
  put_ranked(report, &table, &kind, top_of(report, functions));
}
