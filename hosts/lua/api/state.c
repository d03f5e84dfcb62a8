/* The public C functions, which anchor a recording to a state and its closing.
 */
#include "api/state.h"

#include "api/module.h"
#include "engines/engines.h"
#include "vm/portable.h"

#include <errno.h>
#include <lineprof/lua.h>

/* Where in the registry an attached state keeps the module's opener. */
static const char opener_key[] = "lineprof.opener";

/* More than any function here, or in an engine's start, pushes. */
enum { STACK_ROOM = 12 };

static lineprof_profile *stop(lp_anchor *anchor, lineprof_error *error) {
  int saved_errno = errno;
  lp_heap_claim(&anchor->recording->heap);
  lineprof_profile *profile = lp_recording_stop(anchor->recording, error);
  anchor->recording = NULL;
  errno = saved_errno;
  return profile;
}

/* The anchor's finalizer ends the recording when the state is closed. */
static int finalize(lua_State *state) {
  lp_anchor *anchor = lua_touserdata(state, 1);
  if (anchor != NULL && anchor == lp_anchor_of(state) && anchor->recording) {
    lineprof_profile_free(stop(anchor, NULL));
  }
  return 0;
}

static int create_anchor(lua_State *state) {
  *(lp_anchor *)lua_newuserdata(state, sizeof(lp_anchor)) = (lp_anchor){0};
  lua_createtable(state, 0, 1);
  lua_pushcfunction(state, finalize);
  lua_setfield(state, -2, "__gc");
  lua_setmetatable(state, -2);
  vm_register(state, &lp_anchor_key);
  return 0;
}

static bool run_protected(lua_State *state, lua_CFunction function,
                          lineprof_error *error) {
  if (lua_status(state) != LUA_OK) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "the Lua thread is suspended or dead; pass the main "
                         "thread or the running one");
  }
  return vm_protect(state, function, NULL) == LUA_OK ||
         lineprof_fail(error, LINEPROF_ERROR_MEMORY, "Lua is out of memory");
}

static lp_anchor *require_anchor(lua_State *state, lineprof_error *error) {
  if (!lua_checkstack(state, STACK_ROOM)) {
    lineprof_fail(error, LINEPROF_ERROR_MEMORY, "Lua is out of memory");
    return NULL;
  }
  if (lp_anchor_of(state) == NULL) {
    run_protected(state, create_anchor, error);
  }
  return lp_anchor_of(state);
}

static lp_recording *running(lua_State *state, lineprof_error *error) {
  lp_recording *recording =
      lua_checkstack(state, STACK_ROOM) ? lp_recording_of(state) : NULL;
  if (recording == NULL) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "no recording is running; call start first");
  } else {
    lp_heap_claim(&recording->heap);
  }
  return recording;
}

static bool start(lua_State *state, lp_anchor *anchor,
                  const lineprof_options *options, vm_sizes sizes,
                  lineprof_error *error) {
  const lp_engine *engine = lp_choose_engine(options, error);
  lp_recording *recording =
      engine ? lp_recording_start(state, engine, options, sizes, error) : NULL;
  if (recording == NULL) {
    return false;
  }
  anchor->recording = recording;
  recording->finalizer = finalize;
  lp_offer_engines(recording->recorder);
  lineprof_set_language(recording->recorder, "lua");
  lp_module_declare(&recording->natives);
  lineprof_session_resume(recording->session);
  return true;
}

static bool can_start(lua_State *state, const lp_anchor *anchor,
                      lineprof_error *error) {
  if (anchor->recording != NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "a recording is already running; stop it first%s",
                         lineprof_environment() ? ", or unset LINEPROF" : "");
  }
  return !vm_may_be_closing(vm_main_thread(state)) ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "the Lua state is closing%s; start recording earlier",
                       VM_IS_CLASSIC ? " or collecting" : "");
}

bool lineprof_lua_start(lua_State *state, const lineprof_options *options,
                        lineprof_error *error) {
  int saved_errno = errno;
  vm_sizes sizes;
  lp_anchor *anchor =
      vm_check(&sizes, error) ? require_anchor(state, error) : NULL;
  if (anchor == NULL || !can_start(state, anchor, error)) {
    return false;
  }
  lineprof_options *defaults = options ? NULL : lineprof_options_new(NULL);
  bool started =
      options != NULL || defaults != NULL
          ? start(state, anchor, options ? options : defaults, sizes, error)
          : lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
  lineprof_options_free(defaults);
  errno = saved_errno;
  return started;
}

bool lp_follow_environment(lua_State *state, lineprof_error *error) {
  if (lineprof_environment() == NULL) {
    return true;
  }
  lp_anchor *anchor = require_anchor(state, error);
  if (anchor == NULL || anchor->followed_environment ||
      anchor->recording != NULL) {
    return anchor != NULL;
  }
  lineprof_options *options = lineprof_options_new(NULL);
  anchor->followed_environment =
      options == NULL
          ? lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory")
          : lineprof_options_from_environment(options, error) &&
                lineprof_lua_start(state, options, error);
  lineprof_options_free(options);
  return anchor->followed_environment;
}

int lp_offer_module(lua_State *state) {
  lua_pushcfunction(state, luaopen_lineprof);
  lua_setfield(state, LUA_REGISTRYINDEX, opener_key);
  vm_push_preload(state);
  lua_pushcfunction(state, luaopen_lineprof);
  lua_setfield(state, -2, "lineprof");
  lua_pop(state, 1);
  return 0;
}

static int withdraw_module(lua_State *state) {
  vm_push_preload(state);
  lua_getfield(state, LUA_REGISTRYINDEX, "_LOADED");
  for (int table = 0; table < 2; table++, lua_pop(state, 1)) {
    if (lua_istable(state, -1)) {
      lua_pushnil(state);
      lua_setfield(state, -2, "lineprof");
    }
  }
  return 0;
}

bool lineprof_lua_attach(lua_State *state, lineprof_error *error) {
  vm_sizes sizes;
  return vm_check(&sizes, error) && require_anchor(state, error) != NULL &&
         run_protected(state, lp_offer_module, error) &&
         lp_follow_environment(state, error);
}

void lineprof_lua_detach(lua_State *state) {
  lineprof_profile_free(lineprof_lua_stop(state, NULL));
  if (lua_checkstack(state, STACK_ROOM)) {
    run_protected(state, withdraw_module, NULL);
  }
}

bool lineprof_lua_running(lua_State *state) {
  return running(state, NULL) != NULL;
}

void lineprof_lua_pause(lua_State *state) {
  const lp_recording *recording = running(state, NULL);
  if (recording != NULL) {
    lineprof_session_pause(recording->session);
  }
}

void lineprof_lua_resume(lua_State *state) {
  const lp_recording *recording = running(state, NULL);
  if (recording != NULL) {
    lineprof_session_resume(recording->session);
  }
}

lineprof_span lineprof_lua_span_begin(lua_State *state, const char *name) {
  lp_recording *recording = running(state, NULL);
  if (recording == NULL) {
    return 0;
  }
  recording->has_spans = true;
  if (recording->engine->begin_span != NULL) {
    return recording->engine->begin_span(recording, state, name);
  }
  return lineprof_span_open(
      recording->recorder,
      &(lineprof_span_info){.name = name,
                            .coroutine = lp_coroutine_of(recording, state)});
}

void lineprof_lua_span_finish(lua_State *state, lineprof_span span) {
  const lp_recording *recording = running(state, NULL);
  if (recording != NULL) {
    lineprof_span_finish(recording->recorder, span);
  }
}

lineprof_profile *lineprof_lua_snapshot(lua_State *state,
                                        lineprof_error *error) {
  const lp_recording *recording = running(state, error);
  return recording ? lineprof_session_snapshot(recording->session, error)
                   : NULL;
}

lineprof_profile *lineprof_lua_stop(lua_State *state, lineprof_error *error) {
  return running(state, error) ? stop(lp_anchor_of(state), error) : NULL;
}

int luaopen_lineprof(lua_State *state) {
  lineprof_error error;
  lua_CFunction other = vm_require_version(state);
  if (other != NULL) {
    return other(state);
  }
  /* A wired Lua has a copy of its own, which can do more. */
  lua_getfield(state, LUA_REGISTRYINDEX, opener_key);
  lua_CFunction built_in = lua_tocfunction(state, -1);
  if (built_in != NULL && built_in != luaopen_lineprof) {
    return built_in(state);
  }
  lp_push_module(state);
  if (!lp_follow_environment(state, &error)) {
    luaL_error(state, "lineprof: %s", error.message);
  }
  return 1;
}
