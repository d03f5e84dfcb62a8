/* Lua states in several OS threads. CI runs this under ThreadSanitizer too. */
#include "fixture.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 6, STATES_EACH = 6, ROUNDS = 100, PATH_SIZE = 64 };

static const char *const engines[] = {"dispatch", "hook", "sample"};

#ifdef __SANITIZE_THREAD__
/*
 * A stock Lua that wakes from a blocked call writes three words before the
 * sample engine's hook can wait for the timer thread. No write changes what
 * that thread takes from its word: rethook adds 0 to a C frame's address,
 * luaD_hook sets a flag beside the ones that are read, and lua_sethook turns
 * the profiler's hook into none, of which neither is another tool's.
 */
__attribute__((visibility("default"))) const char *
__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void) {
  return "race_top:^rethook$\n"
         "race_top:^luaD_hook$\n"
         "race_top:^lua_sethook$\n";
}
#endif

static void nap(long milliseconds) {
  struct timespec rest = {.tv_nsec = milliseconds * 1000000};
  while (nanosleep(&rest, &rest) != 0) {
  }
}

/* Returns a state that saves snapshots in `path`, which must be new. */
static lua_State *open_saving(const char *engine, const char *path,
                              bool memory) {
  char options[2 * PATH_SIZE];
  snprintf(options, sizeof options, "quiet,every=0.01,memory=%d,out=%s", memory,
           path);
  unlink(path);
  lua_State *state = prepare(luaL_newstate());
  start(state, engine, options);
  return state;
}

static bool file_has_rounds(const char *path, int64_t rounds) {
  lineprof_profile *profile = lineprof_profile_load(path, NULL);
  bool found = profile && !profile->incomplete && has_rounds(profile, rounds);
  lineprof_profile_free(profile);
  return found;
}

/* Each state does a different amount, so that mixed-up counts would show. */
static void *open_and_close_states(void *argument) {
  int worker = *(const int *)argument;
  for (int turn = 0; turn < STATES_EACH; turn++) {
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "worker-%d-%d.lineprof", worker, turn);
    int rounds = ROUNDS + worker * STATES_EACH + turn;
    lua_State *state =
        open_saving(engines[(worker + turn) % 3], path, turn & 1);
    work(state, rounds);
    nap(12);
    work(state, rounds);
    lua_close(state);
    REQUIRE(file_has_rounds(path, 2 * (int64_t)rounds));
  }
  return NULL;
}

static void states_come_and_go_in_several_threads(void **unused) {
  (void)unused;
  pthread_t threads[THREADS];
  int workers[THREADS];
  for (int index = 0; index < THREADS; index++) {
    workers[index] = index;
    assert_int_equal(pthread_create(&threads[index], NULL,
                                    open_and_close_states, &workers[index]),
                     0);
  }
  for (int index = 0; index < THREADS; index++) {
    assert_int_equal(pthread_join(threads[index], NULL), 0);
  }
}

/*
 * The timer thread reads a VM that has been silent for 200 ms, and relies on
 * that time for the VM's last writes to be visible. ThreadSanitizer knows only
 * of locks, so it is shown that order by a needless resume, which takes the
 * session's. The VM's waking gets no such help.
 */
static void publish_writes(lua_State *state) {
#ifdef __SANITIZE_THREAD__
  lineprof_lua_resume(state);
#else
  (void)state;
#endif
}

/* Waits without polling, so that only the timer thread can save. */
static void await_snapshot(lua_State *state, const char *path) {
  publish_writes(state);
  unlink(path);
  for (int tries = 0; access(path, F_OK) != 0; tries++) {
    REQUIRE(tries < 3000);
    nap(10);
  }
}

static int block_in_c(lua_State *state) {
  await_snapshot(state, lua_tostring(state, 1));
  return 0;
}

static void a_blocked_state_is_saved_and_goes_on(void **engine) {
  static const char path[] = "blocked.lineprof";
  lua_State *state = open_saving(*engine, path, true);
  work(state, ROUNDS);
  await_snapshot(state, path);
  assert_true(file_has_rounds(path, ROUNDS));

  lua_register(state, "block", block_in_c);
  assert_int_equal(luaL_loadstring(state, "work(1) coroutine.wrap(function(...)"
                                          " block(...) work(1) end)(...)"),
                   LUA_OK);
  lua_pushstring(state, path);
  assert_int_equal(lua_pcall(state, 1, 0, 0), LUA_OK);
  stop_after(state, ROUNDS + 2);
  lua_close(state);
}

static void *work_here(void *state) {
  work(state, ROUNDS);
  nap(12);
  work(state, ROUNDS);
  return NULL;
}

static void *close_here(void *state) {
  lua_close(state);
  return NULL;
}

static void run_in_new_thread(void *(*task)(void *), lua_State *state) {
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, task, state), 0);
  assert_int_equal(pthread_join(thread, NULL), 0);
}

static void a_state_moves_between_threads(void **engine) {
  static const char path[] = "moved.lineprof";
  enum { MOVES = 4 };
  lua_State *state = open_saving(*engine, path, false);
  for (int move = 0; move < MOVES; move++) {
    run_in_new_thread(work_here, state);
    work(state, ROUNDS);
  }
  run_in_new_thread(close_here, state);
  assert_true(file_has_rounds(path, (int64_t)MOVES * 3 * ROUNDS));
}

enum { TURNS = 24, STACK_SIZE = 4 << 20 };

/* Neighbours, so that a tick on one could take the other for its own. */
static _Alignas(4096) char stacks[2][STACK_SIZE];

typedef struct relay {
  lua_State *state;
  atomic_int players;
  atomic_int turn;
} relay;

/* Spins between turns, so that its ticks come while the other has the state. */
static void *take_turns(void *shared) {
  relay *game = shared;
  for (int turn = game->players++; turn < TURNS; turn += 2) {
    while (game->turn != turn) {
    }
    work(game->state, ROUNDS);
    REQUIRE(luaL_dostring(game->state,
                          "local deadline = os.clock() + 0.02 "
                          "repeat pcall(tostring, {}) collectgarbage() "
                          "until os.clock() > deadline") == LUA_OK);
    game->turn++;
  }
  return NULL;
}

static void a_state_moves_between_busy_threads(void **engine) {
  relay game = {.state = prepare(luaL_newstate())};
  start(game.state, *engine, "quiet");
  pthread_t players[2];
  for (int index = 0; index < 2; index++) {
    pthread_attr_t own;
    REQUIRE(pthread_attr_init(&own) == 0);
    REQUIRE(pthread_attr_setstack(&own, stacks[index], STACK_SIZE) == 0);
    REQUIRE(pthread_create(&players[index], &own, take_turns, &game) == 0);
    pthread_attr_destroy(&own);
  }
  for (int index = 0; index < 2; index++) {
    assert_int_equal(pthread_join(players[index], NULL), 0);
  }
  stop_after(game.state, (int64_t)TURNS * ROUNDS);
  lua_close(game.state);
}

/* Uses 0.2 s of CPU time, less the little that the timer thread takes. */
static void *compute_here(void *state) {
  REQUIRE(luaL_dostring(state, "local deadline = os.clock() + 0.2 "
                               "repeat for _ = 1, 1e4 do end "
                               "until os.clock() > deadline") == LUA_OK);
  return NULL;
}

static void the_cpu_clock_follows_a_state(void **engine) {
  lua_State *state = prepare(luaL_newstate());
  start(state, *engine, "quiet,clock=cpu");
  for (int move = 0; move < 2; move++) {
    run_in_new_thread(compute_here, state);
  }
  lineprof_profile *profile = lineprof_lua_stop(state, NULL);
  assert_non_null(profile);
  assert_true(profile->elapsed_ns > 100000000);
  assert_int_equal(profile->incomplete, strcmp(*engine, "hook") != 0);
  lineprof_profile_free(profile);
  lua_close(state);
}

static int64_t cpu_microseconds(void) {
  struct timespec time = {0};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void burn(int64_t microseconds) {
  for (int64_t end = cpu_microseconds() + microseconds;
       cpu_microseconds() < end;) {
  }
}

static int burn_in_script(lua_State *state) {
  (void)state;
  burn(300);
  return 0;
}

static void *compete(void *done) {
  while (!*(atomic_bool *)done) {
  }
  return NULL;
}

static double outside_share(const lineprof_profile *profile) {
  int64_t time_ns = 0;
  for (size_t index = 0; index < profile->function_count; index++) {
    const lp_function *function = &profile->functions[index];
    if (strcmp(function->name, "(outside scripts)") == 0) {
      time_ns = function->sites[0].self_ns;
    }
  }
  return (double)time_ns / (double)profile->elapsed_ns;
}

/* Seven tenths of the time are the host's own. */
static double sample_a_host(void) {
  lua_State *state = prepare(luaL_newstate());
  start(state, "sample", "quiet");
  for (int frame = 0; frame < 500; frame++) {
    burn(700);
    lua_pushcfunction(state, burn_in_script);
    lua_call(state, 0, 0);
  }
  lineprof_profile *profile = lineprof_lua_stop(state, NULL);
  REQUIRE(profile != NULL);
  double share = outside_share(profile);
  lineprof_profile_free(profile);
  lua_close(state);
  return share;
}

/* The threads that this one starts are confined to its processor too. */
static void *sample_beside_a_rival(void *unused) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET((size_t)sched_getcpu(), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  atomic_bool done = false;
  pthread_t rival;
  REQUIRE(pthread_create(&rival, NULL, compete, &done) == 0);
  bool right = false;
  for (int attempt = 0; attempt < 5 && !right; attempt++) {
    right = sample_a_host() > 0.56;
  }
  done = true;
  pthread_join(rival, NULL);
  REQUIRE(right);
  return unused;
}

static void scripts_do_not_pay_for_a_preempted_host(void **unused) {
  (void)unused;
  run_in_new_thread(sample_beside_a_rival, NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(states_come_and_go_in_several_threads),
      ON_EACH_ENGINE(a_blocked_state_is_saved_and_goes_on),
      ON_EACH_ENGINE(a_state_moves_between_threads),
      ON_EACH_ENGINE(a_state_moves_between_busy_threads),
      ON_EACH_ENGINE(the_cpu_clock_follows_a_state),
      cmocka_unit_test(scripts_do_not_pay_for_a_preempted_host)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
