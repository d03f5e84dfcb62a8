#include "vm/sighting.h"

/* In lineprof_registers. The interpreter keeps its state in the first three. */
enum { COUNTER = 0, SAVED_BASE = 1, BASE = 8, MACHINE_COUNTER = 15 };

/* How many words under the interpreter's a C helper may have pushed them. */
enum { PUSHED_WORDS = 24 };

/* No thread's C stack is larger, so an entry further off is another's. */
#define LARGEST_STACK ((uintptr_t)1 << 30)

typedef struct machine {
  const lineprof_registers *registers;
  uintptr_t stack_pointer;
  uintptr_t address;
} machine;

/* ---- The interpreter --------------------------------------------------- */

static bool has_caller(vm_cursor cursor) {
  vm_step_down(&cursor);
  return !cursor.torn;
}

/* A function that is being entered has the counter on its header at first. */
static bool move_to(vm_cursor *cursor, uintptr_t base, uintptr_t counter) {
  const raw_value *frame = (const raw_value *)base;
  return raw_move_to(cursor, frame, (const void *)counter) ||
         (raw_move_to(cursor, frame,
                      (const void *)(counter + sizeof(uint32_t))) &&
          cursor->call.instruction == 0);
}

/* A native function has no code to check the counter against. */
static bool try_frame(vm_cursor *cursor, uintptr_t base, uintptr_t counter) {
  if (!move_to(cursor, base, counter) || !has_caller(*cursor)) {
    return false;
  }
  uintptr_t from_state = counter - (uintptr_t)cursor->state.global;
  bool is_built_in = from_state < raw_build.state_size;
  return cursor->call.instruction >= 0 ||
         (cursor->call.native != NULL &&
          (is_built_in || counter == cursor->link));
}

/*
 * In the midst of a call or a return, the base is the callee's and the counter
 * is its link, while the callee's own slots are not whole.
 */
static bool try_caller(vm_cursor *cursor, uintptr_t base, uintptr_t counter) {
  vm_cursor callee = *cursor;
  callee.base = (const raw_value *)base;
  callee.link = counter;
  callee.call = (vm_call){0};
  if (base - (uintptr_t)cursor->state.stack >
          (uintptr_t)cursor->state.stack_end - (uintptr_t)cursor->state.stack ||
      counter == 0) {
    return false;
  }
  vm_step_down(&callee);
  if (callee.torn) {
    return false;
  }
  *cursor = callee;
  return true;
}

/* A helper in C has kept the interpreter's registers, or pushed them first. */
static bool try_helper(vm_cursor *cursor, machine now) {
  enum { KEPT = 2 };
  uintptr_t words[KEPT + PUSHED_WORDS];
  uintptr_t entry = cursor->state.entry & ~(uintptr_t)RAW_ENTRY_FLAGS;
  size_t count = 0;
  words[count++] = now.registers->values[COUNTER];
  words[count++] = now.registers->values[SAVED_BASE];
  for (uintptr_t at = entry - sizeof at;
       count < KEPT + PUSHED_WORDS && at >= now.stack_pointer &&
       vm_peek(cursor->reader, (void *)at, &words[count], sizeof at);
       at -= sizeof at) {
    count++;
  }
  for (size_t base = 0; base < count; base++) {
    /* The register holds the thread if the base has been saved there. */
    uintptr_t address = words[base] == (uintptr_t)cursor->thread
                            ? (uintptr_t)cursor->state.base
                            : words[base];
    bool is_frame = raw_move_to(cursor, (const raw_value *)address, NULL);
    for (size_t counter = 0; is_frame && counter < count; counter++) {
      if (words[counter] != 0 && try_frame(cursor, address, words[counter])) {
        return true;
      }
    }
  }
  return false;
}

static bool try_registers(vm_cursor *cursor, machine now) {
  if (now.registers == NULL) {
    return false;
  }
  const uintptr_t *values = now.registers->values;
  uintptr_t entry = cursor->state.entry & ~(uintptr_t)RAW_ENTRY_FLAGS;
  bool is_in_loop = now.stack_pointer + sizeof entry >= entry;
  return (is_in_loop && (try_frame(cursor, values[BASE], values[COUNTER]) ||
                         try_caller(cursor, values[BASE], values[COUNTER]))) ||
         try_helper(cursor, now) ||
         try_caller(cursor, values[SAVED_BASE], values[COUNTER]);
}

/* ---- Each kind of work ------------------------------------------------- */

/* A function that is returning to C has the saved base for a moment longer. */
static bool try_saved(vm_cursor *cursor) {
  raw_value link = 0;
  if (raw_move_to_saved(cursor) &&
      (cursor->ended || cursor->call.proto == NULL ||
       cursor->call.instruction >= 0)) {
    return true;
  }
  uintptr_t base = (uintptr_t)cursor->state.base;
  return vm_peek(cursor->reader, (void *)(base - sizeof link), &link,
                 sizeof link) &&
         link % 4 == RAW_FROM_C && try_caller(cursor, base, link);
}

static bool try_trace(vm_sighting *seen, const vm_extents *extents, int number,
                      machine now, const raw_value *trace_base) {
  return trace_base != NULL &&
         raw_find_spot(&seen->cursor, extents, number, now.address,
                       now.stack_pointer, &seen->spot) &&
         raw_enter_spot(&seen->cursor, &seen->spot, trace_base);
}

static bool try_snapshot(vm_sighting *seen, raw_exit exit,
                         const raw_value *trace_base) {
  return trace_base != NULL &&
         raw_take_spot(&seen->cursor, exit, &seen->spot) &&
         raw_enter_spot(&seen->cursor, &seen->spot, trace_base);
}

/* The thread has the trace's base until the snapshot has been restored. */
static bool try_exit(vm_sighting *seen, const raw_value *trace_base) {
  vm_cursor *cursor = &seen->cursor;
  raw_exit exit = {0};
  return vm_peek(cursor->reader,
                 raw_part((vm_global *)cursor->state.global, raw_build.exit),
                 &exit, sizeof exit) &&
         try_snapshot(seen, exit, trace_base ? trace_base : cursor->state.base);
}

static bool find_call(vm_sighting *seen, const vm_extents *extents,
                      int activity, machine now, const raw_value *trace_base) {
  vm_cursor *cursor = &seen->cursor;
  if (activity >= 0) {
    return try_trace(seen, extents, activity, now, trace_base) ||
           try_registers(cursor, now) ||
           try_snapshot(seen, (raw_exit){(uint32_t)activity, 0}, trace_base);
  }
  switch (activity) {
  case RAW_IN_C:
    return try_saved(cursor);
  case RAW_IN_COLLECTOR:
    return trace_base ? try_trace(seen, extents, activity, now, trace_base)
                      : try_saved(cursor);
  case RAW_IN_EXIT:
    return try_exit(seen, trace_base) || try_saved(cursor);
  default:
    return try_registers(cursor, now) || try_saved(cursor);
  }
}

static vm_doing doing_in(int activity) {
  switch (activity) {
  case RAW_IN_INTERPRETER:
  case RAW_IN_EXIT:
    return VM_INTERPRETING;
  case RAW_IN_C:
    return VM_RUNNING_C;
  case RAW_IN_COLLECTOR:
    return VM_COLLECTING;
  default:
    return activity >= 0 ? VM_RUNNING_TRACE : VM_COMPILING;
  }
}

/* A thread that has yielded or returned to C is still named as the last. */
static bool choose_thread(vm_cursor *cursor, lua_State *last, machine now) {
  return (raw_choose_thread(cursor, last) ||
          raw_choose_thread(cursor, (lua_State *)cursor->main)) &&
         (now.registers == NULL ||
          cursor->state.entry + LARGEST_STACK / 1024 - now.stack_pointer <
              LARGEST_STACK);
}

void vm_sight(vm_sighting *seen, const vm_reader *reader,
              const vm_global *global, const vm_extents *extents,
              const lineprof_registers *registers) {
  raw_global shared = {0};
  raw_running running = {0};
  machine now = {registers, 0, 0};
  if (registers != NULL) {
    now.stack_pointer = lineprof_stack_pointer(registers);
    now.address = registers->values[MACHINE_COUNTER];
  }
  vm_cursor *cursor = &seen->cursor;
  *cursor = (vm_cursor){.reader = reader, .ended = true};
  seen->doing = VM_IDLE;
  if (!vm_peek(reader, global, &shared, sizeof shared) ||
      !vm_peek(reader, raw_part(global, raw_build.running), &running,
               sizeof running)) {
    return;
  }
  cursor->state.global = RAW_GLOBAL(global);
  cursor->main = shared.main;
  if (!choose_thread(cursor, running.thread, now)) {
    return;
  }
  cursor->ended = false;
  cursor->seeks_finalizer = shared.hook_mask & RAW_FINALIZER_IS_RUNNING;
  seen->doing = doing_in(shared.activity);
  seen->compiler_is_off = !(shared.dispatch_mode & RAW_COMPILER_IS_ON);
  cursor->torn = !find_call(seen, registers ? extents : NULL, shared.activity,
                            now, running.trace_base);
}
