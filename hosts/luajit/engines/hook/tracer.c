#include "engines/hook/tracer.h"

#include "vm/steps.h"

static lp_mirrored *top_of(const lp_tracer *tracer) {
  return &tracer->calls[tracer->depth];
}

static void report_steps(lp_tracer *tracer) {
  lineprof_steps(tracer->recorder, tracer->steps);
  tracer->steps = 0;
}

/* ---- Naming ------------------------------------------------------------ */

static lineprof_function *function_of(const lp_tracer *tracer,
                                      const lp_mirrored *entry,
                                      const lp_mirrored *caller) {
  if (entry->code != NULL) {
    return entry->code->function;
  }
  lineprof_function *row = lp_map_get(&tracer->codes->natives->rows,
                                      (uintptr_t)entry->call.native, 0);
  if (row == NULL) {
    vm_reader reader = {.recorder = tracer->recorder};
    vm_call site = caller->call;
    site.instruction =
        caller->code != NULL && caller->last_instruction < site.size
            ? caller->last_instruction
            : -1;
    lineprof_session_lock(tracer->session);
    row = lp_codes_add_native(tracer->codes, &reader, &entry->call, &site);
    lineprof_session_unlock(tracer->session);
  }
  return row;
}

static const lp_code *code_of(const lp_tracer *tracer, const vm_call *call) {
  const lp_code *code = lp_codes_find(tracer->codes, call);
  if (code == NULL) {
    vm_reader reader = {.recorder = tracer->recorder};
    lineprof_session_lock(tracer->session);
    code = lp_codes_get(tracer->codes, &reader, call);
    lineprof_session_unlock(tracer->session);
  }
  return code != NULL ? code : tracer->codes->chunks->overflow;
}

/* ---- The mirror -------------------------------------------------------- */

static bool is_wrapper(const lp_tracer *tracer, const lp_mirrored *entry) {
  return entry->code != NULL && entry->code == tracer->codes->wrapper;
}

static void drop(lp_tracer *tracer) {
  tracer->wrappers -= is_wrapper(tracer, top_of(tracer));
  tracer->depth--;
}

static void leave(lp_tracer *tracer) {
  drop(tracer);
  lineprof_return(tracer->recorder);
}

typedef enum arrival { CALLED, TAIL_CALLED, FOUND_RUNNING } arrival;

/* A tail call replaces the top entry. Fails when out of memory. */
static bool arrive(lp_tracer *tracer, const lp_mirrored *entry, arrival how) {
  if (!lp_make_room(tracer->recorder, &tracer->calls, tracer->depth + 1,
                    &tracer->capacity, sizeof *entry)) {
    return false;
  }
  lineprof_function *function = function_of(tracer, entry, top_of(tracer));
  if (how == TAIL_CALLED) {
    drop(tracer);
    lineprof_tail_call(tracer->recorder, function);
  } else if (how == CALLED) {
    lineprof_call(tracer->recorder, function);
  } else {
    lineprof_enter(tracer->recorder, function, entry->line);
  }
  lp_mirrored *below = top_of(tracer);
  below[1] = *entry;
  below[1].thread_start =
      below->thread == entry->thread ? below->thread_start : tracer->depth;
  if (entry->call.proto != NULL) {
    below->last_instruction = INT_MAX;
  }
  tracer->depth++;
  tracer->wrappers += is_wrapper(tracer, entry);
  return true;
}

void lp_tracer_forget(lp_tracer *tracer) {
  tracer->depth = 0;
  tracer->wrappers = 0;
  tracer->function = NULL;
  tracer->is_counted = false;
  lineprof_unwind(tracer->recorder, 0);
}

/* ---- Catching up with the real calls ----------------------------------- */

/* Lowers `depth` to the entry that may mirror the cursor's call. */
static bool find_entry(const lp_tracer *tracer, const vm_cursor *cursor,
                       size_t *depth) {
  const lp_mirrored *calls = tracer->calls;
  size_t at = *depth;
  while (at > 0 && calls[at].thread != cursor->thread) {
    at = calls[at].thread_start;
  }
  if (at == 0) {
    return false;
  }
  while (calls[at].thread == cursor->thread &&
         calls[at].place > cursor->place) {
    at--;
  }
  *depth = at;
  return calls[at].thread == cursor->thread &&
         calls[at].place == cursor->place &&
         calls[at].call.proto == cursor->call.proto &&
         calls[at].call.native == cursor->call.native && !calls[at].is_replaced;
}

static bool counts(const lp_tracer *tracer, const vm_cursor *cursor) {
  const vm_call *call = &cursor->call;
  if (call->native == NULL) {
    return call->proto != NULL;
  }
  return !vm_is_foreign(call) &&
         (call->native != tracer->launcher || !vm_is_first_call(cursor));
}

static bool note_missing(lp_tracer *tracer, const vm_cursor *cursor,
                         size_t count) {
  if (!lp_make_room(tracer->recorder, &tracer->missing, count,
                    &tracer->missing_capacity, sizeof(lp_mirrored))) {
    return false;
  }
  const vm_call *call = &cursor->call;
  const lp_code *code = call->native == NULL ? code_of(tracer, call) : NULL;
  tracer->missing[count] =
      (lp_mirrored){.thread = cursor->thread,
                    .code = code,
                    .line = code ? lp_line_at(code, call->instruction) : 0,
                    .last_instruction = INT_MAX,
                    .place = cursor->place,
                    .call = *call};
  return true;
}

/*
 * Walks down to a call that the mirror has, and gives that one's depth or 0.
 * Returns how many calls above it are missing.
 */
static size_t find_missing(lp_tracer *tracer, lua_State *state, size_t *depth,
                           bool *is_fresh) {
  static const vm_reader in_place;
  vm_cursor cursor;
  vm_start_in_place(&cursor, &in_place, state);
  *is_fresh = cursor.call.instruction == 0 && cursor.call.native == NULL;
  *depth = tracer->depth;
  size_t count = 0;
  for (; vm_has_call(&cursor); vm_step_down(&cursor)) {
    if (!counts(tracer, &cursor)) {
      continue;
    }
    if ((count > 0 || !*is_fresh) && find_entry(tracer, &cursor, depth)) {
      return count;
    }
    if (!note_missing(tracer, &cursor, count)) {
      break;
    }
    count++;
  }
  *depth = 0;
  return count;
}

/*
 * With nothing left of the calls, the host has caught an error or a yield, and
 * the time since then is its own.
 */
static void unwind(lp_tracer *tracer, size_t depth) {
  if (depth == 0 && tracer->depth > 0) {
    lineprof_divert(tracer->recorder, LINEPROF_ROW_OUTSIDE);
  }
  while (tracer->depth > depth) {
    leave(tracer);
  }
}

/* A new Lua function was called, and so were the C functions just under it. */
static size_t count_called(const lp_tracer *tracer, size_t count) {
  size_t called = 1;
  while (called < count && tracer->missing[called].code == NULL &&
         tracer->missing[called].thread == tracer->missing[0].thread) {
    called++;
  }
  return called;
}

static bool catch_up(lp_tracer *tracer, lua_State *state) {
  size_t depth = 0;
  bool is_fresh = false;
  size_t count = find_missing(tracer, state, &depth, &is_fresh);
  size_t called = is_fresh && count > 0 ? count_called(tracer, count) : 0;
  const lp_mirrored *top = top_of(tracer);
  bool is_tail = called == count && count > 0 && tracer->depth == depth + 1 &&
                 top->is_replaced && top->thread == state &&
                 top->place == tracer->missing[count - 1].place;
  unwind(tracer, depth + is_tail);
  for (; count > 0; count--, is_tail = false) {
    arrival how = is_tail           ? TAIL_CALLED
                  : count <= called ? CALLED
                                    : FOUND_RUNNING;
    if (!arrive(tracer, &tracer->missing[count - 1], how)) {
      return false;
    }
  }
  lp_mirrored *running = top_of(tracer);
  running->running_place = vm_running_place(state);
  running->first_instruction = vm_first_instruction(&running->call);
  running->size = (size_t)running->call.size;
  return running->size > 0 && running->thread == state;
}

/* ---- Instructions ------------------------------------------------------ */

static void call_native(lp_tracer *tracer, lua_State *state, vm_callee callee,
                        size_t place, arrival how) {
  for (bool goes_on = true; goes_on && callee.call.native != NULL;
       how = CALLED) {
    lp_mirrored entry = {
        .thread = state, .place = place + callee.height, .call = callee.call};
    tracer->saw_compiler_stopped |= vm_will_stop_compiler(&callee);
    if (!arrive(tracer, &entry, how)) {
      return;
    }
    /* No event may come for long, as when a server resumed the thread. */
    for (size_t floor = top_of(tracer)->thread_start;
         vm_will_yield(&callee) && tracer->depth > floor;) {
      leave(tracer);
    }
    goes_on = vm_look_through(state, &callee);
  }
}

/* A Lua function is found at its first instruction. */
static void make_call(lp_tracer *tracer, lua_State *state, uint32_t code,
                      bool is_tail) {
  lp_mirrored *top = top_of(tracer);
  vm_callee callee;
  size_t place = vm_find_callee(state, code, &callee);
  if (callee.call.native != NULL) {
    report_steps(tracer);
    call_native(tracer, state, callee, is_tail ? top->place : place,
                is_tail ? TAIL_CALLED : CALLED);
    return;
  }
  if (is_tail) {
    top->is_replaced = true;
    top->size = 0;
  }
  /* It may be a call through the FFI, which the recorder must not guess at. */
  if (callee.call.proto == NULL) {
    lineprof_allocation(tracer->recorder, 0);
  }
}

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
    lineprof_line(tracer->recorder, top->line = line);
    tracer->is_counted = true;
  }
  top->last_instruction = instruction;
}

static void correct_hits(lp_tracer *tracer, int change) {
  if (tracer->function != NULL && tracer->is_recording) {
    lineprof_begin_event(tracer->recorder);
    lineprof_add_hits(tracer->recorder, tracer->function, tracer->line, change);
    lineprof_end_event(tracer->recorder);
  }
}

void lp_tracer_line(lp_tracer *tracer) {
  if (!tracer->is_counted) {
    correct_hits(tracer, 1);
  }
  tracer->is_counted = false;
}

static bool is_expected(const lp_mirrored *top, const lua_State *state,
                        const uint32_t *next) {
  size_t index =
      ((uintptr_t)next - (uintptr_t)top->first_instruction) / sizeof *next;
  return top->thread == state &&
         top->running_place == vm_running_place(state) && index < top->size &&
         (index > 0 || top->has_branched);
}

bool lp_tracer_step(lp_tracer *tracer, lua_State *state) {
  const uint32_t *next = vm_next_instruction(state);
  if (VM_UNLIKELY(tracer->is_counted)) {
    correct_hits(tracer, -1);
  }
  tracer->is_counted = false;
  tracer->function = NULL;
  bool has_changed = !is_expected(top_of(tracer), state, next);
  if (has_changed) {
    report_steps(tracer);
    if (!catch_up(tracer, state)) {
      return true;
    }
  }
  lp_mirrored *top = top_of(tracer);
  if (top->code != NULL) {
    reach(tracer, top, (int)(next - top->first_instruction));
  }
  vm_step_kind kind = vm_kind_of_step(*next);
  tracer->steps++;
  top->has_branched = kind == VM_STEP_BRANCH;
  if (kind == VM_STEP_RETURN) {
    report_steps(tracer);
    leave(tracer);
  } else if (kind == VM_STEP_CALL || kind == VM_STEP_TAIL_CALL) {
    make_call(tracer, state, *next, kind == VM_STEP_TAIL_CALL);
  }
  return has_changed || kind > VM_STEP_BRANCH;
}

bool lp_tracer_start(lp_tracer *tracer, lineprof_recorder *recorder,
                     lp_codes *codes) {
  *tracer = (lp_tracer){.recorder = recorder, .codes = codes};
  if (!lp_make_room(recorder, &tracer->calls, 0, &tracer->capacity,
                    sizeof(lp_mirrored))) {
    return false;
  }
  tracer->calls[0] = (lp_mirrored){0};
  return true;
}

void lp_tracer_free(lp_tracer *tracer) {
  if (tracer->recorder != NULL) {
    lineprof_resize(tracer->recorder, tracer->calls, 0);
    lineprof_resize(tracer->recorder, tracer->missing, 0);
  }
}
