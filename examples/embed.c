/*
 * A game that embeds Lua, and profiles its frames but not its loading.
 *
 *   cc embed.c $(pkg-config --cflags --libs lineprof-lua lua5.4)
 *   ./a.out bounce.lua [OPTIONS]
 */
#include <lauxlib.h>
#include <lineprof/lua.h>
#include <lua.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAMES_PER_LEVEL = 100 };

static bool fail_with_lua_error(lua_State *state, lineprof_error *error) {
  const char *message = lua_tostring(state, -1);
  return lineprof_fail(error, LINEPROF_ERROR_USAGE, "%s",
                       message != NULL ? message : "the script failed");
}

static bool play_level(lua_State *state, lineprof_error *error) {
  for (int frame = 0; frame < FRAMES_PER_LEVEL; frame++) {
    lua_getglobal(state, "update");
    if (lua_pcall(state, 0, 0, 0) != LUA_OK) {
      return fail_with_lua_error(state, error);
    }
  }
  return true;
}

/* The recording keeps its own copy of the options. */
static bool start(lua_State *state, const char *text, lineprof_error *error) {
  lineprof_options *options = lineprof_options_new(NULL);
  if (options == NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
  }
  bool started = lineprof_options_parse(options, text, error) &&
                 lineprof_lua_start(state, options, error);
  lineprof_options_free(options);
  return started;
}

static bool save_snapshot(lua_State *state, lineprof_error *error) {
  lineprof_profile *profile = lineprof_lua_snapshot(state, error);
  bool saved = profile != NULL &&
               lineprof_profile_save(profile, "level1.lineprof", error);
  lineprof_profile_free(profile);
  return saved;
}

static bool finish(lua_State *state, lineprof_error *error) {
  lineprof_profile *profile = lineprof_lua_stop(state, error);
  bool finished = profile != NULL &&
                  lineprof_profile_save(profile, "game.lineprof", error) &&
                  lineprof_write_listing(profile, NULL, stdout, error);
  lineprof_profile_free(profile);
  return finished;
}

static bool play(lua_State *state, const char *script, const char *options,
                 lineprof_error *error) {
  luaL_openlibs(state);
  if (!lineprof_lua_attach(state, error)) {
    return false;
  }
  if (luaL_dofile(state, script) != LUA_OK) {
    return fail_with_lua_error(state, error);
  }
  return start(state, options, error) && play_level(state, error) &&
         save_snapshot(state, error) && play_level(state, error) &&
         finish(state, error);
}

int main(int count, char **values) {
  if (count < 2) {
    fputs("usage: embed SCRIPT [OPTIONS]\n", stderr);
    return EXIT_FAILURE;
  }
  lua_State *state = luaL_newstate();
  if (state == NULL) {
    fputs("embed: out of memory\n", stderr);
    return EXIT_FAILURE;
  }
  lineprof_error error;
  bool played = play(state, values[1], count > 2 ? values[2] : "1", &error);
  if (!played) {
    fprintf(stderr, "embed: %s\n", error.message);
  }
  lineprof_lua_detach(state);
  lua_close(state);
  return played ? EXIT_SUCCESS : EXIT_FAILURE;
}
