/* Pairs the lines and functions of sources that have been paired. */
#include "compare/match.h"

#include <stdlib.h>

/* ---- Texts ------------------------------------------------------------- */

static bool read_text(lp_match *match, int side, int source) {
  lp_report *report = match->reports[side];
  lp_text_lines *lines = &match->texts[side][source];
  int count = (int)lp_count_text_lines(report, source);
  lines->items =
      lp_arena_array(match->arena, (size_t)count, sizeof *lines->items);
  for (int number = 1; lines->items != NULL && number <= count; number++) {
    lp_text text = lp_trim(lp_line_text(report, source, number));
    const lp_line_total *code =
        lp_find_code_from(&report->totals.sources[source], number);
    if (text.size > 0) {
      lines->items[lines->count++] =
          (lp_text_line){text, number, code != NULL && code->line == number};
    }
  }
  return lines->items != NULL && !report->out_of_memory;
}

static int compare_number_with_line(const void *number, const void *line) {
  return lp_compare(*(const int *)number, ((const lp_text_line *)line)->number);
}

/* A function's first line may have no instruction, yet it is no comment. */
static void mark_first_line(const lp_text_lines *lines, int number) {
  lp_text_line *line = bsearch(&number, lines->items, lines->count,
                               sizeof *line, compare_number_with_line);
  if (line != NULL) {
    line->has_code = true;
  }
}

static bool read_texts(lp_match *match, int side) {
  const lineprof_profile *profile = match->reports[side]->profile;
  match->texts[side] = lp_arena_array(match->arena, profile->source_count,
                                      sizeof(lp_text_lines));
  bool read = match->texts[side] != NULL;
  for (int source = 0; read && source < (int)profile->source_count; source++) {
    read = read_text(match, side, source);
  }
  for (size_t index = 0; read && index < profile->function_count; index++) {
    const lp_function *function = &profile->functions[index];
    if (function->source != LP_NONE) {
      mark_first_line(&match->texts[side][function->source],
                      function->first_line);
    }
  }
  return read;
}

static bool align_source(lp_match *match, int source, lp_search *search) {
  int partner = match->sources.partners[LP_OLD][source];
  if (match->reports[LP_OLD]->profile->sources[source].text == NULL ||
      match->reports[LP_NEW]->profile->sources[partner].text == NULL) {
    match->lacks_text = true;
    return true;
  }
  const lp_text_lines lines[LP_SIDES] = {match->texts[LP_OLD][source],
                                         match->texts[LP_NEW][partner]};
  size_t count = (size_t)lp_count_text_lines(match->reports[LP_OLD], source);
  int *numbers = lp_arena_array(match->arena, count + 1, sizeof *numbers);
  lp_arena scratch = lp_arena_make(NULL);
  lp_pairing pairing;
  bool aligned = numbers != NULL && lp_align(&pairing, lines, search, &scratch);
  for (size_t index = 0; aligned && index < lines[LP_OLD].count; index++) {
    int found = pairing.partners[LP_OLD][index];
    numbers[lines[LP_OLD].items[index].number] =
        found == LP_NONE ? 0 : lines[LP_NEW].items[found].number;
  }
  lp_arena_free(&scratch);
  match->new_lines[source] = numbers;
  return aligned;
}

static bool align_sources(lp_match *match) {
  int count = match->sources.counts[LP_OLD];
  lp_search *search = lp_arena_array(match->arena, 1, sizeof *search);
  match->new_lines = lp_arena_array(match->arena, (size_t)count, sizeof(int *));
  bool aligned = search != NULL && match->new_lines != NULL;
  for (int source = 0; aligned && source < count; source++) {
    aligned = lp_is_single(&match->sources, LP_OLD, source) ||
              align_source(match, source, search);
  }
  return aligned;
}

/* ---- Lines and functions ----------------------------------------------- */

/* Gives a place as the new profile has it, or returns false if it has none. */
static bool describe_place(const lp_match *match, int side, int source,
                           int line, lp_traits *traits) {
  if (source == LP_NONE || lp_is_single(&match->sources, side, source)) {
    return false;
  }
  bool is_old = side == LP_OLD;
  traits->numbers[0] = is_old ? match->sources.partners[side][source] : source;
  traits->numbers[1] = line;
  if (!is_old || line == 0 || match->new_lines[source] == NULL) {
    return true;
  }
  bool in_text = line <= lp_count_text_lines(match->reports[side], source);
  traits->numbers[1] = in_text ? match->new_lines[source][line] : 0;
  return traits->numbers[1] != 0;
}

static bool describe_line(const void *context, int side, int item,
                          lp_traits *traits) {
  const lp_match *match = context;
  const lp_line_total *line = &match->reports[side]->totals.lines[item];
  return line->line > 0 &&
         describe_place(match, side, line->source, line->line, traits);
}

typedef enum landmark { NO_LINE, FIRST_LINE, LAST_LINE } landmark;

typedef struct rule {
  landmark line; /* that must have stayed the same line */
  bool same_name;
  lp_ties ties;
} rule;

typedef struct attempt {
  const lp_match *match;
  rule rule;
} attempt;

static bool describe_function(const void *context, int side, int item,
                              lp_traits *traits) {
  const attempt *current = context;
  const lp_function *function =
      &current->match->reports[side]->profile->functions[item];
  if (function->source == LP_NONE) {
    *traits = (lp_traits){{LP_NONE, (int)function->kind},
                          {lp_text_of(function->name)}};
    return true;
  }
  if (current->rule.same_name) {
    traits->texts[0] = lp_text_of(function->name);
  }
  const int lines[] = {[NO_LINE] = 0,
                       [FIRST_LINE] = function->first_line,
                       [LAST_LINE] = function->last_line};
  return describe_place(current->match, side, function->source,
                        lines[current->rule.line], traits);
}

/* An anonymous function is named after its place, so its name can shift. */
static bool match_functions(lp_match *match) {
  static const rule rules[] = {{FIRST_LINE, true, LP_TIES_IN_ORDER},
                               {NO_LINE, true, LP_SKIP_TIES},
                               {FIRST_LINE, false, LP_TIES_IN_ORDER},
                               {LAST_LINE, false, LP_SKIP_TIES}};
  bool paired = lp_pairing_make(
      &match->functions, match->reports[LP_OLD]->profile->function_count,
      match->reports[LP_NEW]->profile->function_count, match->arena);
  for (size_t index = 0; paired && index < sizeof rules / sizeof *rules;
       index++) {
    attempt next = {match, rules[index]};
    paired = lp_pair_alike(&match->functions, describe_function, &next,
                           next.rule.ties);
  }
  return paired;
}

bool lp_match_profiles(lp_match *match) {
  return read_texts(match, LP_OLD) && read_texts(match, LP_NEW) &&
         lp_match_sources(match) && align_sources(match) &&
         lp_pairing_make(
             &match->lines, match->reports[LP_OLD]->totals.line_count,
             match->reports[LP_NEW]->totals.line_count, match->arena) &&
         lp_pair_alike(&match->lines, describe_line, match, LP_SKIP_TIES) &&
         match_functions(match);
}
