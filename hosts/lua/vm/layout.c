#include "vm/layout.h"

#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_RELEASE = 4, ANCHORED_LINE = -0x80, HOOK_PERIOD = 12345 };

void vm_release(char name[static 32]) {
  /* It reads "$LuaVersion: Lua 5.4.4  Copyright ...". */
  const char *start = strstr(lua_ident, "Lua 5");
  start = start != NULL ? start : "Lua";
  int length = 3 + (int)strspn(start + 3, " .0123456789");
  while (start[length - 1] == ' ') {
    length--;
  }
  snprintf(name, 32, "%.*s", length, start);
}

static _Thread_local bool opening_private_state;

lua_State *vm_new_private_state(lua_Alloc allocate, void *data) {
  opening_private_state = true;
  lua_State *state = lua_newstate(allocate, data);
  opening_private_state = false;
  return state;
}

bool vm_is_opening_private_state(void) { return opening_private_state; }

void vm_decode_lines(const vm_proto *proto, int *lines) {
  bool stripped = proto->line_step_count < proto->instruction_count;
  int line = stripped ? 0 : proto->first_line;
  int anchor = 0;
  for (int index = 0; index < proto->instruction_count; index++) {
    if (!stripped && proto->line_steps[index] != ANCHORED_LINE) {
      line += proto->line_steps[index];
    } else if (anchor < proto->line_anchor_count) {
      line = proto->line_anchors[anchor++].line;
    }
    lines[index] = line;
  }
  /* No hook sees the instruction that sets varargs up, so it has no line. */
  if (proto->is_vararg && proto->instruction_count > 1) {
    lines[0] = lines[1];
  }
}

typedef struct observation {
  vm_sizes sizes;
  char *thread_block;
  bool matches;
} observation;

static void *observe(void *data, void *block, size_t old_size, size_t size) {
  observation *seen = data;
  if (size == 0) {
    free(block);
    return NULL;
  }
  void *resized = realloc(block, size);
  if (block == NULL && old_size == VM_PROTO_TYPE) {
    seen->sizes.proto = size;
  } else if (block == NULL && old_size == LUA_TTHREAD) {
    seen->sizes.thread = size;
    seen->thread_block = resized;
  }
  return resized;
}

static void idle_hook(lua_State *state, lua_Debug *event) {
  (void)state;
  (void)event;
}

static bool thread_matches(lua_State *state) {
  const vm_thread *thread = vm_thread_of(state);
  lua_sethook(state, idle_hook, LUA_MASKCOUNT, HOOK_PERIOD);
  bool matches = thread->hook == idle_hook && thread->status == LUA_OK &&
                 thread->hook_mask == LUA_MASKCOUNT &&
                 thread->hook_period == HOOK_PERIOD &&
                 thread->hook_countdown == HOOK_PERIOD;
  lua_sethook(state, NULL, 0, 0);
  return matches;
}

static bool global_matches(lua_State *state, observation *seen) {
  const vm_global *global = vm_thread_of(state)->global;
  char *thread = (char *)lua_newthread(state);
  seen->sizes.thread_offset = (size_t)(thread - seen->thread_block);
  return global->allocate == observe && (char *)global->objects == thread &&
         global->registry.as.table == lua_topointer(state, LUA_REGISTRYINDEX) &&
         (global->paid_bytes + global->debt) / 1024 ==
             lua_gc(state, LUA_GCCOUNT);
}

static bool proto_matches(const vm_proto *proto, const lua_Debug *info,
                          int instruction) {
  int lines[32];
  if (proto->first_line != info->linedefined ||
      proto->last_line != info->lastlinedefined ||
      proto->instruction_count > 32 || proto->source->bytes != info->source) {
    return false;
  }
  vm_decode_lines(proto, lines);
  return instruction < proto->instruction_count &&
         lines[instruction] == info->currentline;
}

/* Called from Lua code, so that there are frames of both kinds to check. */
static int inspect(lua_State *state) {
  observation *seen = lua_touserdata(state, 1);
  const vm_frame *frame = vm_thread_of(state)->frame;
  lua_Debug own;
  lua_Debug caller;
  seen->matches =
      lua_getstack(state, 0, &own) && lua_getstack(state, 1, &caller) &&
      lua_getinfo(state, "Sl", &caller) && thread_matches(state) &&
      (void *)frame == own.i_ci && (void *)frame->previous == caller.i_ci &&
      !vm_is_lua(frame) && vm_frame_native(frame) == inspect &&
      vm_is_lua(frame->previous) &&
      frame->previous->function->tag == VM_LUA_CLOSURE &&
      proto_matches(vm_frame_proto(frame->previous), &caller,
                    vm_frame_instruction(frame->previous)) &&
      global_matches(state, seen);
  return 0;
}

static bool run_inspection(observation *seen) {
  static const char program[] = "local inspect, seen = ...\n"
                                "local function call()\n\n"
                                "  inspect(seen)\n"
                                "end\n"
                                "call()";
  lua_State *state = vm_new_private_state(observe, seen);
  if (state == NULL) {
    return false;
  }
  int status = luaL_loadstring(state, program);
  if (status == LUA_OK) {
    lua_pushcfunction(state, inspect);
    lua_pushlightuserdata(state, seen);
    status = lua_pcall(state, 2, 0, 0);
  }
  lua_close(state);
  return status != LUA_ERRMEM;
}

bool vm_check_layout(vm_sizes *sizes, lineprof_error *error) {
  char name[32];
  observation seen = {0};
  vm_release(name);
  if (strncmp(name, "Lua 5.4.", 8) != 0 ||
      strtol(name + 8, NULL, 10) < OLDEST_RELEASE) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "this is %s; lineprof needs Lua 5.4.4 or a later 5.4",
                         name);
  }
  if (!run_inspection(&seen)) {
    return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
  }
  *sizes = seen.sizes;
  return seen.matches ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "the internals of this %s have been modified; run the "
                       "program with `lineprof run` or a stock Lua 5.4",
                       name);
}
