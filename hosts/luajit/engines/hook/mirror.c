#include "engines/hook/mirror.h"

#include "vm/steps.h"

static const vm_reader in_place;

/* ---- Naming ------------------------------------------------------------ */

static lineprof_function *function_of(const lp_mirror *mirror,
                                      const lp_mirrored *entry) {
  if (entry->code != NULL) {
    return entry->code->function;
  }
  lineprof_function *row = lp_map_get(&mirror->codes->natives->rows,
                                      (uintptr_t)entry->call.native, 0);
  if (row == NULL) {
    vm_reader reader = {.recorder = mirror->recorder};
    const lp_mirrored *caller = mirror->top;
    vm_call site = caller->call;
    bool is_known =
        caller->code != NULL && caller->last_instruction < site.size;
    site.instruction = is_known ? caller->last_instruction : -1;
    lineprof_session_lock(mirror->session);
    row = lp_codes_add_native(mirror->codes, &reader, &entry->call, &site);
    lineprof_session_unlock(mirror->session);
  }
  return row;
}

static const lp_code *code_of(const lp_mirror *mirror, const vm_call *call) {
  const lp_code *code = lp_codes_find(mirror->codes, call);
  if (code == NULL) {
    vm_reader reader = {.recorder = mirror->recorder};
    lineprof_session_lock(mirror->session);
    code = lp_codes_get(mirror->codes, &reader, call);
    lineprof_session_unlock(mirror->session);
  }
  return code != NULL ? code : mirror->codes->chunks->overflow;
}

/* ---- Calls ------------------------------------------------------------- */

static void count_wrapper(lp_mirror *mirror, int change) {
  const lp_code *code = mirror->top->code;
  if (code != NULL && code == mirror->codes->wrapper) {
    mirror->track->wrappers += change;
    mirror->wrappers += change;
  }
}

static void drop(lp_mirror *mirror) {
  count_wrapper(mirror, -1);
  mirror->top = &mirror->track->calls[--mirror->track->depth];
}

bool lp_mirror_push(lp_mirror *mirror, const lp_mirrored *entry,
                    lp_arrival how) {
  lp_track *track = mirror->track;
  lineprof_function *function = function_of(mirror, entry);
  if (VM_UNLIKELY(track->depth + 1 >= track->capacity) &&
      !lp_make_room(mirror->recorder, &track->calls, track->depth + 1,
                    &track->capacity, sizeof *entry)) {
    return false;
  }
  mirror->top = &track->calls[track->depth];
  if (how == LP_TAIL_CALLED) {
    drop(mirror);
    lineprof_tail_call(mirror->recorder, function);
  } else if (how == LP_CALLED) {
    lineprof_call(mirror->recorder, function);
  } else {
    lineprof_enter(mirror->recorder, function, entry->line);
  }
  if (entry->call.proto != NULL) {
    mirror->top->last_instruction = INT_MAX;
  }
  *++mirror->top = *entry;
  track->depth++;
  count_wrapper(mirror, 1);
  return true;
}

void lp_mirror_return(lp_mirror *mirror) {
  drop(mirror);
  lineprof_return(mirror->recorder);
}

/* Only C functions end unseen, so any other has been dropped by an error. */
static void unwind(lp_mirror *mirror, size_t depth) {
  bool has_failed = false;
  for (size_t at = mirror->track->depth; at > depth; at--) {
    const lp_mirrored *entry = &mirror->track->calls[at];
    has_failed |= entry->code != NULL && !entry->is_replaced;
  }
  while (mirror->track->depth > depth) {
    (has_failed ? drop : lp_mirror_return)(mirror);
  }
  if (has_failed) {
    lineprof_unwind(mirror->recorder, depth);
  }
}

/* ---- Tracks ------------------------------------------------------------ */

static void run_track(lp_mirror *mirror, lp_track *track) {
  mirror->track = track;
  mirror->thread = track->thread;
  mirror->top = &track->calls[track->depth];
  lineprof_switch(mirror->recorder, track->stack);
}

static void resume(lp_mirror *mirror, lp_track *track) {
  track->beneath = mirror->track;
  track->is_live = true;
  mirror->wrappers += track->wrappers;
  run_track(mirror, track);
}

void lp_mirror_yield(lp_mirror *mirror) {
  lp_track *track = mirror->track;
  if (track != &mirror->main) {
    track->is_live = false;
    mirror->wrappers -= track->wrappers;
    run_track(mirror, track->beneath);
  }
}

/* Each track above has returned, has been yielded from C, or has died. */
static void go_back_to(lp_mirror *mirror, const lp_track *track) {
  while (mirror->track != track) {
    if (mirror->track->depth > 0 && !vm_has_yielded(mirror->thread)) {
      unwind(mirror, 0);
    }
    lp_mirror_yield(mirror);
  }
}

static bool start_track(lp_track *track, lineprof_recorder *recorder,
                        lua_State *thread) {
  *track = (lp_track){.thread = thread};
  if (!lp_make_room(recorder, &track->calls, 0, &track->capacity,
                    sizeof(lp_mirrored))) {
    return false;
  }
  track->calls[0] = (lp_mirrored){0};
  return true;
}

static void free_track(const lp_mirror *mirror, lp_track *track) {
  if (track != NULL) {
    lineprof_stack_free(mirror->recorder, track->stack);
    lineprof_resize(mirror->recorder, track->calls, 0);
    lineprof_resize(mirror->recorder, track, 0);
  }
}

static lp_track *track_of(lp_mirror *mirror, lua_State *thread) {
  lp_track *track = thread == mirror->main.thread
                        ? &mirror->main
                        : lp_map_get(&mirror->others, (uintptr_t)thread, 0);
  if (track != NULL) {
    return track;
  }
  lineprof_begin_event(mirror->recorder);
  track = lineprof_resize(mirror->recorder, NULL, sizeof *track);
  if (track == NULL || !start_track(track, mirror->recorder, thread) ||
      !(track->stack = lineprof_stack_new(mirror->recorder)) ||
      !lp_map_put(&mirror->others, (uintptr_t)thread, 0, track)) {
    free_track(mirror, track);
    track = NULL;
  }
  lineprof_end_event(mirror->recorder);
  return track;
}

void lp_mirror_forget(lp_mirror *mirror, lua_State *thread) {
  lp_entry *entry = lp_map_find(&mirror->others, (uintptr_t)thread, 0);
  lp_track *track = entry != NULL ? entry->pointers[0] : NULL;
  if (track == NULL) {
    return;
  }
  lineprof_begin_event(mirror->recorder);
  if (track->is_live) {
    go_back_to(mirror, track->beneath);
  }
  lp_map_remove(&mirror->others, entry);
  free_track(mirror, track);
  lineprof_end_event(mirror->recorder);
}

static void free_others(lp_mirror *mirror) {
  for (size_t index = 0; index <= mirror->others.mask; index++) {
    const lp_entry *entry = &mirror->others.entries[index];
    free_track(mirror, entry->key != 0 ? entry->pointers[0] : NULL);
  }
  lp_map_clear(&mirror->others);
}

bool lp_mirror_start(lp_mirror *mirror, lp_codes *codes, lua_State *main) {
  lineprof_recorder *recorder = codes->chunks->recorder;
  *mirror = (lp_mirror){.thread = main,
                        .track = &mirror->main,
                        .recorder = recorder,
                        .codes = codes};
  lp_map_start(&mirror->others, recorder);
  bool started = start_track(&mirror->main, recorder, main);
  mirror->main.is_live = true;
  mirror->top = mirror->main.calls;
  return started;
}

void lp_mirror_free(lp_mirror *mirror) {
  if (mirror->recorder != NULL) {
    free_others(mirror);
    lineprof_resize(mirror->recorder, mirror->main.calls, 0);
    lineprof_resize(mirror->recorder, mirror->missing, 0);
  }
}

/* ---- Catching up with the real calls ----------------------------------- */

/* Lowers `depth` to the entry that may mirror the cursor's call. */
static bool find_entry(const lp_track *track, const vm_cursor *cursor,
                       size_t *depth) {
  while (*depth > 0 && track->calls[*depth].place > cursor->place) {
    --*depth;
  }
  const lp_mirrored *entry = &track->calls[*depth];
  return entry->place == cursor->place && !entry->is_replaced &&
         entry->call.proto == cursor->call.proto &&
         entry->call.native == cursor->call.native;
}

static bool counts(const lp_mirror *mirror, const vm_cursor *cursor) {
  const vm_call *call = &cursor->call;
  if (call->native == NULL) {
    return call->proto != NULL && !call->is_trampoline;
  }
  return !vm_is_foreign(call) &&
         (call->native != mirror->launcher || !vm_is_first_call(cursor));
}

static bool note_missing(lp_mirror *mirror, const vm_cursor *cursor,
                         size_t count) {
  if (VM_UNLIKELY(count >= mirror->missing_capacity) &&
      !lp_make_room(mirror->recorder, &mirror->missing, count,
                    &mirror->missing_capacity, sizeof(lp_mirrored))) {
    return false;
  }
  const vm_call *call = &cursor->call;
  const lp_code *code = call->native == NULL ? code_of(mirror, call) : NULL;
  mirror->missing[count] =
      (lp_mirrored){.code = code,
                    .line = code ? lp_line_at(code, call->instruction) : 0,
                    .last_instruction = INT_MAX,
                    .place = cursor->place,
                    .call = *call};
  return true;
}

/*
 * Walks down to a call that the running track has, and gives that one's depth
 * or 0. Returns how many calls above it are missing.
 */
static size_t find_missing(lp_mirror *mirror, vm_cursor *cursor, bool is_fresh,
                           size_t *depth) {
  size_t count = 0;
  *depth = mirror->track->depth;
  for (; vm_has_call(cursor) && cursor->thread == mirror->thread;
       vm_step_down(cursor)) {
    if (!counts(mirror, cursor)) {
      continue;
    }
    if ((count > 0 || !is_fresh) && find_entry(mirror->track, cursor, depth)) {
      return count;
    }
    if (!note_missing(mirror, cursor, count)) {
      break;
    }
    count++;
  }
  *depth = 0;
  return count;
}

/* A new Lua function was called, and so were the C functions just under it. */
static size_t count_called(const lp_mirror *mirror, size_t count) {
  size_t called = 1;
  while (called < count && mirror->missing[called].code == NULL) {
    called++;
  }
  return called;
}

/* The host has caught an error or a yield, so the time since is its own. */
static void note_absence(const lp_mirror *mirror) {
  if (mirror->track->depth > 0 && !mirror->top->is_replaced) {
    lineprof_divert(mirror->recorder, LINEPROF_ROW_OUTSIDE);
  }
}

static bool mirror_calls(lp_mirror *mirror, vm_cursor *cursor, bool is_fresh) {
  size_t depth = 0;
  size_t count = find_missing(mirror, cursor, is_fresh, &depth);
  size_t called = is_fresh && count > 0 ? count_called(mirror, count) : 0;
  bool is_tail = called == count && count > 0 &&
                 mirror->track->depth == depth + 1 &&
                 mirror->top->is_replaced &&
                 mirror->top->place == mirror->missing[count - 1].place;
  if (depth == 0 && mirror->track == &mirror->main) {
    note_absence(mirror);
  }
  unwind(mirror, depth + is_tail);
  for (; count > 0; count--, is_tail = false) {
    lp_arrival how = is_tail           ? LP_TAIL_CALLED
                     : count <= called ? LP_CALLED
                                       : LP_FOUND;
    if (!lp_mirror_push(mirror, &mirror->missing[count - 1], how)) {
      return false;
    }
  }
  return true;
}

static bool mirror_thread(lp_mirror *mirror, vm_cursor *cursor, bool is_fresh);

static bool mirror_resumer(lp_mirror *mirror, vm_cursor cursor) {
  const lua_State *thread = cursor.thread;
  while (vm_has_call(&cursor) && cursor.thread == thread) {
    vm_step_down(&cursor);
  }
  if (vm_has_call(&cursor)) {
    return mirror_thread(mirror, &cursor, false);
  }
  note_absence(mirror);
  go_back_to(mirror, &mirror->main);
  unwind(mirror, 0);
  return true;
}

static bool mirror_thread(lp_mirror *mirror, vm_cursor *cursor, bool is_fresh) {
  lp_track *track = track_of(mirror, cursor->thread);
  if (track == NULL) {
    return false;
  }
  if (track->is_live) {
    if (track != mirror->track && track->depth == 0) {
      note_absence(mirror);
    }
    go_back_to(mirror, track);
  } else if (mirror_resumer(mirror, *cursor)) {
    resume(mirror, track);
  } else {
    return false;
  }
  return mirror_calls(mirror, cursor, is_fresh);
}

bool lp_mirror_catch_up(lp_mirror *mirror, lua_State *state) {
  vm_cursor cursor;
  vm_start_in_place(&cursor, &in_place, state);
  const vm_proto *proto = cursor.call.proto;
  bool is_fresh = cursor.call.instruction == 0 && cursor.call.native == NULL;
  if (!vm_has_call(&cursor) || cursor.call.is_trampoline ||
      !mirror_thread(mirror, &cursor, is_fresh) ||
      mirror->top->call.proto != proto) {
    return false;
  }
  lp_mirrored *top = mirror->top;
  top->running_place = vm_running_place(state);
  top->first_instruction = vm_first_instruction(&top->call);
  top->size = (size_t)top->call.size;
  return true;
}
