/*
 * A host drops a recorded state's memory whole, with no lua_close. Each test
 * runs in a process of its own, whose ending is part of it.
 */
#include "fixture.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ARENA_SIZE = 64 << 20, ROUNDS = 100 };

#define OUT "arena.lineprof"

static char *arena;
static size_t used;

static void *allocate(void *data, void *block, size_t old_size, size_t size) {
  (void)data;
  if (size == 0 || (block != NULL && size <= old_size)) {
    return size > 0 ? block : NULL;
  }
  char *fresh = arena + used;
  used += (size + 15) / 16 * 16;
  REQUIRE(used <= ARENA_SIZE);
  return block != NULL ? memcpy(fresh, block, old_size) : fresh;
}

static lua_State *open_state(void) {
  used = 0;
  return prepare(lua_newstate(allocate, NULL));
}

static lua_State *record_in_arena(const char *engine, const char *options) {
  arena = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(arena != MAP_FAILED);
  lua_State *state = open_state();
  start(state, engine, options);
  work(state, ROUNDS);
  return state;
}

static void drop_arena(void) { REQUIRE(munmap(arena, ARENA_SIZE) == 0); }

static void exit_at_once(const char *engine) {
  record_in_arena(engine, "quiet,memory,out=" OUT);
  drop_arena();
}

static void run_on(const char *engine) {
  record_in_arena(engine, "quiet,memory,every=0.01,out=" OUT);
  drop_arena();
  burn(50000);
  await_snapshot(OUT);
}

static void be_terminated(const char *engine) {
  run_on(engine);
  unlink(OUT);
  raise(SIGTERM);
  nap(30000);
}

static jmp_buf way_out;

static int leave(lua_State *state) {
  (void)state;
  longjmp(way_out, 1);
}

/* As a sandbox does when a script is over its limit. */
static void leave_in_mid_call(const char *engine) {
  lua_State *state = record_in_arena(engine, "quiet,every=0.01,out=" OUT);
  lua_register(state, "leave", leave);
  if (setjmp(way_out) == 0) {
    run(state, "coroutine.wrap(function() pcall(leave) end)()");
  }
  drop_arena();
  burn(50000);
  await_snapshot(OUT);
}

static int refuse_a_hook(lua_State *state) {
  for (int turn = 0; turn < 100; turn++) {
    burn(1000);
    REQUIRE(lua_gethook(state) == NULL);
  }
  return 0;
}

/* The new state has the old one's addresses, and is not being recorded. */
static void use_the_arena_again(const char *engine) {
  record_in_arena(engine, "quiet,every=0.01,out=" OUT);
  lua_State *state = open_state();
  lua_register(state, "refuse_a_hook", refuse_a_hook);
  run(state, "work(100) refuse_a_hook()");
  await_snapshot(OUT);
}

/* Returns its status, once it has saved everything that the state ran. */
static int run_host(void (*host)(const char *), const char *engine) {
  int status = 0;
  unlink(OUT);
  fflush(NULL);
  pid_t child = fork();
  if (child == 0) {
    signal(SIGSEGV, SIG_DFL);
    alarm(60);
    host(engine);
    exit(0);
  }
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_false(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
  lineprof_profile *profile = lineprof_profile_load(OUT, NULL);
  assert_non_null(profile);
  assert_true(has_rounds(profile, ROUNDS));
  lineprof_profile_free(profile);
  return status;
}

static void the_host_exits(void **engine) {
  assert_int_equal(run_host(exit_at_once, *engine), 0);
}

static void the_host_runs_on_through_snapshots(void **engine) {
  assert_int_equal(run_host(run_on, *engine), 0);
}

static void the_host_is_terminated(void **engine) {
  int status = run_host(be_terminated, *engine);
  assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}

static void the_state_was_in_a_call(void **engine) {
  assert_int_equal(run_host(leave_in_mid_call, *engine), 0);
}

static void another_state_takes_its_place(void **engine) {
  assert_int_equal(run_host(use_the_arena_again, *engine), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_EACH_ENGINE(the_host_exits),
      ON_EACH_ENGINE(the_host_runs_on_through_snapshots),
      ON_EACH_ENGINE(the_host_is_terminated),
      ON_EACH_ENGINE(the_state_was_in_a_call),
      ON_EACH_ENGINE(another_state_takes_its_place)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
