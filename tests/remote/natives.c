#include "natives.h"

#include <lauxlib.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

atomic_bool is_done;

static int push_outcome(lua_State *state, bool outcome) {
  lua_pushboolean(state, outcome);
  return 1;
}

static int done(lua_State *state) { return push_outcome(state, is_done); }

static int say(lua_State *state) {
  puts(luaL_checkstring(state, 1));
  return 0;
}

static int touch(lua_State *state) {
  FILE *file = fopen(luaL_checkstring(state, 1), "we");
  return push_outcome(state, file != NULL && fclose(file) == 0);
}

/* Whether the wait ran its course. A stop makes this call fail with EINTR. */
static int wait_for(lua_State *state) {
  int events = epoll_create1(0);
  struct epoll_event event;
  int count = epoll_wait(events, &event, 1, (int)luaL_checkinteger(state, 1));
  close(events);
  return push_outcome(state, count == 0);
}

static _Thread_local volatile sig_atomic_t handled;

static void count_signal(int number) {
  (void)number;
  handled++;
}

/* Whether a signal to itself arrived. */
static int signal_self(lua_State *state) {
  int before = handled;
  signal(SIGUSR1, count_signal);
  raise(SIGUSR1);
  return push_outcome(state, handled == before + 1);
}

static int channel[2];

static void *drain(void *unused) {
  char bytes[4096];
  while (read(channel[0], bytes, sizeof bytes) > 0) {
  }
  return unused;
}

/* Whether one write took far more than its pipe holds. */
static int write_much(lua_State *state) {
  static const char bytes[1 << 20];
  pthread_t reader;
  if (channel[1] == 0 && pipe(channel) == 0 &&
      pthread_create(&reader, NULL, drain, NULL) == 0) {
    pthread_detach(reader);
  }
  return push_outcome(state,
                      write(channel[1], bytes, sizeof bytes) == sizeof bytes);
}

/* Runs a function to its end, in a new coroutine. */
static int resume(lua_State *state) {
  lua_State *thread = lua_newthread(state);
  lua_pushvalue(state, 1);
  lua_xmove(state, thread, 1);
  return push_outcome(state, resume_thread(thread, state) == 0);
}

static int enter_root(lua_State *state) {
  return push_outcome(state,
                      chroot(luaL_checkstring(state, 1)) == 0 && !chdir("/"));
}

void open_natives(lua_State *state) {
  static const luaL_Reg natives[] = {{"done", done},
                                     {"say", say},
                                     {"touch", touch},
                                     {"wait", wait_for},
                                     {"signal_self", signal_self},
                                     {"write_much", write_much},
                                     {"resume", resume},
                                     {"enter_root", enter_root},
                                     {NULL, NULL}};
  for (const luaL_Reg *native = natives; native->name != NULL; native++) {
    lua_register(state, native->name, native->func);
  }
  lua_newtable(state);
#if LUA_VERSION_NUM == 501
  lua_pushvalue(state, LUA_GLOBALSINDEX);
#else
  lua_pushglobaltable(state);
#endif
  lua_setfield(state, -2, "_G");
  lua_setfield(state, LUA_REGISTRYINDEX, "_LOADED");
}
