/* A host marks frames and requests from C, while no script runs. */
#include "fixture.h"

#include <string.h>

#define MS INT64_C(1000000)

static const lp_span *only_span(const lineprof_profile *profile) {
  assert_true(reads_back(profile));
  assert_int_equal(profile->series_count, 1);
  assert_int_equal(lp_count_spans(profile->series), 1);
  return profile->series->slowest;
}

/* Of the stacks whose top frame is that function or that row. */
static int64_t time_in(const lineprof_profile *profile, const char *name) {
  const lp_span *span = only_span(profile);
  int64_t time_ns = 0;
  for (size_t index = 0; index < span->part_count; index++) {
    int node = span->parts[index].node;
    if (node != LP_NONE &&
        !strcmp(profile->functions[profile->nodes[node].function].name, name)) {
      time_ns += span->parts[index].time_ns;
    }
  }
  return time_ns;
}

static void a_frame_has_the_host_and_the_script(void **engine) {
  lua_State *state = prepare(luaL_newstate());
  assert_int_equal(lineprof_lua_span_begin(state, "unrecorded"), 0);
  start(state, *engine, "");
  lineprof_span span = lineprof_lua_span_begin(state, "frame");
  nap(200);
  run(state, "os.execute 'sleep 0.2'");
  lineprof_lua_span_finish(state, span);
  lineprof_lua_span_finish(state, span);
  lineprof_profile *profile = lineprof_lua_stop(state, NULL);
  assert_true(time_in(profile, "(outside scripts)") > 100 * MS);
  assert_true(time_in(profile, "os.execute") > 100 * MS);
  assert_int_equal(only_span(profile)->suspended_ns, 0);
  lineprof_profile_free(profile);
  lua_close(state);
}

static void a_request_belongs_to_the_thread_that_is_given(void **engine) {
  lua_State *state = prepare(luaL_newstate());
  int count = 0;
  start(state, *engine, "");
  lua_State *request = lua_newthread(state);
  luaL_loadstring(request, "coroutine.yield()");
  lineprof_span span = lineprof_lua_span_begin(request, "request");
  assert_int_equal(lua_resume(request, NULL, 0, &count), LUA_YIELD);
  run(state, "os.execute 'sleep 0.2'");
  assert_int_equal(lua_resume(request, NULL, 0, &count), LUA_OK);
  lineprof_lua_span_finish(state, span);
  lineprof_profile *profile = lineprof_lua_stop(state, NULL);
  assert_int_equal(time_in(profile, "os.execute"), 0);
  assert_true(time_in(profile, "coroutine.yield") > 100 * MS);
  assert_true(only_span(profile)->suspended_ns > 100 * MS);
  lineprof_profile_free(profile);
  lua_close(state);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_EACH_ENGINE(a_frame_has_the_host_and_the_script),
      ON_EACH_ENGINE(a_request_belongs_to_the_thread_that_is_given)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
