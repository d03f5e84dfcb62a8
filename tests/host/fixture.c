#include "fixture.h"

#include "profile/file.h"
#include "profile/totals.h"

#include <stdlib.h>
#include <string.h>

/* Round N adds N, N, 1 and 2 to the sum. */
static const char workload[] =
    "local function produce(value)\n"
    "  coroutine.yield(value)\n"
    "end\n"
    "function work(rounds)\n"
    "  local sum = 0\n"
    "  for round = 1, rounds do\n"
    "    sum = sum + coroutine.wrap(produce)(round)\n"
    "    sum = sum + select(2, pcall(error, round))\n"
    "    sum = sum + load('return ...')(1)\n"
    "    sum = sum + #string.gsub('ab', '.', function() return 'c' end)\n"
    "  end\n"
    "  return sum\n"
    "end\n";
enum { WORK_LINE = 4, LOOP_BODY_LINE = 7 };

void require(bool condition, const char *text, const char *file, int line) {
  if (!condition) {
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, text);
    abort();
  }
}

lua_State *prepare(lua_State *state) {
  REQUIRE(state != NULL);
  luaL_openlibs(state);
  REQUIRE(luaL_dostring(state, workload) == LUA_OK);
  return state;
}

void start(lua_State *state, const char *engine, const char *more) {
  lineprof_error error = {0};
  lineprof_options *options = lineprof_options_new(NULL);
  bool started = options != NULL &&
                 lineprof_options_set(options, "engine", engine, &error) &&
                 lineprof_options_parse(options, more, &error) &&
                 lineprof_lua_start(state, options, &error);
  require(started, error.message, __FILE__, __LINE__);
  lineprof_options_free(options);
}

void work(lua_State *state, int rounds) {
  lua_getglobal(state, "work");
  lua_pushinteger(state, rounds);
  REQUIRE(lua_pcall(state, 1, 1, 0) == LUA_OK);
  REQUIRE(lua_tointeger(state, -1) == (lua_Integer)rounds * (rounds + 4));
  lua_pop(state, 1);
}

bool has_rounds(const lineprof_profile *profile, int64_t rounds) {
  int64_t hits = 0;
  for (size_t index = 0; index < profile->function_count; index++) {
    const lp_function *function = &profile->functions[index];
    const lp_site *site = lp_find_site(function, LOOP_BODY_LINE);
    hits += function->first_line == WORK_LINE && site ? site->hits : 0;
  }
  return hits == (strcmp(profile->engine, "sample") == 0 ? 0 : rounds);
}

void stop_after(lua_State *state, int64_t rounds) {
  lineprof_profile *profile = lineprof_lua_stop(state, NULL);
  REQUIRE(profile != NULL && !profile->incomplete);
  REQUIRE(has_rounds(profile, rounds));
  REQUIRE(reads_back(profile));
  lineprof_profile_free(profile);
}

bool reads_back(const lineprof_profile *profile) {
  char *bytes = NULL;
  size_t size = 0;
  lineprof_error error = {0};
  FILE *out = open_memstream(&bytes, &size);
  REQUIRE(out != NULL);
  bool written = lp_profile_write(profile, out, &error);
  fclose(out);
  lineprof_profile *copy =
      written ? lp_profile_parse(bytes, size, "the profile", &error) : NULL;
  bool same = copy != NULL && copy->incomplete == profile->incomplete;
  if (!same) {
    fprintf(stderr, "%s\n", error.message);
  }
  lineprof_profile_free(copy);
  free(bytes);
  return same;
}
