#include "turns.h"

enum { TASKS = 4, ROUNDS = 40, STEPS_IN_A_ROUND = 6 };

/* A step is a run of any line that counts one. */
static const char step[] = "steps = steps + 1";
static const char script[] = "steps = 0\n"
                             "local function fail()\n"
                             "  park()\n"
                             "  steps = steps + 1\n"
                             "  error('failed')\n"
                             "end\n"
                             "local function produce()\n"
                             "  park()\n"
                             "  steps = steps + 1\n"
                             "  coroutine.yield()\n"
                             "end\n"
                             "function serve(rounds)\n"
                             "  for _ = 1, rounds do\n"
                             "    park()\n"
                             "    steps = steps + 1\n"
                             "    assert(not pcall(fail))\n"
                             "    steps = steps + 1\n"
                             "    coroutine.wrap(produce)()\n"
                             "    steps = steps + 1\n"
                             "    string.gsub('a', '.', park)\n"
                             "    steps = steps + 1\n"
                             "    for _ = 1, 2e3 do end\n"
                             "  end\n"
                             "end\n";

typedef struct scheduler {
  lua_State *state;
  task *tasks[TASKS];
  int count;
  uint64_t random;
} scheduler;

static int park(lua_State *thread) {
  (void)thread;
  task_park();
  return 0;
}

static void serve(lua_State *thread) {
  lua_getglobal(thread, "serve");
  lua_pushinteger(thread, ROUNDS);
  REQUIRE(lua_pcall(thread, 1, 0, 0) == LUA_OK);
}

static scheduler open_scheduler(void) {
  scheduler self = {.state = prepare(luaL_newstate()), .random = 1};
  lua_register(self.state, "park", park);
  run(self.state, script);
  for (; self.count < TASKS; self.count++) {
    self.tasks[self.count] = task_new(serve, lua_newthread(self.state));
  }
  return self;
}

static int choose(scheduler *self, int count) {
  self->random = self->random * UINT64_C(6364136223846793005) + 1;
  return (int)(self->random >> 40) % count;
}

static int64_t steps_so_far(lua_State *state) {
  lua_getglobal(state, "steps");
  int64_t steps = lua_tointeger(state, -1);
  lua_pop(state, 1);
  return steps;
}

/* Returns how many steps the tasks took. */
static int64_t give_turns(scheduler *self, int turns) {
  int64_t before = steps_so_far(self->state);
  for (; turns > 0 && self->count > 0; turns--) {
    task **chosen = &self->tasks[choose(self, self->count)];
    if (!task_take_turn(*chosen)) {
      task_free(*chosen);
      *chosen = self->tasks[--self->count];
    }
  }
  return steps_so_far(self->state) - before;
}

static void stop_after_steps(lua_State *state, int64_t steps) {
  lineprof_profile *profile = lineprof_lua_stop(state, NULL);
  REQUIRE(profile != NULL && reads_back(profile));
  require_whole(profile);
  assert_int_equal(hits_of(profile, script, step),
                   counts_hits(profile) ? steps : 0);
  lineprof_profile_free(profile);
}

static void close_scheduler(scheduler *self) {
  assert_int_equal(steps_so_far(self->state),
                   TASKS * ROUNDS * STEPS_IN_A_ROUND);
  work(self->state, ROUNDS);
  lua_close(self->state);
}

static void tasks_run_with_no_recording(void **unused) {
  (void)unused;
  scheduler self = open_scheduler();
  give_turns(&self, INT_MAX);
  close_scheduler(&self);
}

static void every_step_is_counted(void **engine) {
  scheduler self = open_scheduler();
  char options[128];
  snprintf(options, sizeof options, "quiet,%s,every=0.01,out=/dev/null",
           memory_option(*engine));
  start(self.state, *engine, options);
  stop_after_steps(self.state, give_turns(&self, INT_MAX));
  close_scheduler(&self);
}

static void recording_is_switched_while_tasks_are_parked(void **engine) {
  enum { MOST_TURNS = 9 };
  scheduler self = open_scheduler();
  while (self.count > 0) {
    give_turns(&self, choose(&self, MOST_TURNS));
    start(self.state, *engine, "quiet");
    int64_t steps = give_turns(&self, choose(&self, MOST_TURNS));
    lineprof_lua_pause(self.state);
    give_turns(&self, choose(&self, MOST_TURNS));
    lineprof_lua_resume(self.state);
    steps += give_turns(&self, choose(&self, MOST_TURNS));
    stop_after_steps(self.state, steps);
  }
  close_scheduler(&self);
}

int run_tests_of_turns(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(tasks_run_with_no_recording),
      ON_EACH_ENGINE(every_step_is_counted),
      ON_EACH_ENGINE(recording_is_switched_while_tasks_are_parked)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
