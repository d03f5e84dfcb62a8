#include "record/bare_probes.h"

enum { BODY_LINES = 4, CALLEE_LINE = BODY_LINES + 1 };

static lineprof_function *function_at(lineprof_recorder *target, int first,
                                      int last) {
  lineprof_function_info info = {
      .source = lineprof_add_source(target, "probes", false, NULL, 0),
      .first_line = first,
      .last_line = last};
  return lineprof_add_function(target, &info);
}

static void run_lines(lineprof_recorder *target, int rounds) {
  for (int round = 0; round < rounds; round++) {
    for (int line = 1; line <= BODY_LINES; line++) {
      lineprof_line(target, line);
    }
  }
}

/* `line` is the callee's only one, or 0 if it is native. */
static void run_calls(lineprof_recorder *target, int rounds,
                      lineprof_function *callee, int line) {
  for (int round = 0; round < rounds; round++) {
    lineprof_line(target, 1);
    lineprof_call(target, callee);
    if (line > 0) {
      lineprof_line(target, line);
    }
    lineprof_return(target);
  }
}

bool lp_run_bare_probe(void *context, lineprof_probe probe, int rounds,
                       lineprof_recorder *target) {
  (void)context;
  if (target == NULL) {
    return true;
  }
  lineprof_function *script = function_at(target, CALLEE_LINE, CALLEE_LINE);
  lineprof_function *native = lineprof_add_native(target, 1, "native");
  lineprof_call(target, function_at(target, 1, BODY_LINES));
  if (probe == LINEPROF_PROBE_CALLS) {
    run_calls(target, rounds, script, CALLEE_LINE);
  } else if (probe == LINEPROF_PROBE_NATIVE_CALLS) {
    run_calls(target, rounds, native, 0);
  } else {
    run_lines(target, rounds);
  }
  lineprof_return(target);
  return true;
}
