/* A host written against release 1.0. It writes host.lineprof, and JSON. */
#include <lineprof/lineprof.h>

#include <stdlib.h>
#include <string.h>

/* What a program that was compiled against 1.0 has built in. */
_Static_assert(sizeof(lineprof_error) == 1024, "layout");
_Static_assert(offsetof(lineprof_error, message) == 4, "layout");
_Static_assert(LINEPROF_ERROR_FORMAT == 4 && LINEPROF_ROW_OVERFLOW == 3 &&
                   LINEPROF_MEASURES_HEAP == 64 &&
                   LINEPROF_PROBE_NATIVE_CALLS == 4 &&
                   LINEPROF_FIGURE_GROWTH_BYTES == 2 &&
                   LINEPROF_TIMING_SIGNAL == 2 && LINEPROF_ACTIVITY_HIDDEN == 2,
               "values");
#ifdef __LP64__
_Static_assert(sizeof(lineprof_engine) == 24 && sizeof(lineprof_frame) == 16 &&
                   sizeof(lineprof_function_info) == 48 &&
                   sizeof(lineprof_instruction) == 24 &&
                   sizeof(lineprof_sample) == 24 &&
                   sizeof(lineprof_option_info) == 40 &&
                   offsetof(lineprof_host, catch_up) == 104,
               "layout");
#endif

static lineprof_error error;
static int64_t now;

static void check(bool succeeded) {
  if (!succeeded) {
    fprintf(stderr, "failed: %s\n", error.message);
    exit(1);
  }
}

static int64_t read_clock(void *context) { return *(const int64_t *)context; }

/* Line 1 takes 10 ns, and then calls a native function that takes 200. */
static void run(lineprof_recorder *recorder) {
  static const char text[] = "wait()\nskipped()\n";
  static const int lines[] = {1, 2};
  lineprof_function_info info = {
      .source =
          lineprof_add_source(recorder, "demo", false, text, strlen(text)),
      .name = "main",
      .lines = lines,
      .line_count = 2};
  lineprof_call(recorder, lineprof_add_function(recorder, &info));
  for (int round = 0; round < 3; round++) {
    lineprof_line(recorder, 1);
    now += 10;
    lineprof_call(recorder, lineprof_add_native(recorder, 1, "wait"));
    now += 200;
    lineprof_return(recorder);
  }
  lineprof_return(recorder);
}

static void record(void) {
  lineprof_host host = {.size = sizeof host, .engine.runtime = "Demo"};
  lineprof_options *options = lineprof_options_new(NULL);
  check(options != NULL && lineprof_options_parse(options, "quiet", &error) &&
        lineprof_options_set(options, "out", "host.lineprof", &error));
  lineprof_options_set_clock(options, (lineprof_clock){read_clock, &now});
  lineprof_session *session = lineprof_session_start(&host, options, &error);
  check(session != NULL);
  lineprof_options_free(options);
  lineprof_session_resume(session);
  run(lineprof_session_recorder(session));
  lineprof_profile_free(lineprof_session_stop(session, &error));
  lineprof_session_free(session);
}

int main(void) {
  record();
  check(!lineprof_profile_load("missing", &error) &&
        error.status == LINEPROF_ERROR_SYSTEM);
  lineprof_profile *profile = lineprof_profile_load("host.lineprof", &error);
  lineprof_view *view = lineprof_view_new();
  check(profile != NULL && view != NULL &&
        lineprof_view_set(view, "exclude", "vendor", &error) &&
        lineprof_write_json(profile, view, stdout, &error));
  lineprof_view_free(view);
  lineprof_profile_free(profile);
  return 0;
}
