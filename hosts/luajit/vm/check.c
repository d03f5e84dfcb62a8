/*
 * Checks the mirror against the running LuaJIT, and finds the fields whose
 * places differ between builds: it makes them hold known values in a state of
 * its own, and looks for those.
 */
#include "vm/check.h"

#include "vm/calls.h"
#include "vm/function.h"
#include "vm/portable.h"

#include <pthread.h>
#include <stdlib.h>

raw_layout raw_build;

typedef struct inspection {
  size_t block_size; /* of the state's first, which holds the compiler too */
  bool ran_out;
} inspection;

static pthread_mutex_t check_lock = PTHREAD_MUTEX_INITIALIZER;
static char release[32]; /* empty until the check has passed */

void vm_name_release(char name[static 32]) {
  memcpy(name, release, sizeof release);
}

static void *observe(void *data, void *old, size_t old_size, size_t size) {
  inspection *seen = data;
  (void)old_size;
  if (size == 0) {
    free(old);
    return NULL;
  }
  void *resized = realloc(old, size);
  seen->ran_out |= resized == NULL;
  if (seen->block_size == 0) {
    seen->block_size = size;
  }
  return resized;
}

/* Returns the last offset of these bytes after the mirrored part, or 0. */
static size_t find(const vm_global *global, const void *bytes, size_t size,
                   size_t end) {
  for (size_t offset = end - size; offset >= sizeof(raw_global); offset -= 4) {
    if (memcmp(raw_part(global, offset), bytes, size) == 0) {
      return offset;
    }
  }
  return 0;
}

/* ---- The compiler ------------------------------------------------------ */

/* A fresh compiler has its default limits, and no loop has been counted. */
static bool find_settings(const vm_global *global) {
  static const int32_t limits_from_hot_loop[] = {56, 10, 4, 4, 15, 3, 2};
  uint16_t counters[64];
  for (size_t index = 0; index < sizeof counters / sizeof *counters; index++) {
    counters[index] = (uint16_t)(2 * limits_from_hot_loop[0] - 1);
  }
  size_t limits = find(global, limits_from_hot_loop,
                       sizeof limits_from_hot_loop, raw_build.state_size);
  size_t after = find(global, counters, sizeof counters, raw_build.state_size);
  if (limits == 0 || after == 0) {
    return false;
  }
  raw_build.snapshot_limit = limits - 2 * sizeof(int32_t);
  /* OpenResty's fork has a random seed between the two. */
  raw_build.marking =
      find(global, &(raw_marking){0}, sizeof(raw_marking), after);
  ((raw_marking *)raw_part(global, raw_build.marking))->mode = 'l';
  return true;
}

/* The first trace is the newest object of its kind. */
static const raw_trace *find_trace(const vm_global *global) {
  const raw_object *object = RAW_GLOBAL(global)->newest;
  while (object != NULL && object->type != RAW_TRACE) {
    object = object->next;
  }
  return (const raw_trace *)object;
}

/* The list has room for eight, of which the second is taken. */
static bool find_trace_list(const vm_global *global, const raw_trace *trace) {
  static const uint32_t numbers[] = {1, 8};
  size_t offset =
      find(global, numbers, sizeof numbers, raw_build.snapshot_limit);
  if (offset == 0) {
    return false;
  }
  raw_build.trace_list = offset - offsetof(raw_trace_list, first_free);
  const raw_trace_list *list = raw_part(global, raw_build.trace_list);
  return list->traces != NULL && list->traces[1] == trace;
}

static bool find_exit(const vm_global *global, const raw_trace *trace) {
  raw_exit exit = {1, 0};
  while (exit.snapshot < trace->snapshot_count &&
         trace->snapshots[exit.snapshot].exit_count != 1) {
    exit.snapshot++;
  }
  raw_build.exit = find(global, &exit, sizeof exit, raw_build.marking);
  return raw_build.exit > raw_build.snapshot_limit;
}

static bool has_line_mark(const raw_trace *trace) {
  bool is_recorded = false;
  bool is_compiled = false;
  for (uint32_t at = RAW_IR_FIRST; at < trace->operation_end; at++) {
    is_recorded |= trace->operations[at].opcode == RAW_IR_LINE_MARK;
  }
  for (uint32_t at = 0; at + RAW_MARK_SIZE < trace->code_size; at++) {
    is_compiled |= raw_is_mark((const uint8_t *)trace->code + at);
  }
  return is_recorded && is_compiled;
}

static bool compiler_matches(const vm_global *global) {
  const raw_trace *trace = find_trace(global);
  const raw_marking *marking = raw_part(global, raw_build.marking);
  return trace != NULL && trace->number == 1 &&
         trace->start_proto == marking->last_proto && has_line_mark(trace) &&
         find_trace_list(global, trace) && find_exit(global, trace);
}

/* ---- The interpreter --------------------------------------------------- */

static const char program[] =
    "local inspect, learn_resumer = ...\n"
    "local sum = 0\n"
    "for step = 1, 100 do sum = sum + step end\n"
    "local has_ffi, ffi = pcall(require, 'ffi')\n"
    "coroutine.resume(coroutine.create(learn_resumer), 0)\n"
    "coroutine.wrap(learn_resumer)(1)\n"
    "coroutine.wrap(function()\n"
    "  inspect(jit.version, pcall, xpcall, coroutine.yield, jit.off,\n"
    "    has_ffi and debug.getmetatable(ffi.new 'int') or {})\n"
    "end)()";

static uint8_t number_at(lua_State *state, int index) {
  const raw_function *function = lua_topointer(state, index);
  return lua_isfunction(state, index) ? function->number : 0;
}

static void learn_numbers(lua_State *state) {
  raw_build.pcall = number_at(state, 2);
  raw_build.xpcall = number_at(state, 3);
  raw_build.yield = number_at(state, 4);
  raw_build.turn_off = number_at(state, 5);
  lua_getfield(state, 6, "__call");
  raw_build.foreign_call = number_at(state, -1);
  raw_build.first_foreign = UINT8_MAX;
  for (lua_pushnil(state); lua_next(state, 6); lua_pop(state, 1)) {
    uint8_t number = number_at(state, -1);
    if (number > RAW_C_FUNCTION && number < raw_build.first_foreign) {
      raw_build.first_foreign = number;
    }
    if (number > raw_build.last_foreign) {
      raw_build.last_foreign = number;
    }
  }
}

static bool find_running(lua_State *state) {
  enum { FARTHEST = 512 };
  size_t offset = find(vm_global_of(state), &state, sizeof(void *), FARTHEST);
  raw_build.running = offset - offsetof(raw_running, thread);
  return offset > 0;
}

static bool is_at_line(const vm_cursor *cursor, int line) {
  vm_reader reader = {0};
  vm_function function;
  bool matches = vm_has_call(cursor) && cursor->call.proto != NULL &&
                 cursor->call.instruction >= 0 &&
                 vm_read_function(&reader, cursor->call.proto, &function) &&
                 function.lines[cursor->call.instruction] == line &&
                 strcmp(function.source.bytes, program) == 0;
  vm_release(&reader);
  return matches;
}

static int inspect(lua_State *state);

static bool frames_match(lua_State *state) {
  vm_reader reader = {0};
  vm_cursor cursor;
  vm_start_in_place(&cursor, &reader, state);
  if (!vm_has_call(&cursor) || cursor.call.native != inspect) {
    return false;
  }
  vm_step_down(&cursor);
  if (!is_at_line(&cursor, 8)) {
    return false;
  }
  vm_step_down(&cursor);
  return vm_has_call(&cursor) && cursor.thread != state;
}

/* Runs as a coroutine of the main thread. */
static int learn_resumer(lua_State *state) {
  const raw_thread *thread = RAW_THREAD(state);
  uintptr_t above = thread->global->main->entry & ~(uintptr_t)RAW_ENTRY_FLAGS;
  raw_build.entry_size = above - (thread->entry & ~(uintptr_t)RAW_ENTRY_FLAGS);
  raw_build.resumers[lua_tonumber(state, 1) > 0] = ((uintptr_t *)above)[-1];
  return 0;
}

/* Runs in a coroutine, after a loop that has been compiled. */
static int inspect(lua_State *state) {
  const vm_global *global = vm_global_of(state);
  bool matches = RAW_GLOBAL(global)->activity == RAW_IN_C &&
                 find_running(state) && frames_match(state) &&
                 (raw_build.marking == 0 || compiler_matches(global));
  if (matches) {
    learn_numbers(state);
    snprintf(release, sizeof release, "%s", lua_tostring(state, 1));
  }
  return 0;
}

static bool global_matches(lua_State *state, const inspection *seen) {
  const raw_global *global = RAW_THREAD(state)->global;
  size_t offset = (uintptr_t)global - (uintptr_t)state;
  raw_build.state_size = seen->block_size - offset;
  return offset + sizeof *global < seen->block_size &&
         global->allocate == observe && global->main == RAW_THREAD(state) &&
         raw_object_in(global->registry, RAW_TABLE) ==
             lua_topointer(state, LUA_REGISTRYINDEX);
}

static int start_inspection(lua_State *state) {
  inspection *seen = lua_touserdata(state, 1);
  if (!global_matches(state, seen)) {
    return 0;
  }
  luaL_openlibs(state);
  bool has_compiler = luaJIT_setmode(state, 0, RAW_TURN_ON);
  if ((!has_compiler || find_settings(vm_global_of(state))) &&
      luaL_loadstring(state, program) == LUA_OK) {
    lua_pushcfunction(state, inspect);
    lua_pushcfunction(state, learn_resumer);
    lua_call(state, 2, 0);
  }
  return 0;
}

#ifdef __x86_64__
enum { KNOWS_PROCESSOR = true };
#else
enum { KNOWS_PROCESSOR = false };
#endif

static bool run_inspection(lineprof_error *error) {
  inspection seen = {0};
  /* Without GC64, LuaJIT makes no state with another allocator than its own. */
  lua_State *state =
      KNOWS_PROCESSOR ? vm_new_private_state(observe, &seen) : NULL;
  if (state != NULL) {
    vm_protect(state, start_inspection, &seen);
    lua_close(state);
  }
  if (release[0] != '\0') {
    return true;
  }
  return seen.ran_out
             ? lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory")
             : lineprof_fail(error, LINEPROF_ERROR_USAGE,
                             "this LuaJIT's internals are not those that "
                             "lineprof knows; it needs LuaJIT 2.1 from 2021 or "
                             "later, for x86-64, in the default GC64 mode");
}

bool vm_check(vm_sizes *sizes, lineprof_error *error) {
  *sizes = 0;
  if (luaJIT_setmode == NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "this copy of lineprof is for LuaJIT, which this "
                         "program does not export; use the one for its Lua, "
                         "or link it with -Wl,-E");
  }
  pthread_mutex_lock(&check_lock);
  bool matches = release[0] != '\0' || run_inspection(error);
  pthread_mutex_unlock(&check_lock);
  return matches;
}

lua_CFunction vm_require_version(lua_State *state) {
  lineprof_error error;
  vm_sizes sizes;
  if (!vm_check(&sizes, &error)) {
    luaL_error(state, "lineprof: %s", error.message);
  }
  return NULL;
}
