#include "engines/sample/stacks.h"

#include "engines/shared/events.h"

enum { HALF = LP_KEPT_CALLS / 2 };

/* ---- Keeping ----------------------------------------------------------- */

static size_t slot_of(size_t index) {
  return index < LP_KEPT_CALLS ? index : HALF + index % HALF;
}

static bool are_same_calls(const vm_call *one, const vm_call *other) {
  return one->proto == other->proto && one->native == other->native &&
         one->instruction == other->instruction &&
         one->is_finalizer == other->is_finalizer;
}

static void keep_call(lp_kept_stack *stack, const vm_call *call) {
  vm_call *last =
      stack->count ? &stack->calls[slot_of(stack->count - 1)] : NULL;
  if (last != NULL && are_same_calls(last, call) && last->repeats < UINT8_MAX) {
    last->repeats++;
  } else {
    stack->calls[slot_of(stack->count++)] = *call;
  }
}

/* A trace has what it inlines of the built-in functions as its lines' own. */
static bool counts(const lp_kept_stack *stack, const lp_recording *recording,
                   const vm_cursor *cursor) {
  const vm_call *call = &cursor->call;
  if (call->native == NULL) {
    return call->proto != NULL && !call->is_trampoline;
  }
  return (stack->count > 0 || stack->doing != VM_RUNNING_TRACE) &&
         !vm_is_foreign(call) && !lp_is_listener(call->native) &&
         call->native != recording->finalizer &&
         (call->native != recording->launcher || !vm_is_first_call(cursor));
}

static bool keep_calls(lp_kept_stack *stack, vm_cursor *cursor,
                       const lp_recording *recording) {
  const lua_State *last = NULL;
  stack->count = stack->thread_count = 0;
  for (; vm_has_call(cursor); vm_step_down(cursor)) {
    if (cursor->thread != last && stack->thread_count < LP_KEPT_THREADS) {
      last = stack->threads[stack->thread_count++] = cursor->thread;
    }
    if (counts(stack, recording, cursor)) {
      keep_call(stack, &cursor->call);
    }
  }
  if (cursor->torn) {
    stack->count = 0;
  }
  return !cursor->torn;
}

/* What the FFI does besides calling out is work that a trace would save. */
static vm_doing refine(vm_doing doing, const vm_call *innermost) {
  if (lp_is_listener(innermost->native)) {
    return VM_COMPILING;
  }
  return doing == VM_RUNNING_C && vm_is_foreign(innermost) &&
                 !vm_calls_foreign_code(innermost)
             ? VM_INTERPRETING
             : doing;
}

bool lp_keep_stack(lp_kept_stack *stack, lp_walker *walker,
                   const lp_recording *recording, const vm_extents *extents,
                   const lineprof_registers *registers) {
  vm_reader reader = lp_start_copying(&walker->copier, NULL);
  vm_cursor *cursor = &walker->sighting.cursor;
  vm_sight(&walker->sighting, &reader, recording->global, extents, registers);
  stack->doing = refine(walker->sighting.doing, &cursor->call);
  stack->compiler_is_off = walker->sighting.compiler_is_off;
  return keep_calls(stack, cursor, recording) ||
         stack->doing == VM_COLLECTING || stack->doing == VM_COMPILING;
}

bool lp_keep_suspended(lp_kept_stack *stack, lp_walker *walker,
                       const lp_recording *recording, lua_State *thread) {
  vm_reader reader = lp_start_copying(&walker->copier, NULL);
  vm_cursor *cursor = &walker->sighting.cursor;
  vm_start_suspended(cursor, &reader, recording->global, thread);
  stack->doing = VM_RUNNING_C;
  return keep_calls(stack, cursor, recording);
}

bool lp_are_same_stacks(const lp_kept_stack *one, const lp_kept_stack *other) {
  return one->doing == other->doing && one->count == other->count &&
         (one->count == 0 || are_same_calls(one->calls, other->calls));
}

/* ---- Listing ----------------------------------------------------------- */

typedef struct listing {
  lp_recording *recording;
  lp_codes *codes;
  vm_reader reader;
  vm_reader searcher; /* for the names of C functions, in all the modules */
  bool has_wrapper;
} listing;

static void add_row(const listing *self, lineprof_row row) {
  lineprof_recorder *recorder = self->recording->recorder;
  lineprof_add_frame(
      recorder,
      (lineprof_frame){.function = lineprof_row_function(recorder, row)});
}

/* A function that has been freed since the tick has no name any more. */
static void add_call(listing *self, const vm_call *call,
                     const vm_call *caller) {
  lineprof_recorder *recorder = self->recording->recorder;
  lineprof_frame frame = {0};
  const lp_code *code = NULL;
  if (call->native != NULL) {
    frame.function =
        lp_codes_add_native(self->codes, &self->searcher, call, caller);
  } else if ((code = lp_codes_get(self->codes, &self->reader, call)) != NULL) {
    frame = (lineprof_frame){code->function,
                             lp_line_at(code, call->instruction), 0};
    self->has_wrapper |= code == self->codes->wrapper;
  } else {
    frame.function = lineprof_row_function(recorder, LINEPROF_ROW_TORN);
  }
  for (int count = 0; count <= call->repeats; count++) {
    lineprof_add_frame(recorder, frame);
  }
  if (call->is_finalizer) {
    add_row(self, LINEPROF_ROW_COLLECTOR);
  }
}

static size_t skip_gap(const listing *self, const lp_kept_stack *stack) {
  add_row(self, LINEPROF_ROW_OVERFLOW);
  lineprof_add_note(self->recording->recorder,
                    "A stack was over 1,024 calls deep. Its middle is shown as "
                    "(overflow: other code).");
  return stack->count - HALF;
}

/* No abort says so, because the compiler does not even start on such code. */
static void note_ban(const listing *self, const lp_kept_stack *stack) {
  const vm_call *call = stack->calls;
  const lp_code *code = call->native ? NULL : lp_codes_find(self->codes, call);
  if (code == NULL || !(stack->compiler_is_off || call->is_never_compiled)) {
    return;
  }
  lineprof_abort abort = {
      .function = code->function,
      .reason = stack->compiler_is_off
                    ? "the compiler was off; call jit.on(), or leave out -joff"
                    : "jit.off was called for this function"};
  int at = call->instruction;
  lp_cover(&abort, code, at, at);
  lineprof_add_abort(self->recording->recorder, &abort, 0);
}

lineprof_tracing lp_list_stack(const lp_kept_stack *stack, lp_copier *copier,
                               lp_recording *recording) {
  listing self = {recording,
                  lp_codes_of(recording),
                  {.copies = true, .recorder = recording->recorder},
                  lp_start_copying(copier, recording->recorder),
                  false};
  for (size_t index = 0; index < stack->thread_count; index++) {
    lineprof_add_coroutine(recording->recorder, stack->threads[index]);
  }
  if (stack->doing == VM_COLLECTING || stack->doing == VM_COMPILING) {
    add_row(&self, stack->doing == VM_COLLECTING ? LINEPROF_ROW_COLLECTOR
                                                 : LINEPROF_ROW_COMPILER);
  }
  for (size_t index = 0; index < stack->count; index++) {
    if (index == HALF && stack->count > LP_KEPT_CALLS) {
      index = skip_gap(&self, stack);
    }
    add_call(&self, &stack->calls[slot_of(index)],
             index + 1 < stack->count ? &stack->calls[slot_of(index + 1)]
                                      : NULL);
  }
  if (stack->doing == VM_RUNNING_TRACE) {
    lineprof_set_mode(recording->recorder, LINEPROF_MODE_COMPILED);
  } else if (stack->doing == VM_INTERPRETING && stack->count > 0) {
    lineprof_set_mode(recording->recorder, LINEPROF_MODE_INTERPRETED);
    note_ban(&self, stack);
  }
  return self.has_wrapper || !recording->wrapped_only ? LINEPROF_TRACED
                                                      : LINEPROF_TRACE_UNWANTED;
}
