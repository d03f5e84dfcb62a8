/* `lineprof exec`: runs an application on the wired library, and watches it. */
#include "cli/command.h"

#include "base/bounds.h"
#include "cli/fallback.h"
#include "cli/launch.h"
#include "cli/prepare.h"
#include "cli/supervise.h"
#include "cli/unseen.h"
#include "options/options.h"
#include "session/destination.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Powers of two: when to remark that no state was seen, and to stop looking. */
enum { PATIENCE_SECONDS = 4, LAST_LOOK_SECONDS = 1024 };

typedef struct job {
  lineprof_options *options;
  const char *program; /* its path */
  lp_installation installation;
  lp_finding finding; /* the likeliest reason, should there be no profile */
  bool has_explained;
  const char *out;
  char *witness_folder;
  char *witness; /* a file that each state writes to */
  struct timespec started;
  int64_t first_visit; /* a wall time */
  int64_t next_look;   /* in seconds from then; 0 once there is no need */
  lp_fallback fallback;
} job;

static void write_details(FILE *out) {
  fputs("Where the application, a plug-in of it or a child links a shared Lua "
        "5.1 to 5.5,\nsuch as liblua5.3.so.0 or liblua5.3-c++.so.0, it gets "
        "exact counts. Any other\nbuild of those versions is sampled from "
        "outside, as by attach, into one profile.\n"
        "LuaJIT is sampled from inside, with its compiler on.\n"
        "The profile is APPLICATION.lineprof; other processes add .PID to "
        "that name,\nand further states .N. Input, signals and the exit "
        "status are passed on.\n",
        out);
}

/* ---- Before ------------------------------------------------------------ */

/* An application may change directory before it makes its first state. */
static bool fix_outputs(job *self, lineprof_error *error) {
  lineprof_options *options = self->options;
  lp_destination destination;
  options->from_environment = true;
  if (!lp_destination_start(&destination, options, self->program, error)) {
    return false;
  }
  self->out = options->values[LP_OPTION_OUT] = destination.plain_path;
  options->values[LP_OPTION_LISTING] = destination.plain_listing;
  return true;
}

static bool fail_witness(const char *parent, lineprof_error *error) {
  return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                       "cannot make a temporary file in '%.700s': %s; set "
                       "TMPDIR to a writable directory",
                       parent, strerror(errno));
}

/*
 * The application may become another user, so anyone may write to the witness.
 * Its folder cannot be listed, so only those who were told its name can.
 */
static bool make_witness(job *self, lineprof_error *error) {
  lp_arena *arena = &self->options->arena;
  const char *parent = getenv("TMPDIR");
  parent = parent != NULL && *parent == '/' ? parent : P_tmpdir;
  char *folder = lp_arena_format(arena, "%s/lineprof-XXXXXX", parent);
  if (folder == NULL || mkdtemp(folder) == NULL) {
    return fail_witness(parent, error);
  }
  self->witness_folder = folder;
  char *path = lp_arena_format(arena, "%s/XXXXXX", folder);
  int file = path != NULL ? mkstemp(path) : -1;
  if (file < 0) {
    return fail_witness(parent, error);
  }
  self->witness = path;
  struct stat status = {0};
  bool made =
      (fchmod(file, 0622) == 0 && chmod(folder, 0711) == 0 &&
       fstat(file, &status) == 0 && setenv("LINEPROF_WITNESS", path, 1) == 0) ||
      fail_witness(parent, error);
  self->started = status.st_mtim;
  close(file);
  return made;
}

static void remove_witness(const job *self) {
  if (self->witness != NULL) {
    unlink(self->witness);
  }
  if (self->witness_folder != NULL) {
    rmdir(self->witness_folder);
  }
}

static bool equip(const job *self, lineprof_error *error) {
  if (!lp_wants_remote(self->options)) {
    return lp_export_options(self->options, error) &&
           lp_substitute_libraries(&self->installation, error);
  }
  if (!lp_remote_check_processor(error)) {
    return false;
  }
  unsetenv("LINEPROF");
  return (lp_allows_remote(self->options) &&
          !lp_options_memory(self->options)) ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "the remote engine sees neither allocations nor calls; "
                       "leave --memory, --live, --span and --wrapped out");
}

static bool prepare(job *self, lineprof_error *error) {
  lp_arena *arena = &self->options->arena;
  if (strchr(self->program, '/') == NULL &&
      !lp_search_path(&self->program, X_OK, arena)) {
    return lp_out_of_memory(error);
  }
  /* Until the first state takes it, the toggle would end the application. */
  if (lp_options_signal(self->options) != 0) {
    signal(lp_options_signal(self->options), SIG_IGN);
  }
  return lp_check_outputs(self->options, self->program, error) &&
         fix_outputs(self, error) &&
         lp_find_installation(&self->installation, arena, error) &&
         equip(self, error) && make_witness(self, error);
}

/* ---- Meanwhile --------------------------------------------------------- */

static bool is_quiet(const job *self) {
  return self->options->values[LP_OPTION_QUIET] != NULL;
}

/* A witness that the application has removed proves nothing. */
static bool is_unseen(const job *self) {
  struct stat witness;
  return self->witness != NULL && stat(self->witness, &witness) == 0 &&
         witness.st_size == 0;
}

static void warn(const char *message) {
  if (message != NULL) {
    lineprof_warn("", message);
  }
}

static const char *reason(const job *self) {
  return self->finding.text != NULL ? self->finding.text : "";
}

static bool is_for_remote(const job *self) {
  return self->finding.outlook == LP_OUTLOOK_REMOTE &&
         lp_allows_remote(self->options);
}

static const char *describe_outlook(const job *self) {
  lp_outlook outlook = self->finding.outlook;
  if (is_for_remote(self)) {
    return "has a Lua that exec cannot replace, so the remote engine samples "
           "it from outside";
  }
  if (outlook == LP_OUTLOOK_REMOTE && self->options->values[LP_OPTION_SPAN]) {
    return "may not be profiled, since --span rules out sampling it from "
           "outside";
  }
  return outlook == LP_OUTLOOK_HOPELESS ? "cannot be profiled"
                                        : "may not be profiled";
}

/* A server's user should not have to stop it to learn what will be seen. */
static void consider(job *self, lp_finding finding) {
  if (self->has_explained || finding.outlook == LP_OUTLOOK_OPEN ||
      lp_wants_remote(self->options)) {
    return;
  }
  self->finding = finding;
  self->has_explained =
      finding.outlook == LP_OUTLOOK_HOPELESS || !is_quiet(self);
  if (self->has_explained) {
    warn(lp_arena_format(&self->options->arena, "'%s' %s. %s", finding.program,
                         describe_outlook(self), reason(self)));
  }
}

/* Plug-ins and children show which Lua they use only once they run. */
static bool look(job *self, long child, int64_t seconds) {
  if (self->has_explained || !is_unseen(self) || self->fallback.has_found) {
    return false;
  }
  consider(self, lp_examine_processes(&self->installation, child));
  if (seconds == PATIENCE_SECONDS && !self->has_explained && !is_quiet(self)) {
    warn(lp_arena_format(&self->options->arena,
                         "no Lua state was seen in '%s' so far. %s",
                         self->finding.program, reason(self)));
  }
  return seconds < LAST_LOOK_SECONDS;
}

/* The remote engine also finds a Lua in a plug-in, or under any name. */
static void announce_fallback(job *self) {
  lp_finding finding = lp_examine_processes(&self->installation, getpid());
  consider(self,
           finding.outlook == LP_OUTLOOK_REMOTE
               ? finding
               : (lp_finding){LP_OUTLOOK_REMOTE,
                              "It gets times, but no counts.", self->program});
}

static int64_t visit(void *context, long child) {
  job *self = context;
  bool had_found = self->fallback.has_found;
  int64_t due = lp_fallback_step(&self->fallback, child, is_unseen(self));
  if (self->fallback.has_found && !had_found) {
    announce_fallback(self);
  }
  int64_t seconds = self->next_look;
  if (seconds > 0 &&
      lp_wall_time() >= self->first_visit + seconds * LP_SECOND) {
    seconds = self->next_look = look(self, child, seconds) ? 2 * seconds : 0;
  }
  return seconds > 0 ? lp_smaller(due, self->first_visit + seconds * LP_SECOND)
                     : due;
}

static void hear(void *context, int number) {
  job *self = context;
  lp_fallback_hear(&self->fallback, number, is_unseen(self));
}

/* ---- After ------------------------------------------------------------- */

typedef struct profiles {
  bool is_known;
  size_t fresh;
  size_t older;
  bool has_fresh_file; /* and not only a device, which is never old */
  bool has_plain;      /* one of the fresh has no suffix */
} profiles;

static bool is_before(struct timespec one, struct timespec other) {
  return one.tv_sec != other.tv_sec ? one.tv_sec < other.tv_sec
                                    : one.tv_nsec < other.tv_nsec;
}

/* Counts the files called `name`, with or without .PID and .N. */
static profiles count_profiles(DIR *folder, const char *name,
                               struct timespec started) {
  profiles found = {.is_known = true};
  size_t length = strlen(name);
  for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
    if (strncmp(entry->d_name, name, length) != 0) {
      continue;
    }
    const char *suffix = entry->d_name + length;
    struct stat status;
    if ((*suffix == '\0' || *suffix == '.') &&
        suffix[strspn(suffix, ".0123456789")] == '\0' &&
        fstatat(dirfd(folder), entry->d_name, &status, 0) == 0) {
      bool old = S_ISREG(status.st_mode) && is_before(status.st_mtim, started);
      found.older += old;
      found.fresh += !old;
      found.has_fresh_file |= !old && S_ISREG(status.st_mode);
      found.has_plain |= !old && *suffix == '\0';
    }
  }
  return found;
}

static const char *folder_of_profiles(const job *self) {
  size_t size = (size_t)(strrchr(self->out, '/') + 1 - self->out);
  return lp_arena_bytes(&self->options->arena, self->out, size);
}

static profiles find_profiles(const job *self) {
  const char *path = folder_of_profiles(self);
  DIR *folder = path != NULL && !lp_descriptor_in(self->out).is_named
                    ? opendir(path)
                    : NULL;
  if (folder == NULL) {
    return (profiles){0};
  }
  profiles found =
      count_profiles(folder, self->out + strlen(path), self->started);
  closedir(folder);
  return found;
}

/* A server's own standard error, where the states report, is often a log. */
static const char *describe_profiles(const job *self, profiles found) {
  lp_arena *arena = &self->options->arena;
  const char *path = folder_of_profiles(self);
  if (!found.is_known || path == NULL) {
    return NULL;
  }
  if (found.fresh == 0) {
    return lp_arena_format(
        arena,
        "Lua started, but no profile was saved. If the application changes "
        "user, "
        "that user must be able to write to %s; if it is killed or ends in "
        "_exit, use --every SECONDS.%s",
        path,
        found.older > 0
            ? " If it ran no Lua code, the earlier profile was kept."
            : "");
  }
  if (is_quiet(self) || (found.fresh == 1 && found.has_plain)) {
    return NULL;
  }
  return lp_arena_format(
      arena, "%zu saved, one for each state and process, as %s*. %s",
      found.fresh, self->out,
      found.older > 0 ? "Files of an earlier run match that too."
                      : "'lineprof report' adds up the files it is given.");
}

static void report_others(job *self, bool unseen) {
  if (unseen) {
    consider(self, lp_examine_processes(&self->installation, getpid()));
  }
  if (unseen || !is_quiet(self)) {
    warn(lp_arena_format(&self->options->arena,
                         "'%s' left processes running%s. Each one that runs "
                         "Lua saves %s.PID when it ends.",
                         self->program,
                         unseen ? ", and no Lua state was seen yet" : "",
                         self->out));
  }
}

/*
 * Returns whether it has said all that there is to say. A fresh file with no
 * witness is the module's, which makes what was sampled before it needless.
 */
static bool finish_fallback(job *self, const lp_ending *ending) {
  lp_fallback *fallback = &self->fallback;
  bool is_alone = is_unseen(self);
  if (!fallback->has_found || (is_alone && !fallback->has_saved &&
                               find_profiles(self).has_fresh_file)) {
    return false;
  }
  bool has_profile = lp_fallback_has_profile(fallback);
  if (has_profile) {
    lp_fallback_finish(fallback, is_alone);
  } else if (fallback->failure.status != LINEPROF_OK && is_alone) {
    lineprof_warn("there is no profile: ", fallback->failure.message);
  }
  if (ending->left_others && is_alone) {
    warn(lp_arena_format(&self->options->arena,
                         "'%s' left processes running, which are sampled no "
                         "longer. Keep it in the foreground, or use 'lineprof "
                         "attach PID'.",
                         self->program));
  }
  return is_alone && (has_profile || fallback->failure.status != LINEPROF_OK);
}

static void report(job *self, const lp_ending *ending) {
  if (finish_fallback(self, ending)) {
    return;
  }
  profiles found = find_profiles(self);
  /* The module tells no witness, but saves its profile like any state. */
  bool unseen = is_unseen(self) && !found.has_fresh_file;
  if (ending->left_others) {
    report_others(self, unseen);
  } else if (unseen && is_for_remote(self)) {
    warn(lp_arena_format(&self->options->arena,
                         "there is no profile: '%s' ended before the remote "
                         "engine's first sample, so no script was seen to run",
                         self->finding.program));
  } else if (unseen) {
    warn(lp_arena_format(
        &self->options->arena,
        "no Lua state was seen in '%s', so there is no profile.%s%s",
        self->finding.program, self->has_explained ? "" : " ",
        self->has_explained ? "" : reason(self)));
  } else {
    warn(describe_profiles(self, found));
  }
}

static bool supervise(job *self, char *const *words, lp_ending *ending,
                      lineprof_error *error) {
  self->finding = lp_examine_command(&self->installation, words);
  consider(self, self->finding);
  self->first_visit = lp_wall_time();
  self->next_look = 1;
  self->fallback.options = self->options;
  return lp_supervise(words, (lp_watcher){visit, hear, self}, ending, error);
}

static int run(const lp_arguments *arguments, lineprof_error *error) {
  if (arguments->operand_count == 0) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "exec needs an application, as in 'lineprof exec -- "
                  "APPLICATION'");
    return LP_EXIT_TROUBLE;
  }
  job self = {.options = lp_read_options(arguments, error),
              .program = arguments->operands[0]};
  lp_ending ending;
  bool ran = self.options != NULL && prepare(&self, error) &&
             supervise(&self, arguments->operands, &ending, error);
  if (ran) {
    report(&self, &ending);
  }
  lp_watch_stop(&self.fallback.watch);
  remove_witness(&self);
  lineprof_options_free(self.options);
  if (ran) {
    lp_end_likewise(&ending);
  }
  return LP_EXIT_TROUBLE;
}

const lp_command lp_exec_command = {
    .name = "exec",
    .operands = "-- APPLICATION [ARGUMENTS...]",
    .summary = "Profile an application that embeds Lua",
    .stops_at_operand = true,
    .list_flags = lp_list_recording_flags,
    .write_details = write_details,
    .run = run,
};
