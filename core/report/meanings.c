#include "report/meanings.h"

#include <string.h>

/* A profile tells these apart only by name. */
static const struct {
  const char *name;
  const char *meaning;
} meanings[] = {
    {"(after the last sample)",
     "time that no sample placed, mostly at the end"},
    {"(outside scripts)", "the host's time, with no script running"},
    {"(hidden by another hook)", "time while another tool had the hook"},
    {"(waiting)", "time asleep, or waiting for another thread"},
    {"(torn samples)", "samples dropped because the stack was changing"},
    {"(compilation)", "time in the runtime's compiler"},
    {"(overflow: other code)", "code past the limit max_sources"},
    {"(overflow: deeper frames)", "calls past the limit max_depth"},
    {"(overflow: other call paths)", "call paths past the limit max_paths"},
    {"_UBOX*:__gc", "the runtime frees a buffer that built a long string"},
    {"_UBOX*:__close", "the runtime frees a buffer that built a long string"}};

enum { MEANING_COUNT = sizeof meanings / sizeof *meanings };
_Static_assert(MEANING_COUNT <= 32, "a report has a bit for each meaning");

static int find_meaning(const lp_function *function) {
  for (int index = 0; function->source == LP_NONE && index < MEANING_COUNT;
       index++) {
    if (strcmp(function->name, meanings[index].name) == 0) {
      return index;
    }
  }
  return LP_NONE;
}

const char *lp_meaning_of(const lp_function *function) {
  int index = find_meaning(function);
  return index == LP_NONE ? NULL : meanings[index].meaning;
}

void lp_note_named(lp_report *report, const lp_function *function) {
  int index = find_meaning(function);
  if (index != LP_NONE) {
    report->meanings_named |= UINT32_C(1) << index;
  }
}

void lp_put_meanings(lp_report *report) {
  uint32_t due = report->meanings_named & ~report->meanings_written;
  report->meanings_written |= due;
  if (due != 0) {
    lp_end_line(&report->sink);
  }
  for (int index = 0; index < MEANING_COUNT; index++) {
    if (due & UINT32_C(1) << index) {
      lp_put_format(&report->sink, "%s = %s", meanings[index].name,
                    meanings[index].meaning);
      lp_end_line(&report->sink);
    }
  }
}
