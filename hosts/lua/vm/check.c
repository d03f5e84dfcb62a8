/*
 * Nothing here or elsewhere in the host hands Lua a lua_Debug, or reads one
 * past its line: that struct's size depends on LUA_IDSIZE.
 */
#include "vm/check.h"

#include "vm/function.h"
#include "vm/portable.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool is_luajit(void) {
  return lua_ident == NULL && dlsym(RTLD_DEFAULT, "luaJIT_setmode") != NULL;
}

void vm_name_release(char name[static 32]) {
  /* It reads "$LuaVersion: Lua 5.4.4  Copyright ...". */
  const char *start = lua_ident != NULL ? strstr(lua_ident, "Lua 5") : NULL;
  if (start == NULL) {
    snprintf(name, 32, is_luajit() ? "LuaJIT" : "an unknown Lua");
    return;
  }
  snprintf(name, 32, "%.*s", 4 + (int)strspn(start + 4, ".0123456789"), start);
}

static _Thread_local bool opening_private_state;

lua_State *vm_new_private_state(lua_Alloc allocate, void *data) {
  opening_private_state = true;
#if LUA_VERSION_NUM >= 505
  lua_State *state = lua_newstate(allocate, data, 0);
#else
  lua_State *state = lua_newstate(allocate, data);
#endif
  opening_private_state = false;
  return state;
}

bool vm_is_opening_private_state(void) { return opening_private_state; }

/* ---- The version ------------------------------------------------------- */

enum { MINOR = LUA_VERSION_NUM % 100 };

#define DESCRIBE(symbol) {#symbol, &(symbol) != NULL},

/* An application may export only the part of Lua that it uses itself. */
static bool check_symbols(lineprof_error *error) {
  const struct {
    const char *name;
    bool present;
  } symbols[] = {VM_WEAK_SYMBOLS(DESCRIBE)};
  for (size_t index = 0; index < sizeof symbols / sizeof *symbols; index++) {
    if (!symbols[index].present) {
      return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                           "this program does not export %s; link it with the "
                           "whole of Lua 5.%d, and with -Wl,-E",
                           symbols[index].name, MINOR);
    }
  }
  return true;
}

static bool check_version(lineprof_error *error) {
  char name[32];
  vm_name_release(name);
  bool is_known = strncmp(name, "Lua 5.", 6) == 0 && name[6] >= '1' &&
                  name[6] <= '5' && name[7] == '.';
  if (is_luajit()) {
    return lineprof_fail(
        error, LINEPROF_ERROR_USAGE,
        "this is LuaJIT, and this copy of lineprof is for Lua 5.%d; load the "
        "one in lib/lua/5.1, or link lineprof-luajit",
        MINOR);
  }
  if (!is_known) {
    return lineprof_fail(
        error, LINEPROF_ERROR_USAGE,
        "this is %s, and lineprof needs Lua 5.1 to 5.5; run the "
        "program with lua5.%d or `lineprof run --lua 5.%d`",
        name, MINOR, MINOR);
  }
  if (name[6] != '0' + MINOR) {
    return lineprof_fail(
        error, LINEPROF_ERROR_USAGE,
        "this is %s, and this copy of lineprof is for Lua 5.%d; "
        "load the one in lib/lua/%.3s, or link the one for it",
        name, MINOR, name + 4);
  }
  if (strtol(name + 8, NULL, 10) < RAW_OLDEST_RELEASE) {
    return lineprof_fail(
        error, LINEPROF_ERROR_USAGE,
        "this is %s; lineprof needs Lua 5.%d.%d or a later 5.%d", name, MINOR,
        RAW_OLDEST_RELEASE, MINOR);
  }
  return check_symbols(error);
}

/* ---- The layout -------------------------------------------------------- */

/* The check makes far fewer blocks than this. */
enum { MOST_BLOCKS = 512 };

typedef struct block {
  uintptr_t start;
  size_t size;
} block;

typedef struct observation {
  block blocks[MOST_BLOCKS];
  size_t count;
  vm_sizes sizes;
  bool ran_out;
  bool has_registry;
  bool has_numbers;
  bool matches;
} observation;

static void *observe(void *data, void *old, size_t old_size, size_t size) {
  observation *seen = data;
  (void)old_size;
  if (size == 0) {
    free(old);
    return NULL;
  }
  void *resized = realloc(old, size);
  seen->ran_out |= resized == NULL;
  if (seen->count < MOST_BLOCKS) {
    seen->blocks[seen->count++] = (block){(uintptr_t)resized, size};
  }
  return resized;
}

/* Returns the size of the block around `address`, and sets its offset there. */
static size_t measure(const observation *seen, const void *address,
                      size_t *offset) {
  for (size_t index = seen->count; index-- > 0;) {
    *offset = (uintptr_t)address - seen->blocks[index].start;
    if (*offset < seen->blocks[index].size) {
      return seen->blocks[index].size;
    }
  }
  return 0;
}

static void idle_hook(lua_State *state, lua_Debug *event) {
  (void)state;
  (void)event;
}

static bool thread_matches(lua_State *state) {
  enum { PERIOD = 12345 };
  const raw_thread *thread = RAW_THREAD(state);
  lua_sethook(state, idle_hook, LUA_MASKCOUNT, PERIOD);
  bool matches = thread->hook == idle_hook && thread->status == LUA_OK &&
                 thread->hook_mask == LUA_MASKCOUNT &&
                 thread->hook_period == PERIOD &&
                 thread->hook_countdown == PERIOD;
  lua_sethook(state, NULL, 0, 0);
  return matches;
}

static bool global_matches(lua_State *state, observation *seen) {
  const raw_global *global = RAW_THREAD(state)->global;
  vm_sizes *sizes = &seen->sizes;
  const void *thread = lua_newthread(state);
  sizes->thread = measure(seen, thread, &sizes->thread_offset);
  sizes->state = measure(seen, global, &sizes->global_offset);
  return sizes->state > 0 && global->allocate == observe &&
         global->objects == thread && global->registry.tag == RAW_TABLE &&
         raw_heap_bytes(global) / 1024 == lua_gc(state, LUA_GCCOUNT, 0);
}

static bool table_matches(lua_State *state) {
  lua_createtable(state, 0, 8);
  const raw_table *table = lua_topointer(state, -1);
  lua_pushvalue(state, -1);
  lua_setmetatable(state, -2);
  return table->log_node_count == 3 && table->metatable == table;
}

static const char program[] = "local inspect, seen = ...\n"
                              "local function call()\n\n"
                              "  inspect(seen, 0.1)\n"
                              "end\n"
                              "call()";

static bool caller_matches(vm_reader *reader, const vm_frame_view *caller) {
  vm_function function;
  return caller->proto != NULL &&
         vm_read_function(reader, caller->proto, &function) &&
         function.first_line == 2 && function.last_line == 5 &&
         function.lines[caller->instruction] == 4 &&
         function.source.bytes != NULL &&
         strcmp(function.source.bytes, program) == 0;
}

static int inspect(lua_State *state);

static bool frames_match(lua_State *state, observation *seen) {
  size_t offset = 0;
  vm_reader reader = {0};
  vm_thread_view thread;
  vm_frame_view frame;
  bool matches = vm_read_thread(&reader, vm_global_of(state), state, &thread) &&
                 vm_read_frame(&reader, &thread, thread.top, &frame) &&
                 frame.native == inspect &&
                 vm_read_below(&reader, &thread, &frame) &&
                 caller_matches(&reader, &frame) &&
                 (seen->sizes.proto = measure(seen, frame.proto, &offset)) > 0;
  vm_release(&reader);
  return matches;
}

/* Called from Lua code, so that there are frames of both kinds to check. */
static int inspect(lua_State *state) {
  observation *seen = lua_touserdata(state, 1);
#if LUA_VERSION_NUM > 501
  luaL_checkversion(state);
#endif
  seen->has_numbers = lua_tonumber(state, 2) == (lua_Number)0.1;
  seen->matches = seen->has_numbers && thread_matches(state) &&
                  global_matches(state, seen) && table_matches(state) &&
                  frames_match(state, seen);
  return 0;
}

static int start_inspection(lua_State *state) {
  if (luaL_loadstring(state, program) == LUA_OK) {
    lua_pushcfunction(state, inspect);
    lua_pushvalue(state, 1);
    lua_call(state, 2, 0);
  }
  return 0;
}

/*
 * The registry's index follows LUAI_MAXSTACK, and a wrong one is a wild read.
 * lua_absindex reads nothing, and changes only an index above the registry's.
 */
static bool registry_matches(lua_State *state) {
#if LUA_VERSION_NUM > 501
  return lua_absindex == NULL ||
         (lua_absindex(state, LUA_REGISTRYINDEX) == LUA_REGISTRYINDEX &&
          lua_absindex(state, LUA_REGISTRYINDEX + 1) != LUA_REGISTRYINDEX + 1);
#else
  return state != NULL;
#endif
}

/* Fails when out of memory. */
static bool run_inspection(observation *seen) {
  lua_State *state = vm_new_private_state(observe, seen);
  if (state == NULL) {
    return false;
  }
  seen->has_registry = registry_matches(state);
  if (seen->has_registry) {
    vm_protect(state, start_inspection, seen);
  }
  lua_close(state);
  return !seen->ran_out;
}

bool vm_check(vm_sizes *sizes, lineprof_error *error) {
  char name[32];
  observation seen = {0};
  if (!check_version(error)) {
    return false;
  }
  if (!run_inspection(&seen)) {
    return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
  }
  *sizes = seen.sizes;
  vm_name_release(name);
  if (!seen.has_registry) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "this %s has another LUAI_MAXSTACK than lineprof was "
                         "built for; build lineprof against its luaconf.h",
                         name);
  }
  if (!seen.has_numbers) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "this %s has other types of numbers than a stock one, "
                         "as with LUA_32BITS; build it with the default types",
                         name);
  }
  return seen.matches ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "the internals of this %s have been modified; run the "
                       "program with `lineprof run` or a stock Lua 5.%d",
                       name, MINOR);
}

/* LuaJIT searches the folder of Lua 5.1, so its module lies beside that one. */
static lua_CFunction load_luajit_module(lua_State *state) {
  Dl_info own = {.dli_fname = ""};
  char path[PATH_MAX];
  dladdr(program, &own);
  const char *slash = strrchr(own.dli_fname, '/');
  snprintf(path, sizeof path, "%.*slineprof/jit.so",
           slash != NULL ? (int)(slash + 1 - own.dli_fname) : 0, own.dli_fname);
  void *module = dlopen(path, RTLD_NOW);
  lua_CFunction opener = NULL;
  *(void **)&opener = module ? dlsym(module, "luaopen_lineprof") : NULL;
  if (opener == NULL) {
    luaL_error(state, "lineprof: cannot load the module for LuaJIT: %s",
               dlerror());
  }
  return opener;
}

/* Of the program's state it uses only luaL_error, which is the same in all. */
lua_CFunction vm_require_version(lua_State *state) {
  lineprof_error error;
  vm_sizes sizes;
  if (MINOR == 1 && is_luajit()) {
    return load_luajit_module(state);
  }
  if (!vm_check(&sizes, &error)) {
    luaL_error(state, "lineprof: %s", error.message);
  }
  return NULL;
}
