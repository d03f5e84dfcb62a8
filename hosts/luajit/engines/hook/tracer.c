#include "engines/hook/tracer.h"

#include "vm/steps.h"

static void report_steps(lp_tracer *tracer) {
  lineprof_steps(tracer->mirror.recorder, tracer->steps);
  tracer->steps = 0;
}

static void review(lp_tracer *tracer, lua_State *state) {
  if (tracer->review != NULL) {
    tracer->review(tracer, state);
  }
}

/* ---- Calls ------------------------------------------------------------- */

static void call_native(lp_tracer *tracer, lua_State *state, vm_callee *callee,
                        size_t place, lp_arrival how) {
  do {
    lp_mirrored entry = {.place = place + callee->height, .call = callee->call};
    tracer->saw_compiler_stopped |= vm_will_stop_compiler(callee);
    if (!lp_mirror_push(&tracer->mirror, &entry, how)) {
      return;
    }
    /* No event may come for long, as when a server resumed the thread. */
    if (vm_will_yield(callee)) {
      lp_mirror_yield(&tracer->mirror);
    }
    how = LP_CALLED;
  } while (vm_look_through(state, callee) && callee->call.native != NULL);
}

/* A Lua function is found at its first instruction. */
__attribute__((noinline)) static void
make_call(lp_tracer *tracer, lua_State *state, uint32_t code, bool is_tail) {
  lp_mirrored *top = tracer->mirror.top;
  vm_callee callee;
  size_t place = vm_find_callee(state, code, &callee);
  if (callee.call.native != NULL) {
    report_steps(tracer);
    call_native(tracer, state, &callee, is_tail ? top->place : place,
                is_tail ? LP_TAIL_CALLED : LP_CALLED);
    return;
  }
  if (is_tail) {
    top->is_replaced = true;
    top->size = 0;
  }
  /* It may be a call through the FFI, which the recorder must not guess at. */
  if (callee.call.proto == NULL) {
    lineprof_allocation(tracer->mirror.recorder, 0);
  }
}

/* ---- Lines ------------------------------------------------------------- */

/*
 * The line event comes after this one, and the line must be reported before any
 * call that it makes. So the event is foreseen, and the count corrected later.
 */
static void reach(lp_tracer *tracer, lp_mirrored *top, int instruction) {
  int line = lp_code_line(top->code, instruction);
  /* Stripped code has no line events to go by, though its source may be known.
   */
  tracer->function = top->call.is_stripped ? NULL : top->code->function;
  tracer->line = line;
  if (line != top->line || instruction <= top->last_instruction) {
    report_steps(tracer);
    lineprof_line(tracer->mirror.recorder, top->line = line);
    tracer->is_counted = true;
  }
  top->last_instruction = instruction;
}

__attribute__((noinline)) static void correct_hits(lp_tracer *tracer,
                                                   int change) {
  lineprof_recorder *recorder = tracer->mirror.recorder;
  if (tracer->function != NULL && tracer->is_recording) {
    lineprof_begin_event(recorder);
    lineprof_add_hits(recorder, tracer->function, tracer->line, change);
    lineprof_end_event(recorder);
  }
}

void lp_tracer_line(lp_tracer *tracer) {
  if (!tracer->is_counted) {
    correct_hits(tracer, 1);
  }
  tracer->is_counted = false;
}

/* ---- Instructions ------------------------------------------------------ */

static bool is_expected(const lp_mirror *mirror, const lua_State *state,
                        const uint32_t *next) {
  const lp_mirrored *top = mirror->top;
  size_t index =
      ((uintptr_t)next - (uintptr_t)top->first_instruction) / sizeof *next;
  return mirror->thread == state &&
         top->running_place == vm_running_place(state) && index < top->size &&
         (index > 0 || top->has_branched);
}

/* The usual surprise: a C function has returned to its caller. */
static bool has_returned(const lp_mirror *mirror, const lua_State *state,
                         const uint32_t *next) {
  const lp_mirrored *top = mirror->top;
  return mirror->thread == state && top->call.native != NULL &&
         top[-1].code != NULL && top[-1].size > 0 &&
         top[-1].running_place == vm_running_place(state) &&
         next - top[-1].first_instruction - 1 == top[-1].last_instruction;
}

__attribute__((noinline)) static bool
catch_up(lp_tracer *tracer, lua_State *state, const uint32_t *next) {
  report_steps(tracer);
  if (has_returned(&tracer->mirror, state, next)) {
    lp_mirror_return(&tracer->mirror);
    return true;
  }
  return lp_mirror_catch_up(&tracer->mirror, state);
}

void lp_tracer_step(lp_tracer *tracer, lua_State *state) {
  const uint32_t *next = vm_next_instruction(state);
  if (VM_UNLIKELY(tracer->is_counted)) {
    correct_hits(tracer, -1);
  }
  tracer->is_counted = false;
  tracer->function = NULL;
  if (!is_expected(&tracer->mirror, state, next)) {
    if (!catch_up(tracer, state, next)) {
      return;
    }
    review(tracer, state);
  }
  lp_mirrored *top = tracer->mirror.top;
  if (top->code != NULL) {
    reach(tracer, top, (int)(next - top->first_instruction));
  }
  vm_step_kind kind = vm_kind_of_step(*next);
  tracer->steps++;
  top->has_branched = kind == VM_STEP_BRANCH;
  if (kind == VM_STEP_RETURN) {
    report_steps(tracer);
    lp_mirror_return(&tracer->mirror);
    review(tracer, state);
  } else if (kind == VM_STEP_CALL || kind == VM_STEP_TAIL_CALL) {
    make_call(tracer, state, *next, kind == VM_STEP_TAIL_CALL);
    review(tracer, state);
  }
}
