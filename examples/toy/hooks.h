/* The simplest way to embed lineprof: report each line, call and return. */
#include "toy.h"

#include <lineprof/simple.h>

static lineprof_recorder *recorder; /* NULL when profiling is off */
static lineprof_function *rows[MAX_FUNCTIONS];

static void describe(const toy_machine *toy) {
  lineprof_source *source = lineprof_add_file(recorder, toy->path);
  for (int index = 0; index < toy->function_count; index++) {
    const toy_function *function = &toy->functions[index];
    lineprof_function_info info = {.source = source,
                                   .name = function->name,
                                   .first_line = function->first_line,
                                   .last_line = function->last_line,
                                   .identity = (uint64_t)index};
    rows[index] = lineprof_add_function(recorder, &info);
  }
}

static bool profile_start(const toy_machine *toy, lineprof_error *error) {
  recorder = lineprof_start("Toy", "forth", toy->path, error);
  if (recorder != NULL) {
    describe(toy);
  }
  return error->status == LINEPROF_OK;
}

static void profile_instruction(const toy_instruction *at) {
  if (recorder != NULL && at->starts_line) {
    lineprof_line(recorder, at->line);
  }
}

static void profile_call(int function) {
  if (recorder != NULL) {
    lineprof_call(recorder, rows[function]);
  }
}

static void profile_return(void) {
  if (recorder != NULL) {
    lineprof_return(recorder);
  }
}

static void profile_jump(void) {}
