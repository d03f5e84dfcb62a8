#include "cli/fallback.h"

#include "options/options.h"

#include <string.h>
#include <unistd.h>

static bool has_engine(const lineprof_options *options, const char *name) {
  return strcmp(options->values[LP_OPTION_ENGINE], name) == 0;
}

bool lp_wants_remote(const lineprof_options *options) {
  return has_engine(options, "remote");
}

bool lp_allows_remote(const lineprof_options *options) {
  return (has_engine(options, "auto") || has_engine(options, "sample") ||
          lp_wants_remote(options)) &&
         options->values[LP_OPTION_WRAPPED] == NULL &&
         options->values[LP_OPTION_SPAN] == NULL &&
         lp_remote_check_processor(NULL);
}

static lineprof_profile *take_snapshot(void *watch, lineprof_error *error) {
  return lp_watch_snapshot(watch, error);
}

static bool start(lp_fallback *fallback, long child) {
  lp_remote_plan plan = {.process = child,
                         .has_children = true,
                         .is_own_child = true,
                         .spares_equipped =
                             !lp_wants_remote(fallback->options)};
  lp_watch *watch = &fallback->watch;
  if (!lp_watch_start(watch, plan, fallback->options, &fallback->failure) ||
      !lp_watch_set_outputs(watch, NULL, &fallback->failure)) {
    return false;
  }
  fallback->windows = (lp_windows){.destination = &watch->destination,
                                   .snapshot = take_snapshot,
                                   .context = watch};
  if (lp_options_memory(fallback->options)) {
    lineprof_add_note(lp_remote_recorder(watch->remote),
                      "Memory was not measured: the remote engine cannot see "
                      "allocations.");
  }
  return true;
}

/* A device or a descriptor is shared. */
static const char *add_number(const lp_fallback *fallback, const char *path) {
  bool is_file = path != NULL && *path == '/' && strncmp(path, "/dev/", 5) != 0;
  const char *numbered = is_file ? lp_arena_format(&fallback->options->arena,
                                                   "%s.%d", path, getpid())
                                 : NULL;
  return numbered != NULL ? numbered : path;
}

/* The first save settles the name. */
static void choose_name(lp_fallback *fallback, bool is_alone) {
  lp_destination *destination = &fallback->watch.destination;
  if (!fallback->has_saved && !is_alone) {
    destination->path = add_number(fallback, destination->path);
    destination->listing = add_number(fallback, destination->listing);
    destination->further = true;
  }
  fallback->has_saved = true;
}

static bool is_running(const lp_fallback *fallback) {
  return fallback->has_started && fallback->failure.status == LINEPROF_OK;
}

/* Returns whether there was anything to save. */
static bool save(lp_fallback *fallback, bool is_alone) {
  const lp_remote *remote = fallback->watch.remote;
  if (!lp_remote_has_seen_lua(remote, NULL) || lp_remote_was_relieved(remote)) {
    return false;
  }
  choose_name(fallback, is_alone);
  lp_watch_save(&fallback->watch);
  return true;
}

/* The application outlives a failure, so no thread of it may stay stopped. */
static int64_t wind_down(const lp_fallback *fallback) {
  lp_remote *remote = fallback->watch.remote;
  return remote == NULL || lp_remote_settle(remote, false)
             ? INT64_MAX
             : lp_wall_time() + LP_MILLISECOND;
}

int64_t lp_fallback_step(lp_fallback *fallback, long child, bool is_alone) {
  lp_watch *watch = &fallback->watch;
  if (!fallback->has_started && lp_allows_remote(fallback->options)) {
    fallback->has_started = true;
    start(fallback, child);
  }
  if (!is_running(fallback)) {
    return wind_down(fallback);
  }
  bool goes_on = lp_watch_step(watch, &fallback->failure);
  fallback->has_found |= watch->has_lua || !goes_on;
  if (goes_on && lp_watch_is_save_due(watch)) {
    save(fallback, is_alone);
  }
  return goes_on ? watch->due : wind_down(fallback);
}

/* A program that records for itself also speaks for itself. */
static void follow_toggle(lp_fallback *fallback, bool is_alone) {
  const lp_watch *watch = &fallback->watch;
  if (watch->is_held && save(fallback, is_alone)) {
    lp_windows_close(&fallback->windows, !watch->save_failed);
  } else if (watch->is_held) {
    fallback->windows.is_open = false;
    lp_windows_forget(&fallback->windows);
  } else if (fallback->has_found && !lp_remote_was_relieved(watch->remote)) {
    lp_windows_open(&fallback->windows);
  } else {
    lp_windows_join(&fallback->windows);
  }
}

void lp_fallback_hear(lp_fallback *fallback, int number, bool is_alone) {
  if (is_running(fallback) && number == lp_options_signal(fallback->options)) {
    fallback->watch.is_held = !fallback->watch.is_held;
    follow_toggle(fallback, is_alone);
  }
}

bool lp_fallback_has_profile(lp_fallback *fallback) {
  const lp_remote *remote = fallback->watch.remote;
  return is_running(fallback) && fallback->has_found &&
         !lp_remote_was_relieved(remote) &&
         lp_remote_has_seen_lua(remote, &fallback->failure);
}

void lp_fallback_finish(lp_fallback *fallback, bool is_alone) {
  choose_name(fallback, is_alone);
  lp_windows_end(&fallback->windows);
  lp_watch_finish(&fallback->watch);
}
