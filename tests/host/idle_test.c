/* A host of another VM says that it is idle, between its calls of a script. */
#include "profile/profile.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static const char instruction;
static const void *_Atomic position = LINEPROF_POSITION_IDLE;
static atomic_int looks;
static lineprof_recorder *recorder;
static lineprof_function *script;

static lineprof_activity interrupt(void *context,
                                   const lineprof_registers *registers) {
  (void)context;
  (void)registers;
  return LINEPROF_ACTIVITY_RUNNING;
}

static const void *read_position(void *context) {
  (void)context;
  const void *seen = position;
  looks++;
  return seen;
}

/* The host polls only inside the script, so every trace shows that. */
static lineprof_tracing trace(void *context) {
  (void)context;
  lineprof_add_frame(recorder, (lineprof_frame){.function = script});
  return LINEPROF_TRACED;
}

static void stay_at(const void *place) {
  position = place;
  usleep(50000);
  for (int last = looks + 2; looks < last;) {
    usleep(1000);
  }
}

static int64_t time_of(const lineprof_profile *profile, const char *name) {
  for (size_t index = 0; index < profile->function_count; index++) {
    if (strcmp(profile->functions[index].name, name) == 0) {
      return profile->functions[index].sites[0].self_ns;
    }
  }
  return 0;
}

static void idle_time_is_outside_scripts(void **unused) {
  (void)unused;
  const lineprof_host host = {.size = sizeof host,
                              .timing = LINEPROF_TIMING_THREAD,
                              .interrupt = interrupt,
                              .position = read_position,
                              .trace = trace};
  lineprof_options *options = lineprof_options_new(NULL);
  lineprof_session *session = lineprof_session_start(&host, options, NULL);
  assert_non_null(session);
  recorder = lineprof_session_recorder(session);
  script = lineprof_add_native(recorder, 1, "script");
  lineprof_session_resume(session);
  for (int call = 0; call < 4; call++) {
    stay_at(LINEPROF_POSITION_IDLE);
    stay_at(&instruction);
    lineprof_session_poll(session);
  }
  lineprof_profile *profile = lineprof_session_stop(session, NULL);
  assert_true(time_of(profile, "(outside scripts)") > 100000000);
  assert_true(time_of(profile, "script") > 100000000);
  lineprof_profile_free(profile);
  lineprof_session_free(session);
  lineprof_options_free(options);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(idle_time_is_outside_scripts)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
