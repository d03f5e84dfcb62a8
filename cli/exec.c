/* `lineprof exec`: runs an application on the wired library, and watches it. */
#include "cli/command.h"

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
} job;

static void write_details(FILE *out) {
  fputs("The application, a plug-in of it or a child must link a shared Lua "
        "5.1 to 5.5,\nsuch as liblua5.3.so.0 or liblua5.3-c++.so.0. Otherwise "
        "exec says what to try.\n"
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
         fix_outputs(self, error) && lp_export_options(self->options, error) &&
         lp_find_installation(&self->installation, arena, error) &&
         lp_substitute_libraries(&self->installation, error) &&
         make_witness(self, error);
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

/* A server's user should not have to stop it to learn that nothing was seen. */
static void consider(job *self, lp_finding finding) {
  if (self->has_explained || finding.outlook == LP_OUTLOOK_OPEN) {
    return;
  }
  bool is_hopeless = finding.outlook == LP_OUTLOOK_HOPELESS;
  self->finding = finding;
  self->has_explained = is_hopeless || !is_quiet(self);
  if (self->has_explained) {
    warn(lp_arena_format(&self->options->arena, "'%s' %s be profiled. %s",
                         finding.program, is_hopeless ? "cannot" : "may not",
                         reason(self)));
  }
}

/* Plug-ins and children show which Lua they use only once they run. */
static bool look(void *context, long child, int64_t seconds) {
  job *self = context;
  if (self->has_explained || !is_unseen(self)) {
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

static void report(job *self, const lp_ending *ending) {
  profiles found = find_profiles(self);
  /* The module tells no witness, but saves its profile like any state. */
  bool unseen = is_unseen(self) && !found.has_fresh_file;
  if (ending->left_others) {
    report_others(self, unseen);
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
  return lp_supervise(words, (lp_watcher){look, self}, ending, error);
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
    .summary = "Profile an application that links Lua",
    .stops_at_operand = true,
    .list_flags = lp_list_recording_flags,
    .write_details = write_details,
    .run = run,
};
