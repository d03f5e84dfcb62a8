#include "fixture.h"

#include "profile/file.h"
#include "profile/totals.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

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

const char *memory_option(const char *engine) {
  return strcmp(engine, "sample") == 0 ? "memory" : "live";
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
  return hits == (counts_hits(profile) ? rounds : 0);
}

void require_whole(const lineprof_profile *profile) {
  for (size_t index = 0; profile->incomplete && index < profile->note_count;
       index++) {
    fprintf(stderr, "%s\n", profile->notes[index]);
  }
  REQUIRE(!profile->incomplete);
}

void stop_after(lua_State *state, int64_t rounds) {
  lineprof_profile *profile = lineprof_lua_stop(state, NULL);
  REQUIRE(profile != NULL);
  require_whole(profile);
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

void run(lua_State *state, const char *script) {
  if (luaL_loadbuffer(state, script, strlen(script), "=script") != LUA_OK ||
      lua_pcall(state, 0, 0, 0) != LUA_OK) {
    require(false, lua_tostring(state, -1), __FILE__, __LINE__);
  }
}

static void add_line(const lineprof_profile *profile, int line, lp_site *sum) {
  for (size_t index = 0; index < profile->function_count; index++) {
    const lp_function *function = &profile->functions[index];
    const lp_site *site = lp_find_site(function, line);
    if (site != NULL &&
        strcmp(profile->sources[function->source].name, "script") == 0) {
      sum->hits += site->hits;
      sum->live_bytes += site->live_bytes;
      sum->self_ns += site->self_ns;
    }
  }
}

static lp_site add_lines(const lineprof_profile *profile, const char *script,
                         const char *words) {
  lp_site sum = {.line = 1};
  const char *next = strstr(script, words);
  REQUIRE(next != NULL);
  for (const char *at = script; next != NULL; at++) {
    if (at == next) {
      add_line(profile, sum.line, &sum);
      next = strstr(at + 1, words);
    }
    sum.line += *at == '\n';
  }
  return sum;
}

int64_t hits_of(const lineprof_profile *profile, const char *script,
                const char *words) {
  return add_lines(profile, script, words).hits;
}

int64_t live_bytes_of(const lineprof_profile *profile, const char *script,
                      const char *words) {
  return add_lines(profile, script, words).live_bytes;
}

static double share(const lineprof_profile *profile, int64_t time_ns) {
  return (double)time_ns / (double)(profile->elapsed_ns - profile->overhead_ns);
}

double share_of(const lineprof_profile *profile, const char *script,
                const char *words) {
  return share(profile, add_lines(profile, script, words).self_ns);
}

double row_share(const lineprof_profile *profile, const char *name) {
  for (size_t index = 0; index < profile->function_count; index++) {
    const lp_function *function = &profile->functions[index];
    if (strcmp(function->name, name) == 0) {
      return share(profile, function->sites[0].self_ns);
    }
  }
  return 0;
}

bool has_note(const lineprof_profile *profile, const char *words) {
  for (size_t index = 0; index < profile->note_count; index++) {
    if (strstr(profile->notes[index], words) != NULL) {
      return true;
    }
  }
  return false;
}

bool counts_hits(const lineprof_profile *profile) {
  return strcmp(profile->engine, "sample") != 0;
}

void nap(long milliseconds) {
  struct timespec rest = {milliseconds / 1000, milliseconds % 1000 * 1000000};
  while (nanosleep(&rest, &rest) != 0) {
  }
}

static int64_t cpu_microseconds(void) {
  struct timespec time = {0};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

void burn(int64_t microseconds) {
  for (int64_t end = cpu_microseconds() + microseconds;
       cpu_microseconds() < end;) {
  }
}

/* Twice, because the first may have been taken before the call. */
void await_snapshot(const char *path) {
  for (int snapshot = 0; snapshot < 2; snapshot++) {
    unlink(path);
    for (int tries = 0; access(path, F_OK) != 0; tries++) {
      REQUIRE(tries < 3000);
      nap(10);
    }
  }
}

pthread_t start_thread(void *(*task)(void *), void *argument) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, task, argument) == 0);
  return thread;
}

void join_thread(pthread_t thread) { REQUIRE(pthread_join(thread, NULL) == 0); }
