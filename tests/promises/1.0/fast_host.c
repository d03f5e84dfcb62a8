/*
 * usage: fast_host thread|signal
 *
 * A host written against release 1.0 that counts by itself and is sampled. It
 * prints its profile as JSON.
 */
#include <lineprof/lineprof.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { CALL_LINE = 1, QUICK_LINE = 3, SLOW_LINE = 4, LINE_LIMIT };
enum { ROUNDS = 1000, WANTED_SAMPLES = 20 };

static const char text[] = "work()\nto work\n  quick\n  slow\n";
static const int lines[LINE_LIMIT] = {0, 1, 2, 3, 4};

static lineprof_error error;
static lineprof_session *session;
static lineprof_recorder *recorder;
static lineprof_function *top_level;
static lineprof_function *work;

static const int *_Atomic position = &lines[CALL_LINE];
static atomic_bool due;
static atomic_bool counting;
static atomic_long hits[LINE_LIMIT];
static atomic_long slow_samples;

static void check(bool succeeded) {
  if (!succeeded) {
    fprintf(stderr, "failed: %s\n", error.message);
    exit(1);
  }
}

static lineprof_activity interrupt(void *context,
                                   const lineprof_registers *registers) {
  (void)context;
  (void)registers;
  due = true;
  return LINEPROF_ACTIVITY_RUNNING;
}

static const void *read_position(void *context) {
  interrupt(context, NULL);
  return position;
}

static void sample(void *context, const lineprof_sample *samples,
                   size_t count) {
  (void)context;
  for (size_t index = 0; index < count; index++) {
    const int *seen = samples[index].position;
    int line = *(seen != NULL ? seen : position);
    lineprof_frame frames[] = {{top_level, CALL_LINE, 0},
                               {work, line, line - QUICK_LINE + 1}};
    lineprof_add_stack(recorder, frames, line == CALL_LINE ? 1 : 2,
                       samples[index].time_ns, samples[index].count);
    slow_samples += line == SLOW_LINE ? (long)samples[index].count : 0;
  }
}

static void flush(void *context) {
  (void)context;
  lineprof_clear_counts(recorder);
  lineprof_add_calls(recorder, NULL, 0, top_level, 1, 0);
  lineprof_add_hits(recorder, top_level, CALL_LINE, hits[CALL_LINE]);
  lineprof_add_calls(recorder, top_level, CALL_LINE, work, hits[CALL_LINE], 0);
  for (int line = QUICK_LINE; line <= SLOW_LINE; line++) {
    lineprof_add_hits(recorder, work, line, hits[line]);
    lineprof_set_executions(work, line - QUICK_LINE + 1, hits[line]);
  }
}

static void follow(void *context, bool recording) {
  (void)context;
  counting = recording;
}

static void poll_if_due(void) {
  if (atomic_exchange(&due, false)) {
    lineprof_session_poll(session);
  }
}

static void reach(int line) {
  poll_if_due();
  position = &lines[line];
  hits[line] += counting;
}

static void run_quickly(void) {
  for (int round = 0; round < ROUNDS; round++) {
    reach(CALL_LINE);
    reach(QUICK_LINE);
  }
}

static void run_slowly(void) {
  reach(CALL_LINE);
  reach(SLOW_LINE);
  while (slow_samples < WANTED_SAMPLES) {
    poll_if_due();
  }
}

static void describe(void) {
  lineprof_source *source =
      lineprof_add_source(recorder, "demo", false, text, strlen(text));
  top_level = lineprof_add_function(
      recorder, &(lineprof_function_info){.source = source,
                                          .name = "main",
                                          .lines = &lines[CALL_LINE],
                                          .line_count = 1});
  work = lineprof_add_function(
      recorder, &(lineprof_function_info){.source = source,
                                          .name = "work",
                                          .first_line = 2,
                                          .lines = &lines[QUICK_LINE],
                                          .line_count = 2});
  lineprof_add_instruction(recorder, work,
                           &(lineprof_instruction){"QUICK", NULL, QUICK_LINE});
  lineprof_add_instruction(recorder, work,
                           &(lineprof_instruction){"SLOW", "1 2", SLOW_LINE});
}

static void start(bool by_thread) {
  lineprof_host host = {
      .size = sizeof host,
      .engine = {"Demo", "dispatch",
                 LINEPROF_MEASURES_COUNTS | LINEPROF_MEASURES_INSTRUCTIONS},
      .timing = by_thread ? LINEPROF_TIMING_THREAD : LINEPROF_TIMING_SIGNAL,
      .interrupt = interrupt,
      .position = by_thread ? read_position : NULL,
      .sample = sample,
      .flush = flush,
      .follow = follow};
  lineprof_options *options = lineprof_options_new(NULL);
  check(options != NULL &&
        lineprof_options_parse(options, "quiet,out=fast.lineprof", &error));
  check((session = lineprof_session_start(&host, options, &error)) != NULL);
  lineprof_options_free(options);
  recorder = lineprof_session_recorder(session);
  lineprof_session_lock(session);
  describe();
  lineprof_session_unlock(session);
  lineprof_session_resume(session);
}

int main(int count, char **words) {
  start(count > 1 && strcmp(words[1], "thread") == 0);
  run_quickly();
  lineprof_profile_free(lineprof_session_snapshot(session, &error));
  lineprof_session_pause(session);
  run_quickly();
  lineprof_session_resume(session);
  run_slowly();
  lineprof_profile *profile = lineprof_session_stop(session, &error);
  check(profile != NULL && lineprof_write_json(profile, NULL, stdout, &error));
  lineprof_profile_free(profile);
  lineprof_session_free(session);
  return 0;
}
