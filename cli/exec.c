/* `lineprof exec`: runs an application on the wired library, and watches it. */
#include "cli/command.h"

#include "cli/launch.h"
#include "cli/prepare.h"
#include "cli/supervise.h"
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

typedef struct job {
  lineprof_options *options;
  const char *program; /* its path */
  const char *library;
  const char *out;
  char *witness_folder;
  char *witness; /* a file that each state writes to */
  struct timespec started;
} job;

static void write_details(FILE *out) {
  fprintf(out,
          "The application, a plug-in of it or a child must link %s.\n"
          "The profile is APPLICATION.lineprof; other processes add .PID to "
          "that name,\nand further states .N. Input, signals and the exit "
          "status are passed on.\n",
          lp_library_name);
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
         (self->library = lp_substitute_library(arena, error)) != NULL &&
         make_witness(self, error);
}

/* ---- After ------------------------------------------------------------- */

typedef struct profiles {
  size_t fresh;
  size_t older;
  bool has_plain; /* one of the fresh has no suffix */
} profiles;

static bool is_before(struct timespec one, struct timespec other) {
  return one.tv_sec != other.tv_sec ? one.tv_sec < other.tv_sec
                                    : one.tv_nsec < other.tv_nsec;
}

/* Counts the files called `name`, with or without .PID and .N. */
static profiles count_profiles(DIR *folder, const char *name,
                               struct timespec started) {
  profiles found = {0};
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
      found.has_plain |= !old && *suffix == '\0';
    }
  }
  return found;
}

/* A server's own standard error, where the states report, is often a log. */
static const char *describe_profiles(const job *self, lp_arena *arena) {
  const char *name = strrchr(self->out, '/') + 1;
  const char *path =
      lp_arena_bytes(arena, self->out, (size_t)(name - self->out));
  DIR *folder = path != NULL ? opendir(path) : NULL;
  if (folder == NULL) {
    return NULL;
  }
  profiles found = count_profiles(folder, name, self->started);
  closedir(folder);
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
  if (self->options->values[LP_OPTION_QUIET] != NULL ||
      (found.fresh == 1 && found.has_plain)) {
    return NULL;
  }
  return lp_arena_format(
      arena, "%zu saved, one for each state and process, as %s*. %s",
      found.fresh, self->out,
      found.older > 0 ? "Files of an earlier run match that too."
                      : "'lineprof report' adds up the files it is given.");
}

static void report(const job *self, const lp_ending *ending) {
  lp_arena *arena = &self->options->arena;
  struct stat witness;
  /* A witness that the application has removed proves nothing. */
  bool unseen = self->witness != NULL && stat(self->witness, &witness) == 0 &&
                witness.st_size == 0;
  const char *message = NULL;
  if (ending->left_others &&
      (unseen || self->options->values[LP_OPTION_QUIET] == NULL)) {
    message = lp_arena_format(arena,
                              "'%s' left processes running%s. Each one that "
                              "runs Lua saves %s.PID when it ends.",
                              self->program,
                              unseen ? ", and no Lua state was seen yet" : "",
                              self->out);
  } else if (unseen) {
    const char *reason = lp_explain_unseen(self->program, self->library, arena);
    message = lp_arena_format(
        arena, "no Lua state was seen in '%s', so there is no profile. %s",
        self->program, reason != NULL ? reason : "");
  } else if (!ending->left_others && !lp_descriptor_in(self->out).is_named) {
    message = describe_profiles(self, arena);
  }
  if (message != NULL) {
    lineprof_warn("", message);
  }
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
             lp_supervise(arguments->operands, &ending, error);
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
