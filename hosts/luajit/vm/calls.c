#include "vm/calls.h"

#include "vm/stack.h"

/* LuaJIT lets C and Lua call each other 200 deep. */
enum { MOST_ENTRIES = 1024 };

/* ---- Functions --------------------------------------------------------- */

static uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ hash >> 29;
}

/* Far from any address, and from the numbers of the other built-in ones. */
static lua_CFunction number_by_name(const vm_reader *reader,
                                    const raw_string *name, size_t size) {
  char copy[16];
  size = size < sizeof copy ? size : sizeof copy;
  const char *bytes = vm_peek(reader, name + 1, copy, size);
  uint64_t hash = bytes != NULL ? lineprof_hash(0, bytes, size) : 0;
  return raw_native_numbered(hash | UINT64_C(1) << 62);
}

bool vm_read_call(const vm_reader *reader, const vm_proto *proto,
                  vm_call *call) {
  raw_proto proto_copy;
  raw_string name_copy;
  const raw_proto *raw = vm_peek(reader, proto, &proto_copy, sizeof proto_copy);
  const raw_string *name =
      raw != NULL && raw->type == RAW_PROTO_TYPE && raw->code_size < INT32_MAX
          ? vm_peek(reader, raw->source, &name_copy, sizeof name_copy)
          : NULL;
  if (name == NULL) {
    return false;
  }
  uint64_t stamp = mix((uint64_t)name->id << 32 | name->hash,
                       (uint64_t)raw->block_size << 32 | raw->code_size);
  stamp =
      mix(stamp, (uint64_t)raw->first_line << 32 ^ (uint64_t)raw->line_span);
  *call =
      (vm_call){.proto = proto,
                .native = raw->first_line < 0
                              ? number_by_name(reader, raw->source, name->size)
                              : NULL,
                .stamp = (uint32_t)stamp,
                .size = (int)raw->code_size - 1,
                .instruction = -1,
                .is_trampoline = raw->unused == RAW_TRAMPOLINE,
                .is_stripped = raw->lines == NULL,
                .is_never_compiled = raw->flags & RAW_NEVER_COMPILED};
  return true;
}

bool raw_read_callable(const vm_reader *reader, raw_value value,
                       vm_call *call) {
  raw_function copy;
  /* A Lua function with no upvalues ends where the address would be. */
  const void *address = raw_object_in(value, RAW_FUNCTION);
  const raw_function *function =
      vm_peek(reader, address, &copy, offsetof(raw_function, address));
  if (function == NULL || function->type != RAW_FUNCTION) {
    return false;
  }
  if (function->number == RAW_LUA_FUNCTION) {
    return vm_read_call(
        reader,
        (const vm_proto *)((uintptr_t)function->code - sizeof(raw_proto)),
        call);
  }
  function = vm_peek(reader, address, &copy, sizeof copy);
  *call = (vm_call){.native = function ? raw_native_of(function) : NULL,
                    .instruction = -1};
  return call->native != NULL;
}

/* A function that is being entered is at its header, before instruction 0. */
bool raw_take_counter(vm_call *call, const void *counter) {
  if (call->proto == NULL) {
    return false;
  }
  uintptr_t bytes = (uintptr_t)counter - (uintptr_t)raw_code_of(call);
  if (bytes % sizeof(uint32_t) != 0 ||
      bytes / sizeof(uint32_t) > (size_t)call->size) {
    return false;
  }
  call->instruction = bytes > 0 ? (int)(bytes / sizeof(uint32_t)) - 1 : 0;
  return true;
}

bool vm_is_foreign(const vm_call *call) {
  uintptr_t number = (uintptr_t)call->native;
  return number >= raw_build.first_foreign && number <= raw_build.last_foreign;
}

bool vm_calls_foreign_code(const vm_call *call) {
  return vm_is_foreign(call) &&
         (uintptr_t)call->native == raw_build.foreign_call;
}

/* A trace that serves many closures of one function holds only the prototype.
 */
static bool find_in_trace(vm_cursor *cursor, const void *counter) {
  const raw_trace *trace = cursor->overlay->trace;
  for (uint32_t at = trace->first_constant; at < RAW_IR_FIRST; at++) {
    raw_operation copies[2];
    const raw_operation *constant =
        vm_peek(cursor->reader, trace->operations + at, copies, sizeof copies);
    if (constant == NULL) {
      return false;
    }
    const vm_proto *proto = NULL;
    memcpy(&proto, constant + 1, sizeof(void *));
    if (constant->opcode == RAW_IR_OBJECT &&
        (constant->type & 0x1f) == RAW_PROTO_TYPE &&
        vm_read_call(cursor->reader, proto, &cursor->call) &&
        raw_take_counter(&cursor->call, counter)) {
      return true;
    }
    at += constant->opcode >= RAW_IR_OBJECT &&
          constant->opcode <= RAW_IR_INTEGER && constant->opcode != RAW_IR_NULL;
  }
  return false;
}

/* ---- Frames ------------------------------------------------------------ */

static const raw_value *floor_of(const vm_cursor *cursor) {
  return cursor->state.stack + RAW_FRAME_SLOTS;
}

static bool is_overlaid(const vm_cursor *cursor, const raw_value *slot) {
  const raw_overlay *overlay = cursor->overlay;
  return overlay != NULL && slot >= overlay->start &&
         slot < overlay->start + overlay->count;
}

/* Gives 0, which is no function and no link, for a slot that cannot be read. */
static raw_value read_slot(const vm_cursor *cursor, const raw_value *slot) {
  if (is_overlaid(cursor, slot)) {
    return cursor->overlay->values[slot - cursor->overlay->start];
  }
  raw_value copy;
  const raw_value *value = vm_peek(cursor->reader, slot, &copy, sizeof copy);
  return value != NULL ? *value : 0;
}

static bool can_be_base(const vm_cursor *cursor, const raw_value *base) {
  enum { SPARE_SLOTS = 8 };
  uintptr_t address = (uintptr_t)base;
  return address % sizeof *base == 0 &&
         address >= (uintptr_t)(floor_of(cursor) + RAW_FRAME_SLOTS) &&
         address <= (uintptr_t)(cursor->state.stack_end + SPARE_SLOTS);
}

static const raw_value *lowered(const raw_value *base, raw_value bytes) {
  return (const raw_value *)((uintptr_t)base -
                             (bytes & ~(raw_value)RAW_LINK_FLAGS));
}

/* An error in a call leaves a frame with a thread for its function. */
static bool read_function(vm_cursor *cursor, const raw_value *base,
                          const void *counter) {
  raw_value value = read_slot(cursor, base - RAW_FRAME_SLOTS);
  cursor->call = (vm_call){.instruction = -1};
  if (raw_object_in(value, RAW_THREAD_TYPE) == cursor->thread) {
    return true;
  }
  bool is_read = raw_read_callable(cursor->reader, value, &cursor->call);
  if (!is_read && is_overlaid(cursor, base - RAW_FRAME_SLOTS)) {
    /* If it is not there either, it is a built-in one that was inlined. */
    cursor->call = find_in_trace(cursor, counter)
                       ? cursor->call
                       : (vm_call){.instruction = -1};
    return true;
  }
  return is_read && (counter == NULL || cursor->call.proto == NULL ||
                     raw_take_counter(&cursor->call, counter));
}

bool raw_move_to(vm_cursor *cursor, const raw_value *base,
                 const void *counter) {
  if (!can_be_base(cursor, base) || !read_function(cursor, base, counter)) {
    return false;
  }
  cursor->link = read_slot(cursor, base - 1);
  if ((cursor->link & RAW_LINK_FLAGS) == RAW_FROM_VARARGS) {
    base = lowered(base, cursor->link);
    cursor->link = can_be_base(cursor, base) ? read_slot(cursor, base - 1) : 0;
  }
  if (cursor->seeks_finalizer &&
      (cursor->link & RAW_LINK_FLAGS) == RAW_FROM_PROTECTED_C) {
    cursor->call.is_finalizer = true;
  }
  cursor->base = base;
  cursor->place = (size_t)(base - cursor->state.stack);
  return cursor->link != 0;
}

static const raw_entry *entry_at(uintptr_t flagged) {
  return (const raw_entry *)(flagged & ~(uintptr_t)RAW_ENTRY_FLAGS);
}

/* A Lua function that has called C directly left its counter on the C stack. */
static void find_saved_counter(vm_cursor *cursor) {
  uintptr_t next = cursor->state.entry;
  for (int count = 0; cursor->call.proto && count < MOST_ENTRIES; count++) {
    raw_entry copy;
    const raw_entry *entry =
        vm_peek(cursor->reader, entry_at(next), &copy, sizeof copy);
    if (entry == NULL || raw_take_counter(&cursor->call, entry->counter)) {
      return;
    }
    next = entry->previous;
  }
}

/* ---- Threads ----------------------------------------------------------- */

bool raw_choose_thread(vm_cursor *cursor, lua_State *thread) {
  raw_thread copy;
  const raw_thread *raw = vm_peek(cursor->reader, thread, &copy, sizeof copy);
  if (raw == NULL || raw->type != RAW_THREAD_TYPE || raw->entry == 0 ||
      raw->global != cursor->state.global) {
    return false;
  }
  cursor->state = *raw;
  cursor->thread = thread;
  return true;
}

/* Returns the thread's outermost entry, with its flags; or 0. */
static uintptr_t find_first_entry(const vm_cursor *cursor) {
  uintptr_t flagged = cursor->state.entry;
  for (int count = 0; count < MOST_ENTRIES; count++) {
    raw_entry copy;
    const raw_entry *entry =
        vm_peek(cursor->reader, entry_at(flagged), &copy, sizeof copy);
    if (entry == NULL || entry->previous == 0) {
      return entry != NULL ? flagged : 0;
    }
    flagged = entry->previous;
  }
  return 0;
}

/* The interpreter resumes a thread straight from its own entry. */
static lua_State *find_resumer(const vm_cursor *cursor, uintptr_t first) {
  struct {
    uintptr_t return_address;
    raw_entry entry;
  } copy;
  const char *above = (const char *)entry_at(first) + raw_build.entry_size;
  const __typeof__(copy) *caller =
      first & RAW_ENTRY_RESUMES
          ? vm_peek(cursor->reader, above - sizeof(uintptr_t), &copy,
                    sizeof copy)
          : NULL;
  return caller != NULL && (caller->return_address == raw_build.resumers[0] ||
                            caller->return_address == raw_build.resumers[1])
             ? caller->entry.thread
             : NULL;
}

/* Where C resumed it, the main thread is the only caller that can be found. */
static void leave_thread(vm_cursor *cursor) {
  bool is_main = RAW_THREAD(cursor->thread) == cursor->main;
  uintptr_t inner = cursor->state.entry;
  lua_State *resumer =
      is_main ? NULL : find_resumer(cursor, find_first_entry(cursor));
  cursor->overlay = NULL;
  cursor->ended = is_main ||
                  !raw_choose_thread(
                      cursor, resumer ? resumer : (lua_State *)cursor->main) ||
                  cursor->state.entry <= inner;
  cursor->torn = !cursor->ended && !raw_move_to_saved(cursor);
}

bool raw_move_to_saved(vm_cursor *cursor) {
  if (cursor->state.base == floor_of(cursor)) {
    leave_thread(cursor);
    return !cursor->torn;
  }
  if (!raw_move_to(cursor, cursor->state.base, NULL)) {
    return false;
  }
  find_saved_counter(cursor);
  return true;
}

void vm_start_in_place(vm_cursor *cursor, const vm_reader *reader,
                       lua_State *thread) {
  const raw_thread *raw = RAW_THREAD(thread);
  *cursor = (vm_cursor){.reader = reader,
                        .thread = thread,
                        .state = *raw,
                        .main = raw->global->main};
  cursor->torn = !raw_move_to_saved(cursor);
}

void vm_start_suspended(vm_cursor *cursor, const vm_reader *reader,
                        const vm_global *global, lua_State *thread) {
  raw_thread copy;
  const raw_thread *raw = vm_peek(reader, thread, &copy, sizeof copy);
  *cursor = (vm_cursor){.reader = reader, .thread = thread, .torn = true};
  if (raw != NULL && raw->type == RAW_THREAD_TYPE && raw->status == LUA_YIELD &&
      raw->global == RAW_GLOBAL(global)) {
    cursor->state = *raw;
    cursor->main = RAW_THREAD(thread);
    cursor->torn = !raw_move_to(cursor, raw->base, NULL);
  }
}

static const raw_value *base_below(const vm_cursor *cursor,
                                   const void **counter) {
  raw_value link = cursor->link;
  if (!raw_is_counter(link)) {
    bool has_counter = (link & RAW_LINK_FLAGS) == RAW_FROM_METAMETHOD;
    *counter = has_counter ? (void *)read_slot(cursor, cursor->base - 3) : NULL;
    return lowered(cursor->base, link);
  }
  uint32_t copy;
  const uint32_t *call =
      vm_peek(cursor->reader, (void *)(link - sizeof copy), &copy, sizeof copy);
  *counter = (const void *)link;
  return call != NULL ? cursor->base - RAW_FRAME_SLOTS - raw_a(*call) : NULL;
}

void vm_step_down(vm_cursor *cursor) {
  const void *counter = NULL;
  const raw_value *base = base_below(cursor, &counter);
  cursor->seeks_finalizer &= !cursor->call.is_finalizer;
  if (base == floor_of(cursor)) {
    leave_thread(cursor);
    return;
  }
  cursor->torn = (uintptr_t)base >= (uintptr_t)cursor->base ||
                 !raw_move_to(cursor, base, counter);
  if (!cursor->torn && counter == NULL) {
    find_saved_counter(cursor);
  }
}

bool vm_is_first_call(const vm_cursor *cursor) {
  return RAW_THREAD(cursor->thread) == cursor->main &&
         !raw_is_counter(cursor->link) &&
         lowered(cursor->base, cursor->link) == floor_of(cursor);
}

/* ---- For naming a C function ------------------------------------------- */

vm_frame_view vm_view_of(const vm_call *call, const vm_call *caller) {
  return (vm_frame_view){.native = call->native,
                         .below = (const vm_frame *)caller,
                         .is_marked = call->is_finalizer};
}

bool vm_read_below(const vm_reader *reader, const vm_thread_view *thread,
                   vm_frame_view *frame) {
  const vm_call *caller = (const vm_call *)frame->below;
  bool is_known = caller != NULL && caller->instruction >= 0;
  (void)reader;
  (void)thread;
  *frame = (vm_frame_view){.proto = is_known ? caller->proto : NULL,
                           .instruction = is_known ? caller->instruction : 0,
                           .runs_finalizer = frame->is_marked};
  return true;
}

lua_CFunction vm_read_error_handler(const vm_reader *reader,
                                    const vm_thread_view *thread) {
  (void)reader;
  (void)thread;
  return NULL;
}
