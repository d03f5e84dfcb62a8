/* An embedder that has never heard of lineprof. */
#include "actions.h"

#include <lauxlib.h>
#include <lualib.h>
#ifdef ATTACHES
#include <lineprof/lua.h>
#endif
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Volatile, so that a leak checker finds it still in reach. */
static lua_State *volatile last_state;

static bool run_script(const char *path) {
  lua_State *state = last_state = luaL_newstate();
  if (state == NULL) {
    return false;
  }
  luaL_openlibs(state);
#ifdef ATTACHES
  lineprof_lua_attach(state, NULL);
#endif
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

/* The child goes on with the actions, and its parent ends as it does. */
static bool hand_over(void) {
  int status = 0;
  pid_t child = fork();
  if (child > 0 && waitpid(child, &status, 0) == child) {
    exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
  }
  return child == 0;
}

static void quit(int number) {
  (void)number;
  _exit(write(STDOUT_FILENO, "quit", 4) != 4);
}

/* As SDL does, it handles a signal only if nobody else has. */
static bool adopt(int number) {
  struct sigaction action;
  if (sigaction(number, NULL, &action) != 0 || action.sa_handler != SIG_DFL) {
    return false;
  }
  action.sa_handler = quit;
  return sigaction(number, &action, NULL) == 0;
}

/* Handles a signal for a moment, and then leaves it as it was found. */
static bool borrow(int number) {
  return signal(number, quit) == SIG_DFL && signal(number, SIG_DFL) == quit;
}

static bool perform(const char *action, const char *subject) {
  if (strcmp(action, "run") == 0) {
    return run_and_close(subject);
  }
  if (strcmp(action, "leave-open") == 0) {
    return run_script(subject);
  }
  if (strcmp(action, "run-again") == 0) {
    return luaL_dofile(last_state, subject) == LUA_OK;
  }
  if (strcmp(action, "wait") == 0) {
    return poll(NULL, 0, (int)strtol(subject, NULL, 10)) == 0;
  }
  if (strcmp(action, "raise") == 0) {
    return raise((int)strtol(subject, NULL, 10)) == 0;
  }
  if (strcmp(action, "adopt") == 0) {
    return adopt((int)strtol(subject, NULL, 10));
  }
  if (strcmp(action, "borrow") == 0) {
    return borrow((int)strtol(subject, NULL, 10));
  }
  if (strcmp(action, "fork") == 0) {
    return hand_over();
  }
  if (strcmp(action, "end-thread") == 0) {
    pthread_exit(NULL);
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
