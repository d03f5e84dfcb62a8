/* Lua states in several OS threads. CI runs this under ThreadSanitizer too. */
#include "fixture.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 6, STATES_EACH = 6, ROUNDS = 100, PATH_SIZE = 64 };

static const char *const engines[] = {"dispatch", "hook", "sample"};

/* Returns a state that saves snapshots in `path`, which must be new. */
static lua_State *open_saving(const char *engine, const char *path,
                              bool memory) {
  char options[2 * PATH_SIZE];
  snprintf(options, sizeof options, "quiet,every=0.01,%s=%d,out=%s",
           memory_option(engine), memory, path);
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

static int block_in_c(lua_State *state) {
  await_snapshot(lua_tostring(state, 1));
  return 0;
}

static void a_blocked_state_is_saved_and_goes_on(void **engine) {
  static const char path[] = "blocked.lineprof";
  lua_State *state = open_saving(*engine, path, true);
  work(state, ROUNDS);
  await_snapshot(path);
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
  join_thread(start_thread(task, state));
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

static pthread_t start_on_stack(int index, void *(*task)(void *),
                                void *argument) {
  pthread_t thread;
  pthread_attr_t own;
  REQUIRE(pthread_attr_init(&own) == 0);
  REQUIRE(pthread_attr_setstack(&own, stacks[index], STACK_SIZE) == 0);
  REQUIRE(pthread_create(&thread, &own, task, argument) == 0);
  pthread_attr_destroy(&own);
  return thread;
}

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
  pthread_t first = start_on_stack(0, take_turns, &game);
  join_thread(start_on_stack(1, take_turns, &game));
  join_thread(first);
  stop_after(game.state, (int64_t)TURNS * ROUNDS);
  lua_close(game.state);
}

static atomic_bool neighbour_waits;
static atomic_bool ticks_are_over;

/* Neither allocates nor returns meanwhile, so only a tick could set the hook.
 */
static int await_ticks(lua_State *state) {
  lua_sethook(state, NULL, 0, 0);
  neighbour_waits = true;
  while (!ticks_are_over) {
    nap(1);
  }
  REQUIRE(lua_gethook(state) == NULL);
  return 0;
}

static void *wait_in_lua(void *state) {
  REQUIRE(lua_pcall(state, 0, 0, 0) == LUA_OK);
  return NULL;
}

/* The ticks stay with this thread, whose stack is just under the other's. */
static void *tick_beside_the_state(void *state) {
  start(state, "sample", "quiet");
  lua_pushcfunction(state, await_ticks);
  pthread_t neighbour = start_on_stack(1, wait_in_lua, state);
  while (!neighbour_waits) {
    nap(1);
  }
  burn(100000);
  ticks_are_over = true;
  join_thread(neighbour);
  return close_here(state);
}

static void a_tick_leaves_the_neighbouring_thread_alone(void **unused) {
  (void)unused;
  join_thread(start_on_stack(0, tick_beside_the_state, luaL_newstate()));
}

static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;

static int work_unlocked(lua_State *state) {
  (void)state;
  pthread_mutex_unlock(&state_lock);
  burn(300);
  sched_yield();
  pthread_mutex_lock(&state_lock);
  return 0;
}

static void *compete_for_the_state(void *thread) {
  pthread_mutex_lock(&state_lock);
  run(thread, "for _ = 1, 50 do\n"
              "  unlocked() work(1)\n"
              "  pcall(function() unlocked() work(1) error() end)\n"
              "  coroutine.wrap(function() unlocked() work(1) end)()\n"
              "end");
  pthread_mutex_unlock(&state_lock);
  return NULL;
}

static void threads_compete_for_a_state(void **engine) {
  lua_State *state = open_saving(*engine, "shared.lineprof", true);
  pthread_t threads[THREADS];
  lua_register(state, "unlocked", work_unlocked);
  pthread_mutex_lock(&state_lock);
  for (int index = 0; index < THREADS; index++) {
    threads[index] = start_thread(compete_for_the_state, lua_newthread(state));
  }
  pthread_mutex_unlock(&state_lock);
  for (int index = 0; index < THREADS; index++) {
    join_thread(threads[index]);
  }
  stop_after(state, (int64_t)THREADS * 50 * 3);
  lua_close(state);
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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(states_come_and_go_in_several_threads),
      ON_EACH_ENGINE(a_blocked_state_is_saved_and_goes_on),
      ON_EACH_ENGINE(a_state_moves_between_threads),
      ON_EACH_ENGINE(a_state_moves_between_busy_threads),
      ON_EACH_ENGINE(the_cpu_clock_follows_a_state),
      ON_EACH_ENGINE(threads_compete_for_a_state),
      cmocka_unit_test(a_tick_leaves_the_neighbouring_thread_alone)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
