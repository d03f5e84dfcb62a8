/* The public C functions, which tie a recording to a state and its closing. */
#include "state.h"

#include <errno.h>
#include <lauxlib.h>
#include <lineprof/lua.h>

/* More than any function here, or in an engine's start, pushes. */
enum { STACK_ROOM = 12 };

/* A userdata in the registry, whose finalizer ends the recording. */
typedef struct anchor {
  lp_recording *recording;
  bool followed_environment;
} anchor;

static const char anchor_key;

static anchor *find_anchor(lua_State *state) {
  lua_rawgetp(state, LUA_REGISTRYINDEX, &anchor_key);
  anchor *found = lua_touserdata(state, -1);
  lua_pop(state, 1);
  return found;
}

lp_recording *lp_recording_of(lua_State *state) {
  const anchor *found = find_anchor(state);
  return found != NULL ? found->recording : NULL;
}

static lineprof_profile *stop(anchor *tie, lua_State *state,
                              lineprof_error *error) {
  int saved_errno = errno;
  lp_recording *recording = tie->recording;
  lp_heap_check(recording);
  lineprof_profile *profile = lp_recording_stop(recording, state, error);
  tie->recording = NULL;
  errno = saved_errno;
  return profile;
}

static int finalize(lua_State *state) {
  anchor *tie = lua_touserdata(state, 1);
  if (tie != NULL && tie == find_anchor(state) && tie->recording != NULL) {
    lp_recording *recording = tie->recording;
    lineprof_session_hold(recording->session);
    recording->launcher = finalize;
    recording->own_finalizer =
        lp_map_get(&recording->natives.rows, (uintptr_t)finalize, 0);
    lineprof_session_release(recording->session);
    lineprof_profile_free(stop(tie, state, NULL));
  }
  return 0;
}

static int create_anchor(lua_State *state) {
  *(anchor *)lua_newuserdatauv(state, sizeof(anchor), 0) = (anchor){0};
  lua_createtable(state, 0, 1);
  lua_pushcfunction(state, finalize);
  lua_setfield(state, -2, "__gc");
  lua_setmetatable(state, -2);
  lua_rawsetp(state, LUA_REGISTRYINDEX, &anchor_key);
  return 0;
}

static bool run_protected(lua_State *state, lua_CFunction function,
                          lineprof_error *error) {
  if (lua_status(state) != LUA_OK) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "the Lua thread is suspended or dead; pass the main "
                         "thread or the running one");
  }
  lua_pushcfunction(state, function);
  if (lua_pcall(state, 0, 0, 0) == LUA_OK) {
    return true;
  }
  lua_pop(state, 1);
  return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "Lua is out of memory");
}

static anchor *require_anchor(lua_State *state, lineprof_error *error) {
  if (!lua_checkstack(state, STACK_ROOM)) {
    lineprof_fail(error, LINEPROF_ERROR_MEMORY, "Lua is out of memory");
    return NULL;
  }
  if (find_anchor(state) == NULL) {
    run_protected(state, create_anchor, error);
  }
  return find_anchor(state);
}

static lp_recording *running(lua_State *state, lineprof_error *error) {
  lp_recording *recording =
      lua_checkstack(state, STACK_ROOM) ? lp_recording_of(state) : NULL;
  if (recording == NULL) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "no recording is running; call start first");
  }
  return recording;
}

bool lineprof_lua_start(lua_State *state, const lineprof_options *options,
                        lineprof_error *error) {
  int saved_errno = errno;
  anchor *tie = require_anchor(state, error);
  if (tie == NULL) {
    return false;
  }
  if (tie->recording != NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "a recording is already running; stop it first%s",
                         lineprof_environment() ? ", or unset LINEPROF" : "");
  }
  lineprof_options *defaults = options ? NULL : lineprof_options_new(NULL);
  if (options == NULL && defaults == NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
  }
  tie->recording =
      lp_recording_start(state, options ? options : defaults, error);
  lineprof_options_free(defaults);
  if (tie->recording != NULL) {
    lp_natives_declare(&tie->recording->natives, finalize, "lineprof.stop");
    lineprof_session_resume(tie->recording->session);
  }
  errno = saved_errno;
  return tie->recording != NULL;
}

bool lp_follow_environment(lua_State *state, lineprof_error *error) {
  if (lineprof_environment() == NULL) {
    return true;
  }
  anchor *tie = require_anchor(state, error);
  if (tie == NULL || tie->followed_environment || tie->recording != NULL) {
    return tie != NULL;
  }
  lineprof_options *options = lineprof_options_new(NULL);
  tie->followed_environment =
      options == NULL
          ? lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory")
          : lineprof_options_from_environment(options, error) &&
                lineprof_lua_start(state, options, error);
  lineprof_options_free(options);
  return tie->followed_environment;
}

int lp_offer_module(lua_State *state) {
  lua_pushcfunction(state, luaopen_lineprof);
  lua_setfield(state, LUA_REGISTRYINDEX, LP_OPENER_KEY);
  luaL_getsubtable(state, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_pushcfunction(state, luaopen_lineprof);
  lua_setfield(state, -2, "lineprof");
  lua_pop(state, 1);
  return 0;
}

static int withdraw_module(lua_State *state) {
  const char *const tables[] = {LUA_PRELOAD_TABLE, LUA_LOADED_TABLE};
  for (size_t index = 0; index < 2; index++) {
    luaL_getsubtable(state, LUA_REGISTRYINDEX, tables[index]);
    lua_pushnil(state);
    lua_setfield(state, -2, "lineprof");
  }
  return 0;
}

bool lineprof_lua_attach(lua_State *state, lineprof_error *error) {
  return require_anchor(state, error) != NULL &&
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

lineprof_profile *lineprof_lua_snapshot(lua_State *state,
                                        lineprof_error *error) {
  const lp_recording *recording = running(state, error);
  return recording ? lineprof_session_snapshot(recording->session, error)
                   : NULL;
}

lineprof_profile *lineprof_lua_stop(lua_State *state, lineprof_error *error) {
  return running(state, error) ? stop(find_anchor(state), state, error) : NULL;
}
