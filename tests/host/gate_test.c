/* A host's events wait while the timer thread reports some in its place. */
#include <lineprof/lineprof.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <unistd.h>

#include <cmocka.h>

static lineprof_recorder *recorder;
static atomic_bool has_begun;
static atomic_bool has_ended;

static lineprof_activity interrupt(void *context,
                                   const lineprof_registers *registers) {
  (void)context;
  (void)registers;
  return LINEPROF_ACTIVITY_RUNNING;
}

static void catch_up(void *context) {
  (void)context;
  if (lineprof_on_timer_thread() && !has_begun) {
    lineprof_begin_event(recorder);
    has_begun = true;
    usleep(200000);
    has_ended = true;
    lineprof_end_event(recorder);
  }
}

static void an_event_waits_for_the_timer_threads(void **unused) {
  (void)unused;
  const lineprof_host host = {
      .size = sizeof host, .interrupt = interrupt, .catch_up = catch_up};
  lineprof_options *options = lineprof_options_new(NULL);
  assert_true(lineprof_options_parse(
      options, "quiet,every=0.01,out=gate.lineprof", NULL));
  lineprof_session *session = lineprof_session_start(&host, options, NULL);
  assert_non_null(session);
  recorder = lineprof_session_recorder(session);
  lineprof_session_resume(session);
  while (!has_begun) {
    usleep(1000);
  }
  lineprof_begin_event(recorder);
  bool waited = has_ended;
  lineprof_end_event(recorder);
  lineprof_session_free(session);
  lineprof_options_free(options);
  assert_true(waited);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_event_waits_for_the_timer_threads)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
