/*
 * usage: target HOW SCRIPT...
 *
 * Runs each script again and again, each time in a new state, until standard
 * input ends. HOW is one of these:
 *
 *   threads      each script on a thread of its own
 *   deep         the same, and the last one far down the first thread's stack
 *   workers      each in a series of child processes, one for each run
 *   plain        on the first thread
 *   unprotected  the same, with lua_call
 *   coroutine    the same, in a coroutine while the main thread is idle
 */
#include "natives.h"

#include <lauxlib.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_SCRIPTS = 8 };

static const char *how;

static bool is(const char *word) { return strcmp(how, word) == 0; }

static void run_once(const char *script) {
  lua_State *state = luaL_newstate();
  open_natives(state);
  lua_State *runner = is("coroutine") ? lua_newthread(state) : state;
  int status = luaL_loadfile(runner, script);
  if (status == 0 && is("unprotected")) {
    lua_call(runner, 0, 0);
  } else if (status == 0) {
    status = runner != state ? resume_thread(runner, state)
                             : lua_pcall(runner, 0, 0, 0);
  }
  if (status != 0) {
    fprintf(stderr, "%s\n", lua_tostring(runner, -1));
    exit(EXIT_FAILURE);
  }
  lua_close(state);
}

static void run_in_child(const char *script) {
  int status = 0;
  pid_t child = fork();
  if (child == 0) {
    run_once(script);
    _exit(EXIT_SUCCESS);
  }
  if (waitpid(child, &status, 0) != child || status != 0) {
    exit(EXIT_FAILURE);
  }
}

static void *run(void *script) {
  do {
    (is("workers") ? run_in_child : run_once)(script);
  } while (!is_done);
  return NULL;
}

__attribute__((noinline)) static void run_deep(char *script) {
  char copy[1 << 20];
  snprintf(copy, sizeof copy, "%s", script);
  run(copy);
}

static void *await_end(void *unused) {
  for (char byte; read(STDIN_FILENO, &byte, 1) > 0;) {
  }
  is_done = true;
  return unused;
}

int main(int count, char **words) {
  pthread_t threads[MOST_SCRIPTS + 1];
  size_t started = 0;
  if (count < 3 || count > 2 + MOST_SCRIPTS) {
    return EXIT_FAILURE;
  }
  how = words[1];
  pthread_create(&threads[started++], NULL, await_end, NULL);
  for (int index = 2; index < count; index++) {
    if (is("deep") && index == count - 1) {
      run_deep(words[index]);
    } else if (is("threads") || is("deep")) {
      pthread_create(&threads[started++], NULL, run, words[index]);
    } else {
      run(words[index]);
    }
  }
  while (started > 0) {
    pthread_join(threads[--started], NULL);
  }
  return EXIT_SUCCESS;
}
