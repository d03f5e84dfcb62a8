/* `lineprof run`: checks all that it can, then becomes the profiled script. */
#include "cli/command.h"

#include "base/output.h"
#include "cli/launch.h"
#include "record/options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static size_t list_flags(lp_flag *flags) {
  _Static_assert((int)LP_OPTION_COUNT <= LP_MAX_FLAGS, "raise LP_MAX_FLAGS");
  for (int option = 0; option < LP_OPTION_COUNT; option++) {
    const lp_option_info *info = &lp_option_table[option];
    flags[option] = (lp_flag){info->name, info->letter, info->argument,
                              info->fallback, info->help};
  }
  return LP_OPTION_COUNT;
}

static void write_details(FILE *out) {
  fputs("Options end at SCRIPT, which is a file, a name on PATH, or - for "
        "standard\ninput. The LINEPROF variable takes the same options, as in\n"
        "LINEPROF=clock=cpu,max_paths=500.\n\n",
        out);
  fputs(lp_launch_help, out);
}

/* Returns 0 if `path` could be a script, and otherwise an errno. */
static int probe_script(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
    return errno;
  }
  return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

/* Leaves `*script` as it is if no directory on PATH has it. */
static bool search_path(const char **script, lp_arena *arena) {
  const char *rest = getenv("PATH");
  while (rest != NULL && *rest != '\0') {
    size_t length = strcspn(rest, ":");
    const char *path =
        lp_arena_format(arena, "%.*s/%s", (int)length, rest, *script);
    if (path == NULL) {
      return false;
    }
    if (length > 0 && probe_script(path) == 0) {
      *script = path;
      break;
    }
    rest += length + (rest[length] == ':');
  }
  return true;
}

static bool find_script(const char **script, lp_arena *arena,
                        lineprof_error *error) {
  const char *name = *script;
  int cause = strcmp(name, "-") == 0 ? 0 : probe_script(name);
  bool search = (cause == ENOENT || cause == EISDIR) && !strchr(name, '/');
  if (search && !search_path(script, arena)) {
    return lp_out_of_memory(error);
  }
  return cause == 0 || *script != name ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "cannot read the script '%.700s'%s: %s; give the path "
                       "of a script",
                       name, search ? ", here or on PATH" : "",
                       strerror(cause));
}

static bool check_outputs(const lineprof_options *options, const char *script,
                          lp_arena *arena, lineprof_error *error) {
  const char *out = options->values[LP_OPTION_OUT];
  const char *listing = options->values[LP_OPTION_LISTING];
  if (out == NULL) {
    const char *slash = strrchr(script, '/');
    out = lp_arena_format(arena, "%s.lineprof", slash ? slash + 1 : script);
  }
  if (out == NULL) {
    return lp_out_of_memory(error);
  }
  return lp_check_output(out, script, error) &&
         (listing == NULL || strcmp(listing, "-") == 0 ||
          lp_check_output(listing, script, error));
}

static bool export_options(const lineprof_options *options,
                           lineprof_error *error) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (out == NULL) {
    return lp_out_of_memory(error);
  }
  lp_options_write(options, out);
  bool written = !ferror(out);
  bool exported = fclose(out) == 0 && written && text != NULL &&
                  setenv("LINEPROF", text, 1) == 0;
  free(text);
  /* This run is nobody's child, even if a profiled program started it. */
  unsetenv("LINEPROF_ROOT");
  return exported || lp_out_of_memory(error);
}

static bool start(const lp_arguments *arguments, lineprof_options *options,
                  lineprof_error *error) {
  for (size_t index = 0; index < arguments->choice_count; index++) {
    const lp_choice *choice = &arguments->choices[index];
    if (!lineprof_options_set(options, choice->name, choice->value, error)) {
      return false;
    }
  }
  const char *script = arguments->operands[0];
  if (script == NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "run needs a script, as in 'lineprof run SCRIPT'");
  }
  lp_arena *arena = &options->arena;
  return find_script(&script, arena, error) &&
         check_outputs(options, script, arena, error) &&
         export_options(options, error) &&
         lp_launch(script, arguments->operands + 1,
                   arguments->operand_count - 1, arena, error);
}

static int run(const lp_arguments *arguments, lineprof_error *error) {
  lineprof_options *options = lineprof_options_new(NULL);
  if (options == NULL) {
    lp_out_of_memory(error);
  } else {
    start(arguments, options, error);
  }
  lineprof_options_free(options);
  return LP_EXIT_TROUBLE;
}

const lp_command lp_run_command = {
    .name = "run",
    .operands = "SCRIPT [ARGUMENTS...]",
    .summary = "Run a script and save its profile",
    .stops_at_operand = true,
    .list_flags = list_flags,
    .write_details = write_details,
    .run = run,
};
