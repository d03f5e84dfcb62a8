#include "session/windows.h"

#include "options/options.h"
#include "profile/subtract.h"
#include "report/names.h"

#include <string.h>

static bool has_option(const lp_destination *destination, lp_option option) {
  return destination->options->values[option] != NULL;
}

bool lp_windows_check(const lineprof_options *options, const char *path,
                      lineprof_error *error) {
  if (options->values[LP_OPTION_WINDOWS] == NULL) {
    return true;
  }
  if (options->values[LP_OPTION_SIGNAL] == NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "the option 'windows' needs 'signal', which opens and "
                         "closes them; add it, as in signal=USR2");
  }
  return !lp_is_shared_output(path) ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "the option 'windows' saves files beside the profile; "
                       "give 'out' a file's name");
}

static void say(const lp_windows *windows, const char *news, const char *path) {
  if (!has_option(windows->destination, LP_OPTION_QUIET)) {
    lineprof_warn(news, path != NULL ? lp_relative_path(path) : "");
  }
}

/* A prefix, because people add up every file that starts with the name. */
static const char *name_window(const lp_windows *windows, lp_arena *arena,
                               lineprof_error *error) {
  const char *path = windows->destination->path;
  const char *name = strrchr(path, '/') + 1;
  path = lp_arena_format(arena, "%.*swindow-%d.%s", (int)(name - path), path,
                         windows->count, name);
  if (path == NULL) {
    lp_out_of_memory(error);
  }
  return path;
}

static void save_window(const lp_windows *windows) {
  lineprof_error error;
  lineprof_profile *window = windows->snapshot(windows->context, &error);
  const char *path = NULL;
  if (window != NULL && (!windows->lost_start || lp_out_of_memory(&error)) &&
      lp_profile_subtract(window, windows->start, &error) &&
      (path = name_window(windows, &window->arena, &error)) != NULL &&
      lineprof_profile_save(window, path, &error)) {
    say(windows, "saved this window by itself as ", path);
  } else {
    lineprof_warn("a window was not saved: ", error.message);
  }
  lineprof_profile_free(window);
}

void lp_windows_join(lp_windows *windows) {
  windows->count += !windows->is_open;
  windows->is_open = true;
}

void lp_windows_open(lp_windows *windows) {
  lp_windows_join(windows);
  if (has_option(windows->destination, LP_OPTION_WINDOWS)) {
    windows->start = windows->snapshot(windows->context, NULL);
    windows->lost_start = windows->start == NULL;
  }
  say(windows, "recording is on", NULL);
}

void lp_windows_close(lp_windows *windows, bool was_saved) {
  say(windows, was_saved ? "recording is off; saved " : "recording is off",
      was_saved ? windows->destination->path : NULL);
  lp_windows_end(windows);
}

void lp_windows_end(lp_windows *windows) {
  if (windows->is_open && has_option(windows->destination, LP_OPTION_WINDOWS)) {
    save_window(windows);
  }
  windows->is_open = false;
  lp_windows_forget(windows);
}

void lp_windows_forget(lp_windows *windows) {
  lineprof_profile_free(windows->start);
  windows->start = NULL;
  windows->lost_start = false;
}
