/* Hundreds of states are recorded at once, and one too many is refused. */
#include "fixture.h"

#include <string.h>

enum { MOST_STATES = 512 };

static void each_has_its_own_hits_up_to_the_limit(void **engine) {
  lua_State *states[MOST_STATES];
  for (int index = 0; index < MOST_STATES; index++) {
    start(states[index] = prepare(luaL_newstate()), *engine, "quiet");
  }
  lineprof_error error;
  lineprof_options *options = lineprof_options_new(NULL);
  lua_State *last = prepare(luaL_newstate());
  assert_true(lineprof_options_set(options, "engine", *engine, NULL));
  assert_false(lineprof_lua_start(last, options, &error));
  assert_non_null(strstr(error.message, "too many Lua states"));
  lineprof_options_free(options);

  for (int index = 0; index < MOST_STATES; index++) {
    work(states[index], 1 + index % 7);
  }
  for (int index = 0; index < MOST_STATES; index++) {
    stop_after(states[index], 1 + index % 7);
    lua_close(states[index]);
  }
  start(last, *engine, "quiet");
  work(last, 1);
  stop_after(last, 1);
  lua_close(last);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_ENGINE(each_has_its_own_hits_up_to_the_limit, "hook")};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
