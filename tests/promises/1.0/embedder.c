/*
 * usage: embedder OPTIONS
 *
 * A program that embeds Lua, written against release 1.0. It saves
 * early.lineprof, and prints its whole profile as JSON.
 */
#include <lauxlib.h>
#include <lineprof/lua.h>
#include <lua.h>
#include <lualib.h>
#include <stdlib.h>
#include <string.h>

static const char script[] = "assert(require 'lineprof'.running())\n"
                             "function work(count)\n"
                             "  for _ = 1, count do\n"
                             "    math.abs(count)\n"
                             "  end\n"
                             "end\n";

static lineprof_error error;

static void check(bool succeeded) {
  if (!succeeded) {
    fprintf(stderr, "failed: %s\n", error.message);
    exit(1);
  }
}

static void work(lua_State *state, int count) {
  lua_getglobal(state, "work");
  lua_pushinteger(state, count);
  check(lua_pcall(state, 1, 0, 0) == LUA_OK);
}

static void start(lua_State *state, const char *text) {
  lineprof_options *options = lineprof_options_new(NULL);
  check(options != NULL && lineprof_options_parse(options, text, &error) &&
        lineprof_lua_attach(state, &error) && !lineprof_lua_running(state) &&
        lineprof_lua_start(state, options, &error) &&
        lineprof_lua_running(state));
  check(!lineprof_lua_start(state, options, &error) &&
        error.status == LINEPROF_ERROR_USAGE);
  lineprof_options_free(options);
}

static void save_snapshot(lua_State *state) {
  lineprof_profile *profile = lineprof_lua_snapshot(state, &error);
  check(profile != NULL &&
        lineprof_profile_save(profile, "early.lineprof", &error));
  lineprof_profile_free(profile);
}

static void stop(lua_State *state) {
  lineprof_profile *profile = lineprof_lua_stop(state, &error);
  check(profile != NULL && !lineprof_lua_running(state));
  char *json = lineprof_render(lineprof_write_json, profile, NULL, &error);
  check(json != NULL && fputs(json, stdout) >= 0);
  free(json);
  lineprof_profile_free(profile);
}

int main(int count, char **words) {
  lua_State *state = luaL_newstate();
  check(count == 2 && state != NULL);
  luaL_openlibs(state);
  start(state, words[1]);
  check(luaL_loadbuffer(state, script, strlen(script), "=demo") == LUA_OK &&
        lua_pcall(state, 0, 0, 0) == LUA_OK);
  work(state, 1);
  save_snapshot(state);
  lineprof_lua_pause(state);
  work(state, 10);
  lineprof_lua_resume(state);
  work(state, 100);
  stop(state);
  lineprof_lua_detach(state);
  lua_close(state);
  return 0;
}
