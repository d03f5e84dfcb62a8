/*
 * A host closes the module while its handlers for exit, fork and signals are
 * installed. This program links the system's Lua, and none of the profiler.
 */
#include <lauxlib.h>
#include <lualib.h>

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <setjmp.h>

#include <cmocka.h>

enum { FINE = 42, BROKEN = 43 };

static const char path[] = "unloaded.lineprof";
static const char program[] =
    "local opener = assert(package.loadlib(module, 'luaopen_lineprof'))\n"
    "opener().start { engine = engine, out = path, quiet = true }\n"
    "for _ = 1, 100000 do local _ = {} end\n";

/* Kept where a leak checker finds it, when it is never closed. */
static lua_State *state;

static void set_string(const char *name, const char *value) {
  lua_pushstring(state, value);
  lua_setglobal(state, name);
}

static void record(const char *engine) {
  state = luaL_newstate();
  luaL_openlibs(state);
  set_string("module", MODULE);
  set_string("engine", engine);
  set_string("path", path);
  if (luaL_dostring(state, program)) {
    fprintf(stderr, "%s\n", lua_tostring(state, -1));
    _exit(BROKEN);
  }
}

/* Closing a state calls dlclose on each library that it loaded. */
static void record_and_unload(const char *engine) {
  for (int turn = 0; turn < 2; turn++) {
    record(engine);
    lua_close(state);
  }
}

static int status_of(void (*ending)(void), const char *engine) {
  int status = 0;
  fflush(NULL);
  pid_t child = fork();
  if (child == 0) {
    if (engine != NULL) {
      record_and_unload(engine);
    }
    ending();
    _exit(BROKEN);
  }
  return waitpid(child, &status, 0) == child ? status : -1;
}

static void end_by_exit(void) { exit(FINE); }

static void end_after_fork(void) {
  int status = status_of(end_by_exit, NULL);
  exit(WIFEXITED(status) ? WEXITSTATUS(status) : BROKEN);
}

/* A late tick of the sampler is ignored, as it is by default. */
static void end_by_signal(void) {
  raise(SIGURG);
  raise(SIGTERM);
  sleep(30);
}

/* A status has an exit code in its second byte, or a signal in its first. */
static void assert_ends(void (*ending)(void), int expected) {
  static const char *const engines[] = {"hook", "sample"};
  for (size_t index = 0; index < 2; index++) {
    unlink(path);
    assert_int_equal(status_of(ending, engines[index]), expected);
    assert_int_equal(access(path, R_OK), 0);
  }
}

static void exit_follows_unloading(void **unused) {
  (void)unused;
  assert_ends(end_by_exit, FINE << 8);
}

static void fork_follows_unloading(void **unused) {
  (void)unused;
  assert_ends(end_after_fork, FINE << 8);
}

static void a_signal_follows_unloading(void **unused) {
  (void)unused;
  assert_ends(end_by_signal, SIGTERM);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(exit_follows_unloading),
      cmocka_unit_test(fork_follows_unloading),
      cmocka_unit_test(a_signal_follows_unloading)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
