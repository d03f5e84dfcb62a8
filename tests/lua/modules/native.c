/* What the tests' Lua programs can only do from C. */
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include <lauxlib.h>
#include <lua.h>

/* thread(body): a coroutine that the coroutine library never saw. */
static int new_thread(lua_State *state) {
  luaL_checktype(state, 1, LUA_TFUNCTION);
  lua_State *thread = lua_newthread(state);
  lua_pushvalue(state, 1);
  lua_xmove(state, thread, 1);
  return 1;
}

/* resume(thread): runs it as a C scheduler would, and says how it stopped. */
static int resume_thread(lua_State *state) {
  luaL_checktype(state, 1, LUA_TTHREAD);
  lua_State *thread = lua_tothread(state, 1);
  int results = 0;
  int status = lua_resume(thread, state, 0, &results);
  if (status != LUA_OK && status != LUA_YIELD) {
    lua_pushliteral(state, "failed");
    return 1;
  }
  lua_pop(thread, results);
  lua_pushstring(state, status == LUA_OK ? "finished" : "yielded");
  return 1;
}

static int return_nothing(lua_State *state, int status, lua_KContext context) {
  (void)state;
  (void)status;
  (void)context;
  return 0;
}

/* yield(): suspends from C, to go on in a continuation. */
static int yield_thread(lua_State *state) {
  return lua_yieldk(state, 0, 0, return_nothing);
}

/* call(callback): calls back into Lua, which may yield. */
static int call_back(lua_State *state) {
  lua_settop(state, 1);
  lua_callk(state, 0, 0, 0, return_nothing);
  return 0;
}

/* sleep(seconds): takes at least that long, however busy the machine is. */
static int sleep_seconds(lua_State *state) {
  long nanoseconds = (long)(luaL_checknumber(state, 1) * 1e9);
  struct timespec left = {nanoseconds / 1000000000, nanoseconds % 1000000000};
  while (nanosleep(&left, &left) != 0 && errno == EINTR) {
  }
  return 0;
}

static int process_id(lua_State *state) {
  lua_pushinteger(state, getpid());
  return 1;
}

__attribute__((visibility("default"))) int luaopen_native(lua_State *state);

int luaopen_native(lua_State *state) {
  static const luaL_Reg functions[] = {{"thread", new_thread},
                                       {"resume", resume_thread},
                                       {"yield", yield_thread},
                                       {"call", call_back},
                                       {"sleep", sleep_seconds},
                                       {"process_id", process_id},
                                       {NULL, NULL}};
  lua_newtable(state);
  luaL_setfuncs(state, functions, 0);
  return 1;
}
