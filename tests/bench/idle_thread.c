/* A thread that only sleeps: the least that any timer thread costs. */
#include <lineprof/lineprof.h>

#include <lauxlib.h>
#include <pthread.h>
#include <unistd.h>

LINEPROF_API int luaopen_idle_thread(lua_State *state);

static void *sleep_on(void *unused) {
  pause();
  return unused;
}

int luaopen_idle_thread(lua_State *state) {
  pthread_t thread;
  return pthread_create(&thread, NULL, sleep_on, NULL) == 0
             ? 0
             : luaL_error(state, "cannot start a thread");
}
