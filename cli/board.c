#include "cli/board.h"

#include "base/bounds.h"
#include "report/table.h"

#include <string.h>

enum {
  PERCENT_WIDTH = 6,
  TIME_WIDTH = 9,
  WIDE_ENOUGH = 60, /* for all the columns */
  TALL_ENOUGH = 10, /* for both tables, and a second row of heading */
  SHORTEST_CUT = 4  /* a character and an ellipsis */
};

typedef struct subject {
  const lp_screen *screen;
  lp_trend *trend;
  const char *remark;
} subject;

typedef struct board {
  lp_report *report;
  const lp_screen *screen;
  const lp_trend *trend;
  int row;  /* how many were begun */
  int room; /* the columns that are left in this one */
} board;

/* ---- Rows that never wrap ---------------------------------------------- */

static bool begin_row(board *self) {
  lp_sink *sink = &self->report->sink;
  self->room = 0;
  if (self->row == self->screen->rows) {
    return false;
  }
  sink->padding = 0;
  lp_put(sink, self->row++ > 0 ? lp_screen_newline(self->screen) : "");
  self->room = self->screen->columns;
  return true;
}

static int put_text(board *self, lp_text text, int limit) {
  limit = limit < self->room ? limit : self->room;
  bool fits = limit >= SHORTEST_CUT || lp_put_shown(NULL, text, limit) <= limit;
  int width = fits ? lp_put_shown(&self->report->sink, text, limit) : 0;
  self->room = fits ? self->room - width : 0;
  return width;
}

static int put(board *self, const char *text) {
  return put_text(self, lp_text_of(text), self->room);
}

static void pad(board *self, int count) {
  count = (int)lp_larger(lp_smaller(count, self->room), 0);
  lp_put_padding(&self->report->sink, count);
  self->room -= count;
}

static void put_figure(board *self, const char *text, int width) {
  pad(self, width - (int)strlen(text));
  put(self, text);
  pad(self, LP_COLUMN_GAP);
}

static void put_figures(board *self, const char *now, const char *all,
                        const char *time) {
  put_figure(self, now, PERCENT_WIDTH);
  if (self->screen->columns >= WIDE_ENOUGH) {
    put_figure(self, all, PERCENT_WIDTH);
    put_figure(self, time, TIME_WIDTH);
  }
}

/* ---- The tables -------------------------------------------------------- */

typedef struct table {
  const char *captions[3];
  int (*measure)(const lp_report *report, size_t index);
  int (*put_label)(board *self, size_t index, int limit);
  void (*put_remark)(board *self, size_t index);
} table;

/* A long name is cut, and never the line's number. */
static int put_place(board *self, int source, int line, int limit) {
  char number[16] = "";
  int width = line > 0 ? snprintf(number, sizeof number, ":%d", line) : 0;
  int room =
      (int)lp_larger(lp_smaller(limit, self->room) - width, SHORTEST_CUT);
  width = put_text(self, lp_text_of(self->report->names[source].brief), room);
  return width + put(self, number);
}

static int measure_line(const lp_report *report, size_t index) {
  const lp_line_total *line = &report->totals.lines[index];
  return lp_put_place(NULL, report->names[line->source].brief, line->line);
}

static int put_line(board *self, size_t index, int limit) {
  const lp_line_total *line = &self->report->totals.lines[index];
  return put_place(self, line->source, line->line, limit);
}

static void put_source(board *self, size_t index) {
  const lp_line_total *line = &self->report->totals.lines[index];
  lp_text text = lp_line_text(self->report, line->source, line->line);
  if (text.bytes != NULL) {
    put_text(self, lp_skip_blanks(text), self->room);
    return;
  }
  put(self, "(no text; in ");
  put(self, self->report->profile->functions[line->function].name);
  put(self, ")");
}

static int measure_function(const lp_report *report, size_t index) {
  return lp_string_width(report->profile->functions[index].name, LP_NAME_WIDTH);
}

static int put_function(board *self, size_t index, int limit) {
  return put_text(
      self, lp_text_of(self->report->profile->functions[index].name), limit);
}

/* The innermost script's node on the function's longest path, or NULL. */
static const lp_node *find_main_caller(const lineprof_profile *profile,
                                       size_t function) {
  const lp_node *found = NULL;
  for (size_t index = 0; index < profile->node_count; index++) {
    const lp_node *node = &profile->nodes[index];
    if ((size_t)node->function == function &&
        (found == NULL || node->self_ns > found->self_ns)) {
      found = node;
    }
  }
  while (found != NULL &&
         profile->functions[found->function].kind != LP_FUNCTION_SCRIPT) {
    found = found->parent != LP_NONE ? &profile->nodes[found->parent] : NULL;
  }
  return found;
}

/* A wait is in no line's own time, so nothing else shows where it hangs. */
static void put_main_caller(board *self, size_t function) {
  const lineprof_profile *profile = self->report->profile;
  const lp_node *caller = find_main_caller(profile, function);
  if (caller != NULL) {
    put(self, "longest under ");
    put_place(self, profile->functions[caller->function].source, caller->line,
              self->room);
  }
}

static void put_definition(board *self, size_t index) {
  const lp_function *function = &self->report->profile->functions[index];
  if (function->kind == LP_FUNCTION_SCRIPT) {
    put_place(self, function->source, function->first_line, self->room);
  } else if (function->kind == LP_FUNCTION_NATIVE) {
    put(self, "native");
  } else {
    put_main_caller(self, index);
  }
}

static void put_heat(board *self, const lp_heat *heat) {
  const lp_heat *whole = &self->trend->whole;
  double share = (double)heat->recent_ns / (double)(whole->recent_ns + 1);
  lp_style style =
      lp_heat_style(self->report, (int64_t)(share * (double)whole->all_ns));
  lp_begin_style(self->report, style);
  put_figures(self, lp_format_percent(heat->recent_ns, whole->recent_ns).text,
              lp_format_percent(heat->all_ns, whole->all_ns).text,
              lp_format_duration(heat->all_ns).text);
  lp_end_style(self->report, style);
}

static void put_table(board *self, const table *kind, lp_heats heats,
                      int rows) {
  bool has_captions = rows > 2;
  size_t count = (size_t)lp_smaller((int64_t)heats.count, rows - has_captions);
  int64_t width = (int64_t)strlen(kind->captions[1]);
  for (size_t rank = 0; rank < count; rank++) {
    width =
        lp_larger(width, kind->measure(self->report, heats.items[rank].index));
  }
  int limit = (int)lp_smaller(width, lp_larger(self->screen->columns / 3, 16));
  if (has_captions && begin_row(self)) {
    lp_begin_style(self->report, LP_STYLE_FAINT);
    put_figures(self, "now", "all", kind->captions[0]);
    pad(self, limit - put(self, kind->captions[1]) + LP_COLUMN_GAP);
    put(self, kind->captions[2]);
    lp_end_style(self->report, LP_STYLE_FAINT);
  }
  for (size_t rank = 0; rank < count && begin_row(self); rank++) {
    const lp_heat *heat = &heats.items[rank];
    put_heat(self, heat);
    pad(self,
        limit - kind->put_label(self, heat->index, limit) + LP_COLUMN_GAP);
    kind->put_remark(self, heat->index);
  }
}

/* Each table takes the rows that the other has no use for. */
static void put_tables(board *self) {
  static const table lines = {
      {"own", "line", "source"}, measure_line, put_line, put_source};
  static const table functions = {{"self", "function", "where"},
                                  measure_function,
                                  put_function,
                                  put_definition};
  const lp_trend *trend = self->trend;
  if (self->screen->rows < TALL_ENOUGH) {
    put_table(self, &lines, trend->lines, self->screen->rows - self->row);
    return;
  }
  int rows = self->screen->rows - self->row - 2;
  int64_t kept = lp_smaller((int64_t)trend->functions.count + 1, rows * 2 / 5);
  begin_row(self);
  put_table(self, &lines, trend->lines, rows - (int)kept);
  begin_row(self);
  put_table(self, &functions, trend->functions, self->screen->rows - self->row);
}

/* ---- The frame --------------------------------------------------------- */

static void put_heading(board *self, const char *remark) {
  const lineprof_profile *profile = self->report->profile;
  if (self->screen->rows > 2 && begin_row(self)) {
    lp_begin_style(self->report, LP_STYLE_BOLD);
    put(self, profile->command);
    lp_end_style(self->report, LP_STYLE_BOLD);
  }
  if (self->screen->rows >= TALL_ENOUGH && begin_row(self)) {
    char text[256];
    int used = snprintf(
        text, sizeof text, "%.40s, %.20s engine, %s of %.8s time",
        profile->runtime, profile->engine,
        lp_format_duration(self->trend->whole.all_ns).text, profile->clock);
    if (lp_measured(self->report, LINEPROF_MEASURES_SAMPLES)) {
      snprintf(text + used, sizeof text - (size_t)used, ", %s sample%s",
               lp_format_count(profile->samples).text,
               lp_plural(profile->samples));
    }
    put(self, text);
    put(self, self->screen->has_keys ? "; q quits" : "");
  }
  if (remark == NULL && profile->note_count > 0 &&
      self->screen->rows >= TALL_ENOUGH) {
    remark = profile->notes[0];
  }
  if (remark != NULL && begin_row(self)) {
    put(self, remark);
  }
}

static void put_board(lp_report *report, const void *context) {
  const subject *parts = context;
  board self = {
      .report = report, .screen = parts->screen, .trend = parts->trend};
  if (!lp_trend_update(parts->trend, report)) {
    report->out_of_memory = true;
    return;
  }
  put_heading(&self, parts->remark);
  put_tables(&self);
}

bool lp_draw_board(lp_screen *screen, lp_trend *trend,
                   const lineprof_profile *profile, const char *remark,
                   lineprof_error *error) {
  lp_screen_begin(screen);
  bool drawn =
      lp_write_report(profile, NULL, put_board,
                      &(subject){screen, trend, remark}, stdout, error);
  lp_screen_end(screen);
  return drawn;
}
