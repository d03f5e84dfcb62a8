#include "api/module.h"

#include "api/span.h"
#include "recording/wrap.h"

#include <lineprof/lua.h>
#include <math.h>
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

static void clear_workspace(workspace *held) {
  lineprof_options_free(held->options);
  lineprof_view_free(held->view);
  free(held->text);
  *held = (workspace){0};
}

static int free_workspace(lua_State *state) {
  clear_workspace(luaL_checkudata(state, 1, workspace_type));
  return 0;
}

static void *new_object(lua_State *state, size_t size, const char *type) {
  void *object = memset(lua_newuserdata(state, size), 0, size);
  luaL_getmetatable(state, type);
  lua_setmetatable(state, -2);
  return object;
}

static int raise_error(lua_State *state, const char *message) {
  return luaL_error(state, "lineprof: %s", message);
}

/* To nine decimals. Lua's own spelling would follow the program's locale. */
static void push_decimal(lua_State *state, double number) {
  char digits[48];
  double whole = 0;
  double billionths = round(modf(fabs(number), &whole) * 1e9);
  int size =
      snprintf(digits, sizeof digits, "%s%.0f.%09.0f", number < 0 ? "-" : "",
               whole + floor(billionths / 1e9), fmod(billionths, 1e9));
  while (digits[size - 1] == '0') {
    size--;
  }
  lua_pushlstring(state, digits, (size_t)size - (digits[size - 1] == '.'));
}

/* Replaces the value on top with its spelling as an option's value. */
static const char *spell_value(lua_State *state, const char *name) {
  double number =
      lua_type(state, -1) == LUA_TNUMBER ? lua_tonumber(state, -1) : NAN;
  if (lua_isboolean(state, -1)) {
    lua_pushstring(state, lua_toboolean(state, -1) ? "true" : "false");
  } else if (fabs(number) < 1e19) {
    push_decimal(state, number);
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

static bool push_item(lua_State *state, int item) {
  lua_rawgeti(state, -1, item);
  return !lua_isnil(state, -1);
}

/* With nothing left to free, no finalizer of ours shows in a profile. */
static void dismiss(lua_State *state, int index) {
  clear_workspace(lua_touserdata(state, index));
  lua_pushnil(state);
  lua_setmetatable(state, index);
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
    bool may_repeat = held->view != NULL || strcmp(name, "span") == 0;
    if (!may_repeat || !lua_istable(state, -1)) {
      apply_value(state, held, name);
      continue;
    }
    for (int item = 1; push_item(state, item); item++) {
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
  dismiss(state, 2);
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
  if (!luaL_getmetafield(state, 1, "__call")) {
    luaL_checktype(state, 1, LUA_TFUNCTION);
  }
  lua_settop(state, 1);
  if (recording != NULL && recording->wrapped_only) {
    lp_wrap(state);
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
  held->view = lineprof_view_new();
  apply_table(state, 2, held);
  held->text = lineprof_render(write, profile, held->view, &error);
  if (held->text == NULL) {
    raise_error(state, error.message);
  }
  lua_pushstring(state, held->text);
  dismiss(state, 3);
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
                                     {"lineprof.span", lp_begin_span},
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
  lp_span_declare(natives);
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
  luaL_newmetatable(state, workspace_type);
  lua_pushcfunction(state, free_workspace);
  lua_setfield(state, -2, "__gc");
  luaL_newmetatable(state, profile_type);
  lua_pushcfunction(state, free_profile);
  lua_setfield(state, -2, "__gc");
  push_functions(state, methods);
  lua_setfield(state, -2, "__index");
}

void lp_push_module(lua_State *state) {
  register_types(state);
  lp_span_register(state);
  push_functions(state, functions);
  lua_pushstring(state, lineprof_version());
  lua_setfield(state, -2, "version");
}
