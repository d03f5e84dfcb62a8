#include "session/destination.h"

#include "base/sink.h"
#include "base/text.h"
#include "options/options.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/output.h"
#include "os/self.h"
#include "os/signals.h"
#include "profile/profile.h"
#include "report/summary.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Holds the id of the process that owns the plain file names. */
static const char root_variable[] = "LINEPROF_ROOT";

static bool was_forked;
static int states; /* how many the environment has started in this process */

static bool is_standard_error(const char *path) {
  return strcmp(path, "-") == 0;
}

static bool make_absolute(lp_arena *arena, const char **path,
                          lineprof_error *error) {
  char directory[LP_PATH_SIZE];
  if (*path == NULL || **path == '/') {
    return true;
  }
  if (!lp_current_directory(directory)) {
    return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                         "cannot find the current directory: %s; give the "
                         "output an absolute path",
                         strerror(errno));
  }
  *path = lp_arena_format(arena, "%s/%s", directory[1] ? directory : "", *path);
  return *path != NULL || lp_out_of_memory(error);
}

static const char *default_name(lp_arena *arena, const char *script) {
  const char *name = script != NULL ? script : lp_program_name();
  const char *slash = strrchr(name, '/');
  return lp_arena_format(arena, "%s.lineprof", slash ? slash + 1 : name);
}

bool lp_destination_start(lp_destination *destination,
                          lineprof_options *options, const char *script,
                          lineprof_error *error) {
  const char *path = options->values[LP_OPTION_OUT];
  const char *listing = options->values[LP_OPTION_LISTING];
  bool saves = options->from_environment || options->values[LP_OPTION_EVERY] ||
               options->values[LP_OPTION_SIGNAL];
  if (path == NULL && saves &&
      !(path = default_name(&options->arena, script))) {
    return lp_out_of_memory(error);
  }
  if (script != NULL &&
      ((path && !lp_check_distinct(path, script, error)) ||
       (listing && !lp_check_distinct(listing, script, error)))) {
    return false;
  }
  *destination = (lp_destination){.options = options,
                                  .wanted = path != NULL || listing != NULL,
                                  .plain_path = path,
                                  .plain_listing = listing};
  destination->path_descriptor = lp_descriptor_in(path);
  destination->listing_descriptor = lp_descriptor_in(listing);
  return make_absolute(&options->arena, &destination->plain_path, error) &&
         ((listing != NULL && is_standard_error(listing)) ||
          make_absolute(&options->arena, &destination->plain_listing, error));
}

void lp_destination_forked(void) {
  was_forked = true;
  states = 0;
}

/*
 * A program that inherits LINEPROF must not overwrite its parent's file. Only
 * the environment still reaches one whose parent has ended.
 */
static bool find_out_if_child(const lp_destination *destination, bool *child) {
  *child = was_forked;
  if (was_forked || !destination->options->from_environment) {
    return true;
  }
  char own[24];
  snprintf(own, sizeof own, "%ld", lp_process_id());
  const char *root = getenv(root_variable);
  *child = root != NULL && strcmp(root, own) != 0;
  return root != NULL || lp_bequeath(root_variable, own);
}

bool lp_is_shared_output(const char *path) {
  return is_standard_error(path) || lp_descriptor_in(path).is_named ||
         (strncmp(path, "/dev/", 5) == 0 && lp_file_exists(path) &&
          lp_file_size(path) < 0);
}

static bool add_suffix(lp_arena *arena, const char *plain, const char *suffix,
                       const char **path) {
  bool keeps_name = plain == NULL || lp_is_shared_output(plain);
  *path = keeps_name ? plain : lp_arena_format(arena, "%s%s", plain, suffix);
  return plain == NULL || *path != NULL;
}

static bool name_files(lp_destination *destination, bool child, int state) {
  lp_arena *arena = &destination->options->arena;
  char suffix[48] = "";
  int used =
      child ? snprintf(suffix, sizeof suffix, ".%ld", lp_process_id()) : 0;
  if (state > 1) {
    snprintf(suffix + used, sizeof suffix - (size_t)used, ".%d", state);
  }
  destination->further = suffix[0] != '\0';
  destination->in_child = child;
  return add_suffix(arena, destination->plain_path, suffix,
                    &destination->path) &&
         add_suffix(arena, destination->plain_listing, suffix,
                    &destination->listing);
}

static bool is_renamable(const lp_destination *destination) {
  return destination->path != NULL &&
         destination->path != destination->plain_path;
}

bool lp_destination_clashes(const lp_destination *one,
                            const lp_destination *other) {
  return one != other && is_renamable(one) && is_renamable(other) &&
         strcmp(one->path, other->path) == 0;
}

bool lp_destination_choose(lp_destination *destination,
                           bool (*is_taken)(const lp_destination *),
                           lineprof_error *error) {
  bool counted = destination->options->from_environment;
  bool child = false;
  if (!find_out_if_child(destination, &child)) {
    return lp_out_of_memory(error);
  }
  int state = counted ? states : 0;
  do {
    if (!name_files(destination, child, ++state)) {
      return lp_out_of_memory(error);
    }
    /* Process ids are reused, so an earlier child may have had this name. */
  } while (is_taken(destination) || (child && is_renamable(destination) &&
                                     lp_file_exists(destination->path)));
  states = counted ? state : states;
  destination->had_profile =
      is_renamable(destination) && lp_file_size(destination->path) > 0;
  return true;
}

static bool check_descriptor(const lp_descriptor *descriptor,
                             lineprof_error *error) {
  return !lp_descriptor_has_changed(descriptor) ||
         lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                       "descriptor %d was closed, or leads to another file by "
                       "now; give the output a file's name",
                       descriptor->number);
}

bool lp_destination_check(const lp_destination *destination,
                          lineprof_error *error) {
  const char *listing = destination->listing;
  if (listing && is_renamable(destination) &&
      strcmp(listing, destination->path) == 0) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "the options 'out' and 'listing' name one file; give "
                         "each its own");
  }
  return check_descriptor(&destination->path_descriptor, error) &&
         check_descriptor(&destination->listing_descriptor, error) &&
         (!destination->path || lp_check_writable(destination->path, error)) &&
         (listing == NULL || is_standard_error(listing) ||
          lp_check_writable(listing, error));
}

static bool write_line(const void *subject, FILE *out, lineprof_error *error) {
  const char *const *parts = subject;
  lp_sink sink;
  lp_sink_open(&sink, out);
  lp_put(&sink, "lineprof: ");
  lp_put(&sink, parts[0]);
  lp_put_shown(&sink, lp_text_of(parts[1]), INT_MAX);
  lp_end_line(&sink);
  return lp_sink_close(&sink, error);
}

void lineprof_warn(const char *context, const char *message) {
  const char *parts[] = {context, message};
  lp_write_standard_error(write_line, parts);
}

static bool write_whole_listing(const void *profile, FILE *out,
                                lineprof_error *error) {
  lineprof_view *view = lineprof_view_new();
  bool written = view == NULL
                     ? lp_out_of_memory(error)
                     : lineprof_view_set(view, "all", NULL, error) &&
                           lineprof_write_listing(profile, view, out, error);
  lineprof_view_free(view);
  return written;
}

static void write_listing(const lp_destination *destination,
                          const lineprof_profile *profile) {
  const char *path = destination->listing;
  lineprof_error error;
  if (is_standard_error(path)) {
    lp_write_standard_error(write_whole_listing, profile);
  } else if (!check_descriptor(&destination->listing_descriptor, &error) ||
             !lp_write_file(path, write_whole_listing, profile, &error)) {
    lineprof_warn("the listing was not saved: ", error.message);
  }
}

/* The one line that loaded the profiler is there too, with no file or hit. */
static bool shows_a_run(const lineprof_profile *profile,
                        const lp_function *function) {
  if (function->kind != LP_FUNCTION_SCRIPT) {
    return false;
  }
  bool ran = !(profile->measures & LINEPROF_MEASURES_COUNTS) ||
             profile->sources[function->source].is_file;
  for (size_t index = 0; !ran && index < function->site_count; index++) {
    ran = function->sites[index].hits > 0;
  }
  return ran;
}

static bool may_leave_code_out(const lp_destination *destination) {
  const char *const *values = destination->options->values;
  return destination->was_paused || values[LP_OPTION_WRAPPED] ||
         values[LP_OPTION_DELAY] || values[LP_OPTION_SIGNAL];
}

/*
 * A script that is missing or does not compile must not cost the user the last
 * profile. A recording that was asked for in code is saved whatever it holds.
 */
static bool keeps_earlier_profile(const lp_destination *destination,
                                  const lineprof_profile *profile) {
  bool keeps = destination->options->from_environment &&
               !may_leave_code_out(destination) && destination->had_profile &&
               !profile->incomplete;
  for (size_t index = 0; keeps && index < profile->function_count; index++) {
    keeps = !shows_a_run(profile, &profile->functions[index]);
  }
  return keeps;
}

bool lp_destination_save(const lp_destination *destination,
                         const lineprof_profile *profile,
                         lineprof_error *error) {
  return keeps_earlier_profile(destination, profile) ||
         (check_descriptor(&destination->path_descriptor, error) &&
          lineprof_profile_save(profile, destination->path, error));
}

typedef struct summary {
  const lineprof_profile *profile;
  const char *path;
} summary;

static bool write_summary(const void *subject, FILE *out,
                          lineprof_error *error) {
  const summary *parts = subject;
  return lp_write_summary(parts->profile, parts->path, out, error);
}

/*
 * So that on a terminal or in one log the summary comes last. Not when a signal
 * ends the program, which would have lost that output, nor in a child, whose
 * buffer may hold a copy of its parent's.
 */
static void flush_program_output(void) {
  if (!lineprof_on_timer_thread() && lp_signals_ending() == 0 && !was_forked) {
    lp_signals_flush_output();
  }
}

/* What a child writes to a pipe may be data that its parent reads. */
static bool is_talkative(const lp_destination *destination) {
  const lineprof_options *options = destination->options;
  return options->from_environment && !options->values[LP_OPTION_QUIET] &&
         !(destination->in_child && lp_standard_error_is_pipe());
}

static bool write_outputs(const lp_destination *destination,
                          const lineprof_profile *profile) {
  lineprof_error error;
  bool talks = is_talkative(destination);
  bool failed = destination->path != NULL &&
                !lp_destination_save(destination, profile, &error);
  if (talks || failed || destination->listing != NULL) {
    flush_program_output();
  }
  if (destination->listing != NULL) {
    write_listing(destination, profile);
  }
  if (failed) {
    lineprof_warn("the profile was not saved: ", error.message);
  }
  if (failed || (talks && !destination->further)) {
    summary parts = {profile, failed ? NULL : destination->path};
    lp_write_standard_error(write_summary, &parts);
  } else if (talks) {
    lineprof_warn("saved ", destination->path);
  }
  return !failed;
}

bool lp_destination_finish(const lp_destination *destination,
                           const lineprof_profile *profile,
                           const lineprof_error *cause) {
  if (!destination->wanted) {
    return true;
  }
  if (profile == NULL) {
    lineprof_warn("the profile was not saved: ", cause->message);
  } else if (!keeps_earlier_profile(destination, profile)) {
    return write_outputs(destination, profile);
  } else if (is_talkative(destination)) {
    lineprof_warn("no code was seen to run, so the earlier profile stays in ",
                  destination->path);
  }
  return profile != NULL;
}
