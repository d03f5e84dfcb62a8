/* Fails each of the profiler's allocations in turn, under a Lua program. */
#include "fixture.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The timer thread allocates too. */
typedef struct fault {
  long position;
  bool lasting;
  atomic_long requests;
  atomic_long blocks;
} fault;

static bool has_struck(const fault *plan) {
  return plan->requests > plan->position;
}

static void *resize(void *context, void *block, size_t size) {
  fault *plan = context;
  if (size == 0) {
    plan->blocks -= block != NULL;
    free(block);
    return NULL;
  }
  long request = plan->requests++;
  if (plan->lasting ? request >= plan->position : request == plan->position) {
    return NULL;
  }
  plan->blocks += block == NULL;
  return realloc(block, size);
}

enum { ROUNDS = 3 };

static void assert_out_of_memory(const fault *plan,
                                 const lineprof_error *error) {
  assert_true(has_struck(plan));
  assert_int_equal(error->status, LINEPROF_ERROR_MEMORY);
  assert_non_null(strstr(error->message, "memory"));
}

static bool start_with(lua_State *state, fault *plan, const char *text) {
  lineprof_error error = {0};
  lineprof_options *options =
      lineprof_options_new(&(lineprof_allocator){resize, plan});
  if (options == NULL) {
    return false;
  }
  bool started = lineprof_options_parse(options, text, &error) &&
                 lineprof_lua_start(state, options, &error);
  lineprof_options_free(options);
  if (!started) {
    assert_out_of_memory(plan, &error);
  }
  return started;
}

/* Returns whether there was a profile, and it was incomplete. */
static bool stop_with(lua_State *state, const fault *plan) {
  lineprof_error error = {0};
  bool struck_while_recording = has_struck(plan);
  lineprof_profile *profile = lineprof_lua_stop(state, &error);
  if (profile == NULL) {
    assert_true(plan->lasting);
    assert_out_of_memory(plan, &error);
    return false;
  }
  bool incomplete = profile->incomplete;
  if (incomplete) {
    assert_true(has_struck(plan) && profile->note_count > 0);
  } else if (struck_while_recording || !has_rounds(profile, ROUNDS)) {
    fail_msg("allocation %ld failed unreported", plan->position);
  }
  assert_true(reads_back(profile));
  lineprof_profile_free(profile);
  return incomplete;
}

typedef struct outcomes {
  long refused;
  long incomplete;
} outcomes;

static bool run_with(fault *plan, const char *text, outcomes *seen) {
  lua_State *state = prepare(luaL_newstate());
  lua_Alloc allocator = lua_getallocf(state, NULL);
  if (start_with(state, plan, text)) {
    work(state, ROUNDS);
    seen->incomplete += stop_with(state, plan);
  } else {
    seen->refused++;
  }
  assert_false(lineprof_lua_running(state));
  assert_true(lua_getallocf(state, NULL) == allocator);
  assert_true(lua_gethook(state) == NULL);
  assert_int_equal(lua_gettop(state), 0);
  work(state, 1);
  lua_close(state);
  assert_int_equal(plan->blocks, 0);
  return has_struck(plan);
}

/*
 * Sanitizers make a run many times slower, so their builds try only every
 * STRIDE-th allocation, and each sweep starts from another one.
 */
static void sweep(const char *engine, bool memory) {
  char text[64];
  snprintf(text, sizeof text, "engine=%s,%s=%d", engine, memory_option(engine),
           memory);
  outcomes seen = {0};
  for (int lasting = 0; lasting <= 1; lasting++) {
    long position = (2 * memory + lasting) % STRIDE;
    while (run_with(&(fault){.position = position, .lasting = lasting}, text,
                    &seen)) {
      position += STRIDE;
    }
  }
  assert_true(seen.refused > 0 && seen.incomplete > 0);
}

static void any_allocation_can_fail(void **engine) { sweep(*engine, false); }

static void any_allocation_can_fail_with_memory(void **engine) {
  sweep(*engine, true);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_EACH_ENGINE(any_allocation_can_fail),
      ON_EACH_ENGINE(any_allocation_can_fail_with_memory)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
