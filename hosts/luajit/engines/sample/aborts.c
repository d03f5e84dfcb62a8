#include "engines/sample/aborts.h"

#include "code/names.h"
#include "vm/live.h"

#include <string.h>

/* The arguments of the events, after their name and the trace's number. */
enum { FUNCTION = 3, POSITION, PARENT, REASON = PARENT, DETAIL };

static int number_at(lua_State *state, int index) {
  return lua_type(state, index) == LUA_TNUMBER ? (int)lua_tonumber(state, index)
                                               : -1;
}

/* A position of 0 is the function's header. */
static vm_call place_of_event(lua_State *state) {
  vm_call call = {0};
  if (!lua_isfunction(state, FUNCTION) ||
      !vm_read_call(&(vm_reader){0}, vm_proto_at(state, FUNCTION), &call) ||
      call.native != NULL) {
    return (vm_call){0};
  }
  int position = number_at(state, POSITION);
  call.instruction = position > 0 && position <= call.size ? position - 1 : -1;
  return call;
}

void lp_note_start(lp_aborts *aborts, lua_State *state) {
  vm_call start = place_of_event(state);
  aborts->start = start.is_trampoline ? (vm_call){0} : start;
  aborts->is_branch = number_at(state, PARENT) > 0;
}

bool lp_is_too_long_for_marks(const lp_aborts *aborts) {
  bool found = false;
  for (unsigned at = 0; at < aborts->long_count && at < LP_LONG_TRACES; at++) {
    found |= aborts->long_starts[at].proto == aborts->start.proto &&
             aborts->long_starts[at].instruction == aborts->start.instruction;
  }
  return found;
}

/* Such an abort may be the profiler's doing, so only the next one counts. */
static bool retry_without_marks(lp_aborts *aborts, lua_State *state) {
  if (!lp_reason_may_be_marks(number_at(state, REASON)) ||
      lp_is_too_long_for_marks(aborts)) {
    return false;
  }
  aborts->long_starts[aborts->long_count++ % LP_LONG_TRACES] = aborts->start;
  return true;
}

/* A branch is taken to reach the abort, or else the end of its function. */
static vm_range range_of_attempt(const lp_aborts *aborts, const vm_call *end,
                                 vm_reader *reader) {
  const vm_call *start = &aborts->start;
  vm_function function;
  if (!aborts->is_branch && vm_read_function(reader, start->proto, &function)) {
    vm_range range = vm_range_of_trace(&function, start->instruction);
    if (range.first != range.last) {
      return range;
    }
  }
  bool ends_here =
      end->proto == start->proto && end->instruction >= start->instruction;
  return (vm_range){start->instruction > 0 ? start->instruction : 0,
                    ends_here ? end->instruction : start->size - 1};
}

static void explain(lua_State *state, const vm_call *end, vm_reader *reader,
                    char reason[static LP_REASON_SIZE]) {
  int number = number_at(state, REASON);
  vm_function function;
  bool has_callee = lp_reason_names_callee(number) &&
                    vm_read_function(reader, end->proto, &function);
  lp_explain_abort(
      number > 0 ? number : 0, number_at(state, DETAIL),
      has_callee ? lp_name_callee(&function, end->instruction) : "", reason);
}

/* Either end may lie in a built-in function, and then the other stands in. */
void lp_note_abort(lp_aborts *aborts, lua_State *state) {
  lp_queued_abort *abort = &aborts->queue[aborts->added % LP_QUEUED_ABORTS];
  vm_reader reader = {0};
  vm_call end = place_of_event(state);
  bool is_span = end.is_trampoline;
  end = end.proto != NULL && !is_span ? end : aborts->start;
  end.instruction = end.instruction > 0 ? end.instruction : 0;
  if (retry_without_marks(aborts, state) || end.proto == NULL) {
    return;
  }
  abort->end = end;
  abort->start = aborts->start.proto != NULL ? aborts->start : end;
  abort->range = aborts->start.proto != NULL
                     ? range_of_attempt(aborts, &end, &reader)
                     : (vm_range){end.instruction, end.instruction};
  if (is_span) {
    snprintf(abort->reason, LP_REASON_SIZE, "%s",
             "the trace reached the start or the end of a function that span= "
             "names; the profiler keeps those in the interpreter");
  } else {
    explain(state, &end, &reader, abort->reason);
  }
  /* It holds no other line back. */
  if (strstr(abort->reason, "this is harmless") != NULL) {
    abort->start = end;
    abort->range = (vm_range){end.instruction, end.instruction};
  }
  vm_release(&reader);
  aborts->added++;
}

void lp_book_aborts(lp_aborts *aborts, lp_codes *codes) {
  lineprof_recorder *recorder = codes->chunks->recorder;
  vm_reader reader = {.copies = true, .recorder = recorder};
  for (; aborts->booked != aborts->added; aborts->booked++) {
    const lp_queued_abort *queued =
        &aborts->queue[aborts->booked % LP_QUEUED_ABORTS];
    const lp_code *start = lp_codes_get(codes, &reader, &queued->start);
    const lp_code *end = lp_codes_get(codes, &reader, &queued->end);
    if (start != NULL && end != NULL) {
      lineprof_abort abort = {.function = end->function,
                              .line = lp_line_at(end, queued->end.instruction),
                              .reason = queued->reason};
      lp_cover(&abort, start, queued->range.first, queued->range.last);
      lineprof_add_abort(recorder, &abort, 1);
    }
  }
}
