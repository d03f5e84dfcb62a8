/* A host reads a recorded state's allocator back, and uses it for more. */
#include "fixture.h"

#include <stdatomic.h>
#include <string.h>

enum { ROUNDS = 300 };

typedef struct allocator {
  lua_Alloc function;
  void *data;
} allocator;

static allocator allocator_of(lua_State *state) {
  allocator found;
  found.function = lua_getallocf(state, &found.data);
  return found;
}

static lua_State *open_first(const char *engine) {
  lua_State *first = prepare(luaL_newstate());
  char options[128];
  snprintf(options, sizeof options,
           "quiet,%s,every=0.01,out=second_state.lineprof",
           memory_option(engine));
  start(first, engine, options);
  return first;
}

static lua_State *open_second(lua_State *first) {
  allocator shared = allocator_of(first);
  return prepare(lua_newstate(shared.function, shared.data));
}

static void *work_and_close(void *state) {
  work(state, 2 * ROUNDS);
  lua_close(state);
  return NULL;
}

static int64_t all_bytes(const lineprof_profile *profile) {
  int64_t bytes = 0;
  for (size_t index = 0; index < profile->function_count; index++) {
    const lp_function *function = &profile->functions[index];
    for (size_t site = 0; site < function->site_count; site++) {
      bytes += function->sites[site].bytes;
    }
  }
  return bytes;
}

static void on_a_thread_of_its_own(void **engine) {
  lua_State *first = open_first(*engine);
  pthread_t thread = start_thread(work_and_close, open_second(first));
  work(first, ROUNDS);
  join_thread(thread);
  stop_after(first, ROUNDS);
  lua_close(first);
}

static int run_second(lua_State *first) {
  lua_State *second = open_second(first);
  run(second, "work(100) local _ = ('x'):rep(1 << 10):rep(1 << 11)");
  lua_close(second);
  return 0;
}

static void inside_a_call_of_the_first(void **engine) {
  lua_State *first = open_first(*engine);
  lua_register(first, "run_second", run_second);
  run(first, "work(1) run_second() work(1)");
  lineprof_profile *profile = lineprof_lua_snapshot(first, NULL);
  assert_in_range(all_bytes(profile), 0, 1 << 20);
  lineprof_profile_free(profile);
  stop_after(first, 2);
  lua_close(first);
}

static void outliving_the_first(void **engine) {
  lua_State *first = open_first(*engine);
  lua_State *second = open_second(first);
  work(second, ROUNDS);
  lua_close(first);

  /* This one takes over what the first has left. */
  lua_State *third = open_first(*engine);
  start(second, *engine, "quiet,memory");
  work(third, ROUNDS);
  work(second, 1);
  stop_after(third, ROUNDS);
  lua_close(third);
  stop_after(second, 1);
  work_and_close(second);
}

static void *pass_on(void *data, void *block, size_t old_size, size_t size) {
  const allocator *next = data;
  return next->function(next->data, block, old_size, size);
}

/* Its coroutines are made on the first one's thread, and run on another. */
static lua_State *open_chained_second(lua_State *first, allocator *next) {
  *next = allocator_of(first);
  lua_setallocf(first, pass_on, next);
  lua_State *second = open_second(first);
  run(second, "waiting = {}\n"
              "for index = 1, 200 do\n"
              "  waiting[index] = coroutine.wrap(work)\n"
              "end");
  return second;
}

static void *finish_coroutines(void *state) {
  run(state, "for index, resume in ipairs(waiting) do\n"
             "  resume(5) waiting[index] = nil collectgarbage()\n"
             "end");
  return work_and_close(state);
}

static void under_an_allocator_of_the_hosts(void **engine) {
  allocator next;
  lua_State *first = open_first(*engine);
  pthread_t thread =
      start_thread(finish_coroutines, open_chained_second(first, &next));
  work(first, ROUNDS);
  lineprof_profile *profile = lineprof_lua_stop(first, NULL);
  assert_true(has_rounds(profile, ROUNDS));
  assert_true(has_note(profile, "shares this one's allocator"));
  lineprof_profile_free(profile);
  lua_close(first);
  join_thread(thread);
}

static atomic_bool calls_are_over;

/* Each size comes with each first bytes, so some blocks look like Lua's own. */
static void *call_directly(void *argument) {
  const allocator *shared = argument;
  for (unsigned turn = 0; !calls_are_over; turn++) {
    size_t size = 8 + turn % 61 * 8;
    void *block = shared->function(shared->data, NULL, 0, size);
    REQUIRE(block != NULL);
    memset(block, (int)(turn % 16), size);
    shared->function(shared->data, block, size, 0);
  }
  return NULL;
}

static void for_direct_calls_from_another_thread(void **engine) {
  lua_State *first = open_first(*engine);
  allocator shared = allocator_of(first);
  calls_are_over = false;
  pthread_t thread = start_thread(call_directly, &shared);
  work(first, ROUNDS);
  stop_after(first, ROUNDS);

  /* Recording then comes due while nothing runs, and the state is closed. */
  start(first, *engine, "quiet,delay=0.01");
  nap(120);
  work(first, ROUNDS);
  lua_close(first);
  calls_are_over = true;
  join_thread(thread);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_EACH_ENGINE(on_a_thread_of_its_own),
      ON_EACH_ENGINE(inside_a_call_of_the_first),
      ON_EACH_ENGINE(outliving_the_first),
      ON_EACH_ENGINE(under_an_allocator_of_the_hosts),
      ON_EACH_ENGINE(for_direct_calls_from_another_thread)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
