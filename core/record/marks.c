#include "record/marks.h"

#include "options/options.h"
#include "profile/patterns.h"

typedef struct lp_mark {
  lp_function_pattern pattern;
  struct lp_mark *next;
} lp_mark;

bool lp_marks_start(lineprof_recorder *recorder, const char *list) {
  lp_arena *arena = &recorder->arena;
  lp_mark **end = &recorder->spans.marks;
  for (; list != NULL && *list != '\0'; end = &(*end)->next) {
    size_t size = strcspn(list, LP_LIST_SEPARATOR);
    const char *text = lp_arena_bytes(arena, list, size);
    if (text == NULL || !(*end = lp_arena_array(arena, 1, sizeof **end)) ||
        !lp_read_function_pattern(&(*end)->pattern, text, arena)) {
      return false;
    }
    list += size + (list[size] != '\0');
  }
  return true;
}

static bool marks(const lp_mark *mark, const lineprof_function *function) {
  const lineprof_source *source = function->source;
  return (function->kind == LP_FUNCTION_SCRIPT ||
          function->kind == LP_FUNCTION_NATIVE) &&
         lp_function_matches(&mark->pattern, function->name,
                             source ? source->value.name : NULL,
                             function->first_line);
}

void lp_marks_apply(const lineprof_recorder *recorder,
                    lineprof_function *function) {
  for (const lp_mark *mark = recorder->spans.marks; mark; mark = mark->next) {
    function->is_span |= marks(mark, function);
  }
}

bool lineprof_is_span(const lineprof_function *function) {
  return function->is_span;
}

static bool was_used(const lineprof_recorder *recorder, const lp_mark *mark) {
  const lineprof_function *function = recorder->functions;
  while (function != NULL && !(function->series && marks(mark, function))) {
    function = function->hh.next;
  }
  return function != NULL;
}

void lp_marks_note_unused(lineprof_recorder *recorder) {
  for (const lp_mark *mark = recorder->spans.marks; mark; mark = mark->next) {
    if (!was_used(recorder, mark)) {
      char note[400];
      snprintf(note, sizeof note,
               "No function that span=%.200s names was called while recording. "
               "Give a name that --format functions shows, or the FILE:LINE "
               "where the function begins.",
               mark->pattern.text);
      lineprof_add_note(recorder, note);
    }
  }
}
