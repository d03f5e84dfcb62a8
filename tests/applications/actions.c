/* An embedder that has never heard of lineprof. */
#include "actions.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Volatile, so that a leak checker finds it still in reach. */
static lua_State *volatile last_state;

static bool run_script(const char *path) {
  lua_State *state = last_state = luaL_newstate();
  if (state == NULL) {
    return false;
  }
  luaL_openlibs(state);
  if (luaL_dofile(state, path) != LUA_OK) {
    fprintf(stderr, "%s\n", lua_tostring(state, -1));
    return false;
  }
  return true;
}

static bool run_and_close(const char *path) {
  bool ran = run_script(path);
  if (ran) {
    lua_close(last_state);
  }
  return ran;
}

/* The daemon waits for a file, so that its parent is certain to end first. */
static bool daemonize(const char *awaited) {
  if (daemon(1, 0) != 0) {
    return false;
  }
  for (int tries = 0; tries < 3000 && access(awaited, F_OK) != 0; tries++) {
    usleep(10000);
  }
  return true;
}

static bool perform(const char *action, const char *subject) {
  if (strcmp(action, "run") == 0) {
    return run_and_close(subject);
  }
  if (strcmp(action, "leave-open") == 0) {
    return run_script(subject);
  }
  if (strcmp(action, "directory") == 0) {
    return chdir(subject) == 0;
  }
  if (strcmp(action, "user") == 0) {
    return setuid((uid_t)strtol(subject, NULL, 10)) == 0;
  }
  return strcmp(action, "daemon") == 0 && daemonize(subject);
}

int perform_actions(char **words) {
  for (; words[0] != NULL && words[1] != NULL; words += 2) {
    if (!perform(words[0], words[1])) {
      fprintf(stderr, "%s %s failed\n", words[0], words[1]);
      return EXIT_FAILURE;
    }
  }
  return EXIT_SUCCESS;
}
