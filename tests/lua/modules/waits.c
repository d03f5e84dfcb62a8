/* System calls with no retry, so that a test sees every interruption. */
#include "portable.h"

#include <lineprof/lineprof.h>

#include <errno.h>
#include <poll.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

static int push_success(lua_State *state, int result) {
  lua_pushboolean(state, result == 0);
  return 1;
}

/* Each of these three waits a millisecond, and says whether it was let be. */
static int wait_in_poll(lua_State *state) {
  return push_success(state, poll(NULL, 0, 1));
}

static int wait_in_select(lua_State *state) {
  struct timeval timeout = {0, 1000};
  return push_success(state, select(0, NULL, NULL, NULL, &timeout));
}

static int wait_in_sleep(lua_State *state) {
  return push_success(state, nanosleep(&(struct timespec){0, 1000000}, NULL));
}

/* keeps_errno(callback): whether errno is as it was set, after the call. */
static int keeps_errno(lua_State *state) {
  errno = EDOM;
  lua_call(state, 0, 0);
  return push_success(state, errno - EDOM);
}

/* become(command): replaces the process with a shell that runs it. */
static int become(lua_State *state) {
  execl("/bin/sh", "sh", "-c", luaL_checkstring(state, 1), (char *)NULL);
  return luaL_error(state, "exec failed");
}

/* has_hook(thread): what the debug library cannot be trusted to say. */
static int has_hook(lua_State *state) {
  luaL_checktype(state, 1, LUA_TTHREAD);
  lua_pushboolean(state, lua_gethookmask(lua_tothread(state, 1)) != 0);
  return 1;
}

LINEPROF_API int luaopen_waits(lua_State *state);

int luaopen_waits(lua_State *state) {
  static const luaL_Reg functions[] = {{"poll", wait_in_poll},
                                       {"select", wait_in_select},
                                       {"sleep", wait_in_sleep},
                                       {"keeps_errno", keeps_errno},
                                       {"become", become},
                                       {"has_hook", has_hook},
                                       {NULL, NULL}};
  return push_library(state, functions);
}
