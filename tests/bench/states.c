/* states(count, code) runs the code in that many new states, each on a thread.
 */
#include <lineprof/lineprof.h>

#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>

enum { MOST_STATES = 64 };

/* Returns NULL if it failed. */
static void *run_state(void *code) {
  lua_State *state = luaL_newstate();
  if (state == NULL) {
    return NULL;
  }
  luaL_openlibs(state);
  bool failed = luaL_dostring(state, code);
  lua_close(state);
  return failed ? NULL : code;
}

static int run_states(lua_State *state) {
  pthread_t threads[MOST_STATES];
  lua_Integer count = luaL_checkinteger(state, 1);
  void *code = (void *)luaL_checkstring(state, 2);
  int started = 0;
  while (started < count && started < MOST_STATES &&
         pthread_create(&threads[started], NULL, run_state, code) == 0) {
    started++;
  }
  bool all_ran = started == count;
  while (started-- > 0) {
    void *result = NULL;
    all_ran &= pthread_join(threads[started], &result) == 0 && result != NULL;
  }
  return all_ran ? 0 : luaL_error(state, "a state failed");
}

LINEPROF_API int luaopen_states(lua_State *state);

int luaopen_states(lua_State *state) {
  lua_pushcfunction(state, run_states);
  return 1;
}
