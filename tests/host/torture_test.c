/*
 * Runs torture.lua with snapshots every 10 ms and a storm of signals, and
 * checks its sum against a run with no recording, and its hits against its own
 * counts.
 *
 * usage: host_torture_test [SECONDS FIRST-SEED]
 */
#include "fixture.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define OUT "torture.lineprof"

static const char *const counted[] = {"act",   "dive",   "compute",
                                      "close", "resume", "finalizer"};
enum { COUNTED = sizeof counted / sizeof *counted };

static char script[16 << 10];

static struct {
  const char *engine; /* NULL with no recording */
  bool toggles; /* a signal switches recording, so hits are only bounded */
  bool is_child;
} trial;

#ifdef __SANITIZE_THREAD__
/* A forked child starts a timer thread of its own. */
__attribute__((visibility("default"))) const char *__tsan_default_options(void);
const char *__tsan_default_options(void) { return "die_after_fork=0"; }

/* gcc 12's runtime can leave every signal blocked when two come at once. */
static void mend_signal_mask(void) {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, NULL);
}
#else
static void mend_signal_mask(void) {}
#endif

/* ---- Checking hits ----------------------------------------------------- */

static void push_counts(lua_State *state) {
  lua_rawgetp(state, LUA_REGISTRYINDEX, counted);
}

static void zero_counts(lua_State *state) {
  push_counts(state);
  for (size_t index = 0; index < COUNTED; index++) {
    lua_pushinteger(state, 0);
    lua_setfield(state, -2, counted[index]);
  }
  lua_pop(state, 1);
}

static void check_line(const lineprof_profile *profile, const char *name,
                       int64_t runs) {
  char words[32];
  snprintf(words, sizeof words, "ran.%s = ", name);
  int64_t hits = hits_of(profile, script, words);
  bool is_hidden =
      strcmp(name, "finalizer") == 0 && strcmp(trial.engine, "hook") == 0;
  if (trial.toggles || is_hidden ? hits > runs : hits != runs) {
    fprintf(stderr, "%s ran %lld times, and has %lld hits\n", name,
            (long long)runs, (long long)hits);
    abort();
  }
}

static void stop_and_check(lua_State *state) {
  lua_gc(state, LUA_GCSTOP);
  lineprof_profile *profile = lineprof_lua_stop(state, NULL);
  REQUIRE(profile != NULL && reads_back(profile));
  push_counts(state);
  for (size_t index = 0; counts_hits(profile) && index < COUNTED; index++) {
    lua_getfield(state, -1, counted[index]);
    check_line(profile, counted[index], lua_tointeger(state, -1));
    lua_pop(state, 1);
  }
  if (counts_hits(profile)) {
    require_whole(profile);
  }
  lineprof_profile_free(profile);
}

/* ---- What the script asks of its host ---------------------------------- */

static int send_signal(lua_State *state) {
  const int numbers[] = {SIGALRM, SIGURG, trial.toggles ? SIGUSR1 : SIGALRM};
  mend_signal_mask();
  raise(numbers[lua_tointeger(state, 1) - 1]);
  return 0;
}

static int sleep_seconds(lua_State *state) {
  nap((long)(lua_tonumber(state, 1) * 1000));
  return 0;
}

/*
 * A new thread would get the stack of the parent's timer thread, and with it an
 * id that ThreadSanitizer takes to be still in use.
 */
static void give_threads_new_stacks(void) {
  pthread_attr_t larger;
  size_t size = 0;
  REQUIRE(pthread_getattr_default_np(&larger) == 0);
  pthread_attr_getstacksize(&larger, &size);
  pthread_attr_setstacksize(&larger, 2 * size);
  REQUIRE(pthread_setattr_default_np(&larger) == 0);
  pthread_attr_destroy(&larger);
}

/* Returns true in the child. The parent waits, and checks how that ended. */
static int fork_child(lua_State *state) {
  int status = 0;
  if (trial.engine == NULL || trial.is_child) {
    return 0;
  }
  pid_t child = fork();
  if (child == 0) {
    trial.is_child = true;
    give_threads_new_stacks();
    setrlimit(RLIMIT_CPU, &(struct rlimit){60, 60});
    zero_counts(state);
    lua_pushboolean(state, true);
    return 1;
  }
  REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
  REQUIRE(lua_toboolean(state, 1)
              ? WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM
              : status == 0);
  return 0;
}

static int end_child(lua_State *state) {
  if (lua_toboolean(state, 1)) {
    mend_signal_mask();
    raise(SIGTERM);
    return 0;
  }
  stop_and_check(state);
  _exit(0);
}

/* ---- Trials ------------------------------------------------------------ */

static void push_host(lua_State *state) {
  static const luaL_Reg functions[] = {{"signal", send_signal},
                                       {"sleep", sleep_seconds},
                                       {"fork", fork_child},
                                       {"end_child", end_child},
                                       {NULL, NULL}};
  luaL_newlib(state, functions);
  lua_pushnumber(state, trial.engine != NULL ? 0.3 : 0);
  lua_setfield(state, -2, "silence");
}

static lua_Integer run_script(lua_State *state, long seed) {
  lua_newtable(state);
  lua_rawsetp(state, LUA_REGISTRYINDEX, counted);
  zero_counts(state);
  REQUIRE(luaL_loadbuffer(state, script, strlen(script), "=script") == LUA_OK);
  push_host(state);
  push_counts(state);
  lua_pushinteger(state, seed);
  int status = lua_pcall(state, 3, 1, 0);
  require(status == LUA_OK, status ? lua_tostring(state, -1) : "", SCRIPT, 0);
  return lua_tointeger(state, -1);
}

/* The children's too, which must all be readable. */
static void check_and_remove_profiles(void) {
  glob_t found = {0};
  REQUIRE(glob(OUT "*", 0, NULL, &found) == 0);
  for (size_t index = 0; index < found.gl_pathc; index++) {
    lineprof_error error = {0};
    lineprof_profile *profile =
        lineprof_profile_load(found.gl_pathv[index], &error);
    unlink(found.gl_pathv[index]);
    require(profile != NULL, error.message, __FILE__, __LINE__);
    lineprof_profile_free(profile);
  }
  globfree(&found);
}

static lua_Integer run_trial(const char *engine, long seed) {
  static const char *const variants[] = {"", ",memory,rate=5000", ",clock=cpu",
                                         ",memory", ",signal=USR1"};
  const char *variant = variants[seed % 5];
  lua_State *state = prepare(luaL_newstate());
  trial.engine = engine;
  trial.toggles = engine != NULL && strstr(variant, "signal") != NULL;
  if (engine != NULL) {
    char options[200];
    snprintf(options, sizeof options, "quiet,every=0.01,out=" OUT "%s,%s=%d%s",
             variant, memory_option(engine), strstr(variant, "memory") != NULL,
             strcmp(engine, "sample") != 0
                 ? ",span=produce,span=fail,span=climb"
                 : "");
    start(state, engine, options);
  }
  lua_Integer sum = run_script(state, seed);
  if (engine != NULL) {
    stop_and_check(state);
    check_and_remove_profiles();
  }
  lua_close(state);
  return sum;
}

static void try_seed(long seed) {
  static const char *const engines[] = {"dispatch", "hook", "sample"};
  lua_Integer sum = run_trial(NULL, seed);
  for (size_t index = 0; index < 3; index++) {
    fprintf(stderr, "seed %ld on %s\n", seed, engines[index]);
    REQUIRE(run_trial(engines[index], seed) == sum);
  }
}

static void ignore_signal(int number) { (void)number; }

static void start_storm(void) {
  struct sigaction action = {.sa_handler = ignore_signal,
                             .sa_flags = SA_RESTART};
  struct itimerval often = {{0, 1700}, {0, 1700}};
  REQUIRE(sigaction(SIGALRM, &action, NULL) == 0);
  REQUIRE(setitimer(ITIMER_REAL, &often, NULL) == 0);
}

int main(int count, char **arguments) {
  FILE *file = fopen(SCRIPT, "r");
  REQUIRE(file != NULL && fread(script, 1, sizeof script - 1, file) > 0);
  REQUIRE(feof(file) && fclose(file) == 0);
  start_storm();
  time_t end = time(NULL) + (count > 2 ? strtol(arguments[1], NULL, 10) : 0);
  long seed = count > 2 ? labs(strtol(arguments[2], NULL, 10)) : 1;
  do {
    try_seed(seed++);
  } while (count > 2 ? time(NULL) < end : seed <= QUICK_SEEDS);
  return 0;
}
