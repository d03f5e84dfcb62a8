/* What the tests of a program that embeds Lua share. */
#ifndef LINEPROF_TESTS_HOST_FIXTURE_H
#define LINEPROF_TESTS_HOST_FIXTURE_H

#include "profile/profile.h"

#include <lauxlib.h>
#include <lineprof/lua.h>
#include <lualib.h>

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

/* Lists a test once for each engine, whose name is the test's state. */
#define ON_ENGINE(test, engine)                                                \
  { #test " on " engine, test, NULL, NULL, engine }
#define ON_EACH_ENGINE(test)                                                   \
  ON_ENGINE(test, "dispatch"), ON_ENGINE(test, "hook"),                        \
      ON_ENGINE(test, "sample")

/* An assertion for other threads and processes, where cmocka's cannot jump. */
#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)
static inline void require(bool condition, const char *text, const char *file,
                           int line) {
  if (!condition) {
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, text);
    abort();
  }
}

/* Opens the libraries in a new state, and loads the workload. */
lua_State *prepare(lua_State *state);

/* Starts recording, with more options as lineprof_options_parse reads them. */
void start(lua_State *state, const char *engine, const char *more);

/* The option that measures as much of memory as the engine can. */
const char *memory_option(const char *engine);

/*
 * Runs the workload, which has coroutines, errors, load and calls to C, and
 * checks its result.
 */
void work(lua_State *state, int rounds);

/* Whether the workload's loop has these hits, or else the engine counts none.
 */
bool has_rounds(const lineprof_profile *profile, int64_t rounds);

/* Checks that nothing was lost, and else prints what. */
void require_whole(const lineprof_profile *profile);

/* Stops recording, and checks that the profile is whole and has these rounds.
 */
void stop_after(lua_State *state, int64_t rounds);

/* Whether the reader accepts what the writer makes of a profile. */
bool reads_back(const lineprof_profile *profile);

/* Runs a chunk that is named "script", and must succeed. */
void run(lua_State *state, const char *script);

/* The hits, the live bytes and the share of all time of the script's lines that
 * hold `words`.
 */
int64_t hits_of(const lineprof_profile *profile, const char *script,
                const char *words);
int64_t live_bytes_of(const lineprof_profile *profile, const char *script,
                      const char *words);
double share_of(const lineprof_profile *profile, const char *script,
                const char *words);

/* The share of all time that a row such as "(outside scripts)" has. */
double row_share(const lineprof_profile *profile, const char *name);

bool has_note(const lineprof_profile *profile, const char *words);
bool counts_hits(const lineprof_profile *profile);

/* These wait, and compute, for at least that long. */
void nap(long milliseconds);
void burn(int64_t microseconds);

/* Waits, without entering Lua, until `path` has been written once more. */
void await_snapshot(const char *path);

pthread_t start_thread(void *(*task)(void *), void *argument);
void join_thread(pthread_t thread);

#endif
