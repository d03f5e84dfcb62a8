/* The run by opcode, then functions with their instructions under each line. */
#include "report/advice.h"
#include "report/terminal/choice.h"
#include "report/terminal/grid.h"
#include "report/terminal/views.h"

#include <stdlib.h>
#include <string.h>

/* With no more instructions than this, nothing is folded. */
enum { SHORT_FUNCTION = 60 };

enum { COUNT_GROUP, TIME_GROUP, LAST_GROUP };

typedef struct work {
  int64_t count;
  int64_t self_ns;
} work;

static void add_work(work *sum, const lp_instruction *instruction) {
  sum->count += instruction->count;
  sum->self_ns += instruction->self_ns;
}

static work sum_work(const lp_function *function, size_t first, size_t end) {
  work sum = {0};
  for (size_t index = first; index < end; index++) {
    add_work(&sum, &function->instructions[index]);
  }
  return sum;
}

static void set_work(const lp_report *report, lp_grid_row *row, work done) {
  row->style = lp_heat_style(report, done.self_ns);
  row->groups[COUNT_GROUP].cells[LP_COLUMN_COUNT] = lp_format_count(done.count);
  if (done.count > 0 || done.self_ns > 0) {
    lp_set_time(report, &row->groups[TIME_GROUP], LP_COLUMN_SELF, done.self_ns);
  }
}

static void add_work_columns(const lp_report *report, lp_grid *grid) {
  lp_add_column(report, &grid->groups[COUNT_GROUP], LP_COLUMN_COUNT, "count");
  lp_add_column(report, &grid->groups[TIME_GROUP], LP_COLUMN_SELF, "self ");
  lp_add_column(report, &grid->groups[TIME_GROUP], LP_COLUMN_PERCENT, "self %");
}

/* ---- Opcodes ----------------------------------------------------------- */

typedef struct opcode_row {
  const char *name;
  work done;
  const work *whole;
} opcode_row;

static int compare_opcodes(const void *left_row, const void *right_row) {
  const opcode_row *left = left_row;
  const opcode_row *right = right_row;
  int order = lp_compare(right->done.self_ns, left->done.self_ns);
  order = order ? order : lp_compare(right->done.count, left->done.count);
  return order ? order : strcmp(left->name, right->name);
}

static void make_opcode_row(const lp_report *report, const void *rows,
                            size_t index, lp_grid_row *row) {
  const opcode_row *opcode = (const opcode_row *)rows + index;
  work done = opcode->done;
  set_work(report, row, done);
  row->groups[COUNT_GROUP].cells[LP_COLUMN_PERCENT] =
      lp_format_percent(done.count, opcode->whole->count);
  /* One stray sample on a rare opcode would make it look very slow. */
  if (done.count > 0 && done.self_ns > 0 &&
      !lp_is_noise(report, done.self_ns)) {
    row->groups[LAST_GROUP].cells[LP_COLUMN_PER_HIT] =
        lp_format_per_event(done.self_ns, done.count);
  }
}

static void put_opcode_label(lp_report *report, const void *rows,
                             size_t index) {
  lp_put_string(report, ((const opcode_row *)rows)[index].name, LP_NAME_WIDTH);
}

/* Returns how many of the opcodes ran. They come first. */
static size_t sum_opcodes(const lineprof_profile *profile, opcode_row *rows,
                          work *whole) {
  for (size_t index = 0; index < profile->function_count; index++) {
    const lp_function *function = &profile->functions[index];
    for (size_t at = 0; at < function->instruction_count; at++) {
      const lp_instruction *instruction = &function->instructions[at];
      add_work(&rows[instruction->opcode].done, instruction);
      add_work(whole, instruction);
    }
  }
  size_t count = 0;
  for (size_t index = 0; index < profile->opcode_count; index++) {
    work done = rows[index].done;
    if (done.count > 0 || done.self_ns > 0) {
      rows[count++] = (opcode_row){profile->opcodes[index], done, whole};
    }
  }
  qsort(rows, count, sizeof *rows, compare_opcodes);
  return count;
}

static void put_opcodes(lp_report *report) {
  opcode_row *rows =
      lp_report_array(report, report->profile->opcode_count, sizeof *rows);
  if (rows == NULL) {
    return;
  }
  work whole = {0};
  size_t count = sum_opcodes(report->profile, rows, &whole);
  lp_put_heading(report, "Opcodes in the whole run");
  lp_put_format(&report->sink, "%s instruction%s took ",
                lp_format_count(whole.count).text, lp_plural(whole.count));
  lp_put_share(report, whole.self_ns);
  lp_put(&report->sink, ", without native functions and collection.\n");
  lp_grid grid = {.label_caption = "opcode",
                  .make_row = make_opcode_row,
                  .put_label = put_opcode_label};
  add_work_columns(report, &grid);
  lp_add_column(report, &grid.groups[COUNT_GROUP], LP_COLUMN_PERCENT,
                "count %");
  lp_add_column(report, &grid.groups[LAST_GROUP], LP_COLUMN_PER_HIT, "each");
  lp_put_grid(report, &grid, rows, count);
}

/* ---- One function ------------------------------------------------------ */

typedef enum row_kind { SOURCE, INSTRUCTION, FOLD, UNPLACED } row_kind;

typedef struct code_row {
  row_kind kind;
  const lp_function *function;
  size_t first; /* the instruction that it is, heads, or starts with */
  size_t folded;
  int opcode_width;
  work done;
} code_row;

static void make_code_row(const lp_report *report, const void *rows,
                          size_t index, lp_grid_row *row) {
  const code_row *code = (const code_row *)rows + index;
  lp_cell *cells = row->groups[COUNT_GROUP].cells;
  if (code->kind == SOURCE) {
    snprintf(cells[LP_COLUMN_LINE].text, sizeof cells->text, "%d",
             code->function->instructions[code->first].line);
    return;
  }
  set_work(report, row, code->done);
  if (code->kind == FOLD) {
    cells[LP_COLUMN_LINE] = (lp_cell){"..."};
    row->style = LP_STYLE_FAINT;
  } else if (code->kind == UNPLACED) {
    cells[LP_COLUMN_COUNT] = (lp_cell){""};
  }
}

static void put_source(lp_report *report, int source, int line) {
  lp_text text = lp_line_text(report, source, line);
  if (text.bytes == NULL) {
    lp_put(&report->sink, "(no source text)");
    return;
  }
  lp_begin_style(report, LP_STYLE_BOLD);
  lp_put_shown(&report->sink, lp_skip_blanks(text), LP_SOURCE_WIDTH);
  lp_end_style(report, LP_STYLE_BOLD);
}

static void put_code_label(lp_report *report, const void *rows, size_t index) {
  const code_row *code = (const code_row *)rows + index;
  const lp_instruction *instruction =
      &code->function->instructions[code->first];
  lp_sink *sink = &report->sink;
  if (code->kind == SOURCE) {
    put_source(report, code->function->source, instruction->line);
  } else if (code->kind == FOLD) {
    lp_put_format(sink, "(%s colder instruction%s)",
                  lp_format_count((int64_t)code->folded).text,
                  lp_plural((int64_t)code->folded));
  } else if (code->kind == UNPLACED) {
    lp_put(sink, "(on no instruction)");
  } else {
    lp_put_format(sink, "%6zu  ", code->first + 1);
    const char *opcode = report->profile->opcodes[instruction->opcode];
    lp_put_padding(sink, code->opcode_width -
                             lp_put_string(report, opcode, LP_NAME_WIDTH));
    lp_put_padding(sink, 1);
    lp_put_string(report, instruction->operands, LP_SOURCE_WIDTH);
  }
}

/* A function's rows: at most two for each instruction, and one more. */
typedef struct listing {
  const lp_function *function;
  work whole;
  int opcode_width;
  code_row *rows;
  size_t count;
} listing;

/* Counts keep the loops of a function that few samples fell in. */
static bool is_folded(const lp_report *report, const listing *code, work line) {
  const lineprof_view *view = &report->view;
  if (view->all || view->function != NULL ||
      code->function->instruction_count <= SHORT_FUNCTION) {
    return false;
  }
  return (double)line.count < view->threshold * (double)code->whole.count &&
         (line.self_ns == 0 ||
          (double)line.self_ns < view->threshold * (double)code->whole.self_ns);
}

static code_row *add_row(listing *code, row_kind kind, size_t first) {
  code_row *row = &code->rows[code->count++];
  *row = (code_row){.kind = kind,
                    .function = code->function,
                    .first = first,
                    .opcode_width = code->opcode_width};
  return row;
}

/* Adds instructions that follow each other and come from one line. */
static void add_line(const lp_report *report, listing *code, size_t first,
                     size_t end) {
  const lp_instruction *instructions = code->function->instructions;
  code_row *fold = NULL;
  if (is_folded(report, code, sum_work(code->function, first, end))) {
    bool extends = code->count > 0 && code->rows[code->count - 1].kind == FOLD;
    fold = extends ? &code->rows[code->count - 1] : add_row(code, FOLD, first);
    fold->folded += end - first;
  } else if (instructions[first].line > 0) {
    add_row(code, SOURCE, first);
  }
  for (size_t at = first; at < end; at++) {
    code_row *row = fold != NULL ? fold : add_row(code, INSTRUCTION, at);
    add_work(&row->done, &instructions[at]);
  }
}

static int widest_opcode(const lineprof_profile *profile,
                         const lp_function *function) {
  int widest = 0;
  for (size_t at = 0; at < function->instruction_count; at++) {
    const char *name = profile->opcodes[function->instructions[at].opcode];
    int width = lp_string_width(name, LP_NAME_WIDTH);
    widest = width > widest ? width : widest;
  }
  return widest;
}

static void put_function(lp_report *report, size_t index, code_row *rows) {
  const lp_function *function = &report->profile->functions[index];
  size_t size = function->instruction_count;
  listing code = {function, sum_work(function, 0, size),
                  widest_opcode(report->profile, function), rows, 0};
  for (size_t first = 0, end = 1; end <= size; end++) {
    if (end == size || function->instructions[end].line !=
                           function->instructions[first].line) {
      add_line(report, &code, first, end);
      first = end;
    }
  }
  int64_t self_ns = report->totals.functions[index].figures.self_ns;
  if (self_ns > code.whole.self_ns) {
    add_row(&code, UNPLACED, 0)->done.self_ns = self_ns - code.whole.self_ns;
  }
  lp_grid grid = {.label_caption = "source and instructions",
                  .make_row = make_code_row,
                  .put_label = put_code_label};
  lp_add_column(report, &grid.groups[COUNT_GROUP], LP_COLUMN_LINE, "line");
  add_work_columns(report, &grid);
  lp_put_function_title(report, index);
  lp_put_grid(report, &grid, rows, code.count);
}

/* ---- The whole view ---------------------------------------------------- */

/* Drops the functions without instructions, and returns the largest size. */
static size_t keep_compiled(const lp_report *report, lp_ranking *functions) {
  size_t kept = 0;
  size_t largest = 0;
  for (size_t rank = 0; rank < functions->count; rank++) {
    const lp_function *function =
        &report->profile->functions[functions->items[rank].index];
    size_t size = function->source != LP_NONE ? function->instruction_count : 0;
    if (size > 0) {
      functions->items[kept++] = functions->items[rank];
      largest = size > largest ? size : largest;
    }
  }
  functions->count = kept;
  return largest;
}

static void put_bytecode(lp_report *report, lp_ranking functions) {
  if (report->view.function == NULL) {
    put_opcodes(report);
  }
  size_t largest = keep_compiled(report, &functions);
  if (functions.count == 0) {
    lp_put_heading(report, "There is no function with instructions to show.");
    return;
  }
  code_row *rows = lp_report_array(report, 2 * largest + 1, sizeof *rows);
  if (rows == NULL) {
    return;
  }
  lp_put_heading(report, "Instructions");
  lp_put(&report->sink, "An instruction's time leaves out the functions that "
                        "it called; \"-\" is no time seen.\n");
  size_t count = lp_top_count(report, functions.count);
  for (size_t rank = 0; rank < count; rank++) {
    put_function(report, functions.items[rank].index, rows);
  }
  if (count < functions.count) {
    lp_end_line(&report->sink);
    lp_put_left_out(report, functions.count - count, "function",
                    "--function NAME, --top COUNT");
  }
}

bool lp_write_bytecode(const lineprof_profile *profile,
                       const lineprof_view *view, FILE *out,
                       lineprof_error *error) {
  if ((profile->measures & LINEPROF_MEASURES_INSTRUCTIONS) == 0) {
    return lineprof_fail(
        error, LINEPROF_ERROR_USAGE,
        "the bytecode view needs counts of instructions, and "
        "this profile has none; %s",
        lp_how_to_measure(profile, LINEPROF_MEASURES_INSTRUCTIONS).text);
  }
  return lp_write_view(profile, view, put_bytecode, out, error);
}
