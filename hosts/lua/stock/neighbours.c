#include "stock/neighbours.h"

#include "vm/tables.h"

#include <lauxlib.h>
#include <lualib.h>

/* The same in every state, and still needed after a recording has ended. */
static _Atomic lua_CFunction real_get_hook;
static _Atomic lua_CFunction real_set_hook;

static vm_thread *thread_argument(lua_State *state) {
  lua_State *thread = lua_tothread(state, 1);
  return vm_thread_of(thread != NULL ? thread : state);
}

static lp_recording *stock_recording(lua_State *state) {
  lp_recording *recording = lp_recording_of(state);
  return recording && recording->engine->uses_debug_hook ? recording : NULL;
}

static int get_hook(lua_State *state) {
  const lp_recording *recording = stock_recording(state);
  if (recording && !lp_has_foreign_hook(recording, thread_argument(state))) {
    luaL_pushfail(state);
    return 1;
  }
  return real_get_hook(state);
}

/* A Lua hook that stands for the engine's, and swaps itself for it. */
static int restore_hook(lua_State *state) {
  static const char *const events[] = {"call",  "return",    "line",
                                       "count", "tail call", NULL};
  lp_recording *recording = stock_recording(state);
  vm_thread *thread = vm_thread_of(state);
  lua_Debug event = {.event = luaL_checkoption(state, 1, NULL, events),
                     .currentline = (int)luaL_optinteger(state, 2, -1),
                     .i_ci = (struct CallInfo *)thread->frame->previous};
  lua_sethook(state, NULL, 0, 0);
  if (recording != NULL) {
    recording->engine->hook_changed(recording, thread, false);
    if (recording->engine->relay != NULL) {
      recording->engine->relay(recording, thread, &event);
    }
  }
  return 0;
}

static int set_hook(lua_State *state) {
  lp_recording *recording = stock_recording(state);
  vm_thread *thread = thread_argument(state);
  bool was_foreign = recording && lp_has_foreign_hook(recording, thread);
  int hook_index = lua_isthread(state, 1) ? 2 : 1;
  if (lua_tocfunction(state, hook_index) == restore_hook) {
    lua_settop(state, hook_index - 1);
  }
  int results = real_set_hook(state);
  /* Again, because a finalizer may have run and stopped it. */
  if ((recording = stock_recording(state)) != NULL) {
    if (lp_has_foreign_hook(recording, thread)) {
      lp_neighbours_note_loss(recording);
    }
    recording->engine->hook_changed(recording, thread, was_foreign);
  }
  return results;
}

void lp_neighbours_mend_result(const lp_recording *recording, vm_thread *thread,
                               const vm_frame *frame) {
  if (!(frame->status & VM_FRAME_HAS_RESULTS)) {
    return;
  }
  vm_value *result = frame->function + frame->first_result;
  if (result->tag == VM_SHORT_STRING &&
      thread_argument(vm_state_of(thread))->hook == recording->hook) {
    result->as.function = restore_hook;
    result->tag = VM_LIGHT_FUNCTION;
  }
}

void lp_neighbours_note_loss(lp_recording *recording) {
  lineprof_session_lock(recording->session);
  lineprof_add_loss(recording->recorder,
                    "Another debug hook (the program's, or Ctrl-C's) took over "
                    "for a while. Lines and calls under it were missed, and "
                    "their time is in (hidden by another hook) or in the call "
                    "that resumed them. The dispatch engine misses nothing.");
  lineprof_session_unlock(recording->session);
}

/* The key exists, so storing allocates nothing and cannot fail. */
static void replace(lua_State *state, const char *name, lua_CFunction expected,
                    lua_CFunction replacement) {
  int top = lua_gettop(state);
  lua_pushvalue(state, LUA_REGISTRYINDEX);
  if (lp_push_field(state, LUA_LOADED_TABLE) == LUA_TTABLE &&
      lp_push_field(state, LUA_DBLIBNAME) == LUA_TTABLE &&
      lp_push_field(state, name) == LUA_TFUNCTION &&
      lua_tocfunction(state, -1) == expected) {
    lua_pop(state, 1);
    lua_pushcfunction(state, replacement);
    lua_rawset(state, -3);
  }
  lua_settop(state, top);
}

void lp_neighbours_stand_in(lp_recording *recording, lua_State *state) {
  replace(state, "gethook", recording->natives.get_hook, get_hook);
  replace(state, "sethook", recording->natives.set_hook, set_hook);
}

bool lp_neighbours_start(lp_recording *recording, lua_State *state,
                         lineprof_error *error) {
  vm_thread *active[LP_MAX_ACTIVE];
  bool taken = recording->main->hook != NULL;
  for (size_t count = lp_threads_active(recording, active); count > 0;) {
    taken |= active[--count]->hook != NULL;
  }
  if (taken) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "another tool's debug hook is set, and the %s engine "
                         "needs the hook; use the dispatch engine (`lineprof "
                         "run` or lineprof-lua), which leaves it free",
                         recording->engine->host.engine.name);
  }
  real_get_hook = recording->natives.get_hook;
  real_set_hook = recording->natives.set_hook;
  lp_natives_declare(&recording->natives, get_hook, "debug.gethook");
  lp_natives_declare(&recording->natives, set_hook, "debug.sethook");
  lp_neighbours_stand_in(recording, state);
  return true;
}

void lp_neighbours_stop(lp_recording *recording, lua_State *state) {
  if (recording->natives.get_hook != NULL) {
    replace(state, "gethook", get_hook, recording->natives.get_hook);
    replace(state, "sethook", set_hook, recording->natives.set_hook);
  }
}
