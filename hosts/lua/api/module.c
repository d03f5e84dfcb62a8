#include "api/module.h"

#include "recording/wrap.h"

#include <lineprof/lua.h>
#include <stdlib.h>
#include <string.h>

static const char profile_type[] = "lineprof.profile";
static const char workspace_type[] = "lineprof.workspace";

/* What a function holds while Lua may raise an error under it. */
typedef struct workspace {
  lineprof_options *options;
  lineprof_view *view;
  char *text;
} workspace;

static int free_workspace(lua_State *state) {
  workspace *held = luaL_checkudata(state, 1, workspace_type);
  lineprof_options_free(held->options);
  lineprof_view_free(held->view);
  free(held->text);
  *held = (workspace){0};
  return 0;
}

static void *new_object(lua_State *state, size_t size, const char *type) {
  void *object = memset(lua_newuserdatauv(state, size, 0), 0, size);
  luaL_setmetatable(state, type);
  return object;
}

static int raise_error(lua_State *state, const char *message) {
  return luaL_error(state, "lineprof: %s", message);
}

/* Replaces the value on top with its spelling as an option's value. */
static const char *spell_value(lua_State *state, const char *name) {
  int is_integer = 0;
  lua_Integer integer = lua_tointegerx(state, -1, &is_integer);
  if (lua_isboolean(state, -1)) {
    lua_pushstring(state, lua_toboolean(state, -1) ? "true" : "false");
  } else if (lua_type(state, -1) == LUA_TNUMBER && is_integer) {
    lua_pushfstring(state, "%I", integer);
  } else if (lua_isstring(state, -1)) {
    lua_pushvalue(state, -1);
  } else {
    luaL_error(state,
               "lineprof: option '%s' is a %s; give a string, a number or a "
               "boolean",
               name, luaL_typename(state, -1));
  }
  lua_remove(state, -2);
  size_t size = 0;
  const char *value = lua_tolstring(state, -1, &size);
  if (strlen(value) != size) {
    luaL_error(state, "lineprof: option '%s' holds a zero byte", name);
  }
  return value;
}

/* Applies the value on top, and pops it. */
static void apply_value(lua_State *state, const workspace *held,
                        const char *name) {
  lineprof_error error;
  const char *value = spell_value(state, name);
  if (!(held->view
            ? lineprof_view_set(held->view, name, value, &error)
            : lineprof_options_set(held->options, name, value, &error))) {
    raise_error(state, error.message);
  }
  lua_pop(state, 1);
}

static void apply_table(lua_State *state, int index, const workspace *held) {
  if (held->view == NULL && held->options == NULL) {
    raise_error(state, "out of memory");
  }
  if (lua_isnil(state, index)) {
    return;
  }
  luaL_checktype(state, index, LUA_TTABLE);
  for (lua_pushnil(state); lua_next(state, index);) {
    if (lua_type(state, -2) != LUA_TSTRING) {
      raise_error(state, "options are named, as in { name = value }");
    }
    const char *name = lua_tostring(state, -2);
    if (held->view == NULL || !lua_istable(state, -1)) {
      apply_value(state, held, name);
      continue;
    }
    for (int item = 1; lua_rawgeti(state, -1, item) != LUA_TNIL; item++) {
      apply_value(state, held, name);
    }
    lua_pop(state, 2);
  }
}

static int start(lua_State *state) {
  lineprof_error error;
  lua_settop(state, 1);
  workspace *held = new_object(state, sizeof *held, workspace_type);
  held->options = lineprof_options_new(NULL);
  apply_table(state, 1, held);
  bool started = lineprof_lua_start(state, held->options, &error);
  /* With nothing left to free, no finalizer of ours shows in the profile. */
  lineprof_options_free(held->options);
  lua_pushnil(state);
  lua_setmetatable(state, 2);
  return started ? 0 : raise_error(state, error.message);
}

static int push_profile(lua_State *state,
                        lineprof_profile *(*take)(lua_State *,
                                                  lineprof_error *)) {
  lineprof_error error;
  lineprof_profile **profile =
      new_object(state, sizeof(lineprof_profile *), profile_type);
  *profile = take(state, &error);
  return *profile != NULL ? 1 : raise_error(state, error.message);
}

static int stop(lua_State *state) {
  return push_profile(state, lineprof_lua_stop);
}

static int snapshot(lua_State *state) {
  return push_profile(state, lineprof_lua_snapshot);
}

static int pause_recording(lua_State *state) {
  lineprof_lua_pause(state);
  return 0;
}

static int resume_recording(lua_State *state) {
  lineprof_lua_resume(state);
  return 0;
}

static int running(lua_State *state) {
  lua_pushboolean(state, lineprof_lua_running(state));
  return 1;
}

static int wrap(lua_State *state) {
  const lp_recording *recording = lp_recording_of(state);
  bool callable = lua_isfunction(state, 1) ||
                  luaL_getmetafield(state, 1, "__call") != LUA_TNIL;
  luaL_argexpected(state, callable, 1, "function");
  lua_settop(state, 1);
  if (recording != NULL && recording->wrapped_only) {
    lua_pushcclosure(state, lp_call_wrapped, 1);
  }
  return 1;
}

static const lineprof_profile *check_profile(lua_State *state) {
  lineprof_profile **profile = luaL_checkudata(state, 1, profile_type);
  luaL_argcheck(state, *profile != NULL, 1, "the profile has been collected");
  return *profile;
}

static int render(lua_State *state, lineprof_writer *write) {
  const lineprof_profile *profile = check_profile(state);
  lineprof_error error;
  lua_settop(state, 2);
  workspace *held = new_object(state, sizeof *held, workspace_type);
  lua_toclose(state, -1);
  held->view = lineprof_view_new();
  apply_table(state, 2, held);
  held->text = lineprof_render(write, profile, held->view, &error);
  if (held->text == NULL) {
    raise_error(state, error.message);
  }
  lua_pushstring(state, held->text);
  return 1;
}

static int listing(lua_State *state) {
  return render(state, lineprof_write_listing);
}

static int json(lua_State *state) { return render(state, lineprof_write_json); }

static int save(lua_State *state) {
  const lineprof_profile *profile = check_profile(state);
  lineprof_error error;
  size_t size = 0;
  const char *path = luaL_checklstring(state, 2, &size);
  luaL_argcheck(state, strlen(path) == size, 2, "the path holds a zero byte");
  if (!lineprof_profile_save(profile, path, &error)) {
    raise_error(state, error.message);
  }
  lua_pushboolean(state, true);
  return 1;
}

static int free_profile(lua_State *state) {
  lineprof_profile **profile = luaL_checkudata(state, 1, profile_type);
  lineprof_profile_free(*profile);
  *profile = NULL;
  return 0;
}

/* Each under the name of its row. What follows the prefix is its key. */
static const luaL_Reg functions[] = {{"lineprof.start", start},
                                     {"lineprof.stop", stop},
                                     {"lineprof.snapshot", snapshot},
                                     {"lineprof.pause", pause_recording},
                                     {"lineprof.resume", resume_recording},
                                     {"lineprof.running", running},
                                     {"lineprof.wrap", wrap},
                                     {NULL, NULL}};
static const luaL_Reg methods[] = {{"profile:listing", listing},
                                   {"profile:json", json},
                                   {"profile:save", save},
                                   {NULL, NULL}};

void lp_module_declare(lp_natives *natives) {
  const luaL_Reg *const lists[] = {functions, methods};
  for (size_t list = 0; list < 2; list++) {
    for (const luaL_Reg *entry = lists[list]; entry->name != NULL; entry++) {
      lp_natives_declare(natives, entry->func, entry->name);
    }
  }
  lp_natives_declare(natives, lp_call_wrapped, "lineprof.wrap function");
  lp_natives_declare(natives, luaopen_lineprof, "luaopen_lineprof");
}

static void push_functions(lua_State *state, const luaL_Reg *entry) {
  for (lua_newtable(state); entry->name != NULL; entry++) {
    lua_pushcfunction(state, entry->func);
    lua_setfield(state, -2, strpbrk(entry->name, ".:") + 1);
  }
}

static void register_types(lua_State *state) {
  static const luaL_Reg workspace_events[] = {
      {"__gc", free_workspace}, {"__close", free_workspace}, {NULL, NULL}};
  luaL_newmetatable(state, workspace_type);
  luaL_setfuncs(state, workspace_events, 0);
  luaL_newmetatable(state, profile_type);
  lua_pushcfunction(state, free_profile);
  lua_setfield(state, -2, "__gc");
  push_functions(state, methods);
  lua_setfield(state, -2, "__index");
}

void lp_push_module(lua_State *state) {
  register_types(state);
  push_functions(state, functions);
  lua_pushstring(state, lineprof_version());
  lua_setfield(state, -2, "version");
}
