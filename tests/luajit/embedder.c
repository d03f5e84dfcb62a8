/*
 * usage: luajit_embedder ENGINE SCRIPT...
 *
 * Runs each script in a state and a thread of its own, all at once, and saves
 * SCRIPT.lineprof through the C API.
 */
#include <lauxlib.h>
#include <lineprof/lua.h>
#include <lualib.h>
#include <pthread.h>
#include <stdlib.h>

enum { MOST_SCRIPTS = 8 };

static lineprof_options *options;

static void require(bool holds, const char *message) {
  if (!holds) {
    fprintf(stderr, "%s\n", message);
    exit(1);
  }
}

static void *run(void *script) {
  lineprof_error error;
  char path[256];
  lua_State *state = luaL_newstate();
  luaL_openlibs(state);
  require(lineprof_lua_start(state, options, &error), error.message);
  require(luaL_dofile(state, script) == 0, "the script failed");
  lineprof_profile *profile = lineprof_lua_stop(state, &error);
  snprintf(path, sizeof path, "%s.lineprof", (const char *)script);
  require(profile != NULL && lineprof_profile_save(profile, path, &error),
          error.message);
  lineprof_profile_free(profile);
  lua_close(state);
  return NULL;
}

int main(int count, char **words) {
  pthread_t threads[MOST_SCRIPTS];
  options = lineprof_options_new(NULL);
  require(count > 2 && count - 2 <= MOST_SCRIPTS && options != NULL &&
              lineprof_options_set(options, "engine", words[1], NULL),
          "bad arguments");
  for (int index = 2; index < count; index++) {
    require(pthread_create(&threads[index - 2], NULL, run, words[index]) == 0,
            "no thread");
  }
  for (int index = 2; index < count; index++) {
    pthread_join(threads[index - 2], NULL);
  }
  lineprof_options_free(options);
  return 0;
}
