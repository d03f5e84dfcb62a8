/* The least that a host does: records two lines, saves, and reads them back. */
#include <lineprof/lineprof.h>

static lineprof_profile *record(lineprof_error *error) {
  static const char text[] = "once\nseven times\n";
  const lineprof_engine engine = {"Toy", "hook", LINEPROF_MEASURES_COUNTS};
  lineprof_recorder *recorder = lineprof_recorder_new(&engine, NULL, error);
  if (recorder == NULL) {
    return NULL;
  }
  const lineprof_function_info info = {
      .source =
          lineprof_add_source(recorder, "toy", false, text, sizeof text - 1),
      .last_line = 2};
  lineprof_call(recorder, lineprof_add_function(recorder, &info));
  lineprof_line(recorder, 1);
  for (int round = 0; round < 7; round++) {
    lineprof_line(recorder, 2);
  }
  lineprof_return(recorder);
  lineprof_profile *profile = lineprof_recorder_snapshot(recorder, error);
  lineprof_recorder_free(recorder);
  return profile;
}

static bool save(lineprof_profile *profile, const char *path,
                 lineprof_error *error) {
  bool saved = profile != NULL && lineprof_profile_save(profile, path, error);
  lineprof_profile_free(profile);
  return saved;
}

int main(void) {
  lineprof_error error;
  if (!save(record(&error), "toy.lineprof", &error) ||
      !save(lineprof_profile_load("toy.lineprof", &error), "copy.lineprof",
            &error)) {
    fprintf(stderr, "%s\n", error.message);
    return 1;
  }
  puts(lineprof_version());
  return 0;
}
