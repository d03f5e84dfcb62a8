#include "version/version.h"

#include "code/aliases.h"
#include "code/chunks.h"
#include "vm/foreign.h"
#include "vm/registers.h"

#include <string.h>

_Static_assert((int)VM_HEAD_BYTES <= REMOTE_HEAD_BYTES, "heads are too short");

/* These bound the work on new functions while a thread is held. */
enum { MOST_NOVELTIES = 4, MOST_EARLY_BYTES = 128 << 10 };

/* No free is ever seen, so past this many the addresses are forgotten. */
enum { MOST_PROTOS = 16384 };

typedef struct catalog {
  lineprof_recorder *recorder;
  lua_State *compiler;
  lp_chunks chunks;
  lp_map protos; /* an address and an outline -> its code and content */
} catalog;

static void close_catalog(void *context) {
  catalog *self = context;
  lp_map_clear(&self->protos);
  lp_chunks_free(&self->chunks);
  if (self->compiler != NULL) {
    lua_close(self->compiler);
  }
  lineprof_resize(self->recorder, self, 0);
}

static void *open_catalog(lineprof_recorder *recorder) {
  catalog *self = lineprof_resize(recorder, NULL, sizeof *self);
  if (self == NULL) {
    return NULL;
  }
  *self = (catalog){.recorder = recorder, .compiler = luaL_newstate()};
  lp_map_start(&self->protos, recorder);
  if (!lp_chunks_start(&self->chunks, recorder, self->compiler) ||
      self->compiler == NULL) {
    close_catalog(self);
    return NULL;
  }
  return self;
}

static vm_reader reader_of(const remote_target *target) {
  return (vm_reader){.copies = true, .memory = &target->memory};
}

/* ---- While the thread is held ------------------------------------------ */

static bool resembles_state(const remote_target *target, uintptr_t address) {
  vm_reader reader = reader_of(target);
  return vm_resembles_main_thread(&reader, (lua_State *)address);
}

static bool recognise(const remote_target *target, uintptr_t address,
                      remote_coroutine *coroutine) {
  vm_reader reader = reader_of(target);
  vm_thread_view thread;
  vm_frame_view top;
  bool is_main = false;
  if (!vm_recognise_thread(&reader, (lua_State *)address, &thread, &is_main)) {
    return false;
  }
  bool has_top =
      thread.is_active && vm_read_frame(&reader, &thread, thread.top, &top);
  *coroutine = (remote_coroutine){
      .version = &lineprof_remote_version,
      .address = address,
      .protection = thread.protection,
      .trace = (uintptr_t)thread.trace,
      .caller_trace = has_top && top.proto == NULL ? (uintptr_t)top.below : 0,
      .is_main = is_main,
      .is_active = thread.is_active,
      .runs_script = has_top && top.proto != NULL};
  return true;
}

/*
 * A function may be freed as soon as the thread runs on. Reading it now leaves
 * it in the target's cache, for `describe`.
 */
static void read_early(const catalog *self, const remote_target *target,
                       const vm_proto *proto, remote_calls *calls) {
  vm_memory memory = target->memory;
  memory.most_bytes = MOST_EARLY_BYTES;
  vm_reader reader = {.copies = true, .memory = &memory};
  if (calls->novelties < MOST_NOVELTIES &&
      !lp_map_find(&self->protos, (uintptr_t)proto,
                   (uintptr_t)vm_stamp_outline(&reader, proto))) {
    vm_function function;
    calls->novelties++;
    vm_read_tree(&reader, proto, &function);
    vm_release(&reader);
  }
}

static bool list_calls(void *self, const remote_target *target,
                       uintptr_t address, remote_calls *calls) {
  vm_reader reader = reader_of(target);
  vm_thread_view thread;
  vm_frame_view frame;
  bool is_main = false;
  bool is_whole =
      vm_recognise_thread(&reader, (lua_State *)address, &thread, &is_main) &&
      vm_read_settled_top(&reader, &thread, &frame);
  for (; is_whole && frame.id != thread.base;
       is_whole = vm_read_below(&reader, &thread, &frame)) {
    if (calls->count == REMOTE_DEEPEST) {
      return calls->is_cut = true;
    }
    calls->items[calls->count++] =
        (remote_call){.version = &lineprof_remote_version,
                      .coroutine = address,
                      .id = frame.id,
                      .proto = frame.proto,
                      .native = (uintptr_t)frame.native,
                      .saved_counter = frame.saved_counter,
                      .instruction = frame.instruction,
                      .is_first = is_main && frame.below == thread.base};
    if (frame.proto != NULL) {
      read_early(self, target, frame.proto, calls);
    }
  }
  return is_whole;
}

/* ---- Afterwards -------------------------------------------------------- */

static bool is_same_text(vm_text one, vm_text other) {
  return one.size == other.size &&
         (one.size == 0 || memcmp(one.bytes, other.bytes, one.size) == 0);
}

/*
 * What was copied after the thread was let go may have been freed by then, and
 * reused. A function that is still the same afterwards was not.
 */
static bool read_soundly(const remote_target *target, vm_reader *reader,
                         const vm_proto *proto, vm_function *function) {
  uint64_t doubts = *target->doubts;
  if (!vm_read_tree(reader, proto, function)) {
    return false;
  }
  vm_reader live = {.copies = true, .memory = &target->live};
  vm_function again;
  bool is_sound = *target->doubts == doubts ||
                  (vm_read_tree(&live, proto, &again) &&
                   again.tree_fingerprint == function->tree_fingerprint &&
                   is_same_text(again.source, function->source));
  vm_release(&live);
  return is_sound;
}

static const lp_code *add_code(catalog *self, const remote_target *target,
                               vm_reader *reader, const vm_proto *proto) {
  lp_finder *finder = &self->chunks.finder;
  finder->elsewhere = &target->elsewhere;
  snprintf(finder->first_directory, PATH_MAX, "%s", target->first_directory);
  vm_function function;
  return read_soundly(target, reader, proto, &function)
             ? lp_chunks_add_read(&self->chunks, &function, (vm_text){0}, false)
             : NULL;
}

static const lp_code *find_code(catalog *self, const remote_target *target,
                                vm_reader *reader, const vm_proto *proto) {
  uintptr_t outline = (uintptr_t)vm_stamp_outline(reader, proto);
  int64_t content = (int64_t)vm_stamp_content(reader, proto);
  if (content == 0) {
    return NULL;
  }
  lp_entry *entry = lp_map_find(&self->protos, (uintptr_t)proto, outline);
  if (entry != NULL && entry->numbers[1] == content) {
    return entry->pointers[0];
  }
  /* If this copy is torn, the next sample reads the function early. */
  if (entry != NULL) {
    lp_map_remove(&self->protos, entry);
  }
  if (self->protos.count >= MOST_PROTOS) {
    lp_map_clear(&self->protos);
  }
  const lp_code *code = add_code(self, target, reader, proto);
  if (code != NULL && (entry = lp_map_put(&self->protos, (uintptr_t)proto,
                                          outline, (void *)code))) {
    entry->numbers[1] = content;
  }
  return code;
}

static bool describe_script(catalog *self, const remote_target *target,
                            const remote_call *call,
                            const remote_position *position,
                            lineprof_frame *frame) {
  vm_reader reader = reader_of(target);
  int instruction = call->instruction;
  if (position != NULL) {
    vm_extent lua = {position->lua.base,
                     position->lua.end - position->lua.base};
    instruction = vm_running_instruction(
        &reader, call->proto, position->registers, lua, call->saved_counter);
  }
  const lp_code *code = find_code(self, target, &reader, call->proto);
  vm_release(&reader);
  if (code != NULL) {
    *frame =
        (lineprof_frame){code->function, lp_code_line(code, instruction), 0};
  }
  return code != NULL;
}

/*
 * The caller comes first, while the cache still has it. Rows go by name, since
 * each process has a function at an address of its own.
 */
static lp_entry *add_native(const catalog *self, const remote_target *target,
                            const remote_call *call) {
  vm_reader reader = reader_of(target);
  vm_thread_view thread;
  vm_frame_view frame;
  bool is_main = false;
  if (!vm_recognise_thread(&reader, (lua_State *)call->coroutine, &thread,
                           &is_main) ||
      !vm_read_frame(&reader, &thread, call->id, &frame) ||
      (uintptr_t)frame.native != call->native) {
    return NULL;
  }
  char by_call[LP_NAME_SIZE];
  char in_table[LP_NAME_SIZE];
  remote_place place = target->locate(target->elsewhere.context, call->native);
  lp_alias_by_call(&reader, &thread, &frame, place.name, place.base, by_call);
  bool is_listed =
      lp_alias_in_tables(&reader, thread.global, frame.native, in_table);
  vm_release(&reader);
  const char *name = is_listed ? in_table : by_call;
  lineprof_function *row = lineprof_add_native(
      self->recorder, (uintptr_t)lineprof_hash(0, name, strlen(name)), name);
  lp_entry *entry = lp_map_put(target->natives, call->native, 0, row);
  if (entry != NULL) {
    entry->numbers[1] = is_listed;
  }
  return entry;
}

/* An application's own C function under every script is no part of them. */
static bool describe_native(const catalog *self, const remote_target *target,
                            const remote_call *call, lineprof_frame *frame) {
  const lp_entry *entry = lp_map_find(target->natives, call->native, 0);
  if (entry == NULL && (entry = add_native(self, target, call)) == NULL) {
    return false;
  }
  bool is_launcher = call->is_first && !entry->numbers[1];
  *frame =
      (lineprof_frame){.function = is_launcher ? NULL : entry->pointers[0]};
  return true;
}

static bool describe(void *self, const remote_target *target,
                     const remote_call *call, const remote_position *position,
                     lineprof_frame *frame) {
  return call->native != 0
             ? describe_native(self, target, call, frame)
             : describe_script(self, target, call, position, frame);
}

const remote_version lineprof_remote_version = {
    .build = LINEPROF_VERSION,
    .name = LUA_VERSION,
    .open = open_catalog,
    .close = close_catalog,
    .may_be_coroutine = vm_may_be_thread,
    .resembles_state = resembles_state,
    .recognise = recognise,
    .list_calls = list_calls,
    .describe = describe};
