/* `lineprof run`: checks all that it can, then becomes the profiled script. */
#include "cli/command.h"

#include "cli/launch.h"
#include "cli/launch_python.h"
#include "cli/prepare.h"
#include "options/options.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static size_t list_flags(lp_flag *flags) {
  flags[0] = lp_launch_flag;
  return 1 + lp_list_recording_flags(flags + 1);
}

static void write_details(FILE *out) {
  fputs("Options end at SCRIPT, which is a file, a name on PATH, or - for "
        "standard\ninput. The LINEPROF variable takes the same options but "
        "--lua, as in\n"
        "LINEPROF=clock=cpu,max_paths=500.\n\n",
        out);
  fputs(lp_launch_help, out);
  fputs("\nA Python script, folder or archive runs on python3, and so do -m "
        "MODULE and\n-c CODE in place of SCRIPT.\n",
        out);
}

static bool find_script(const char **script, lp_arena *arena,
                        lineprof_error *error) {
  const char *name = *script;
  int cause = strcmp(name, "-") == 0 ? 0 : lp_probe_file(name, R_OK);
  bool search = (cause == ENOENT || cause == EISDIR) && !strchr(name, '/');
  if (search && !lp_search_path(script, R_OK, arena)) {
    return lp_out_of_memory(error);
  }
  return cause == 0 || *script != name ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "cannot read the script '%.700s'%s: %s; give the path "
                       "of a script",
                       name, search ? ", here or on PATH" : "",
                       strerror(cause));
}

/* Takes the launcher's flag out, which leaves the recording's options. */
static const char *take_choice(lp_arguments *arguments) {
  const char *value = NULL;
  size_t kept = 0;
  for (size_t index = 0; index < arguments->choice_count; index++) {
    lp_choice choice = arguments->choices[index];
    if (strcmp(choice.name, lp_launch_flag.name) == 0) {
      value = choice.value;
    } else {
      arguments->choices[kept++] = choice;
    }
  }
  arguments->choice_count = kept;
  return value;
}

static bool start(const lp_arguments *arguments, const char *choice,
                  lineprof_options *options, lineprof_error *error) {
  if (arguments->operand_count == 0) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "run needs a script, as in 'lineprof run SCRIPT'");
  }
  if (choice == NULL &&
      lp_is_for_python(arguments->operands[0], &options->arena)) {
    return lp_launch_python(arguments, &options->arena, error);
  }
  lp_script script = {.path = arguments->operands[0],
                      .arguments = arguments->operands + 1,
                      .count = arguments->operand_count - 1,
                      .choice = choice,
                      .quiet = options->values[LP_OPTION_QUIET] != NULL};
  lp_arena *arena = &options->arena;
  return find_script(&script.path, arena, error) &&
         lp_check_outputs(options, script.path, error) &&
         lp_export_options(options, error) && lp_launch(&script, arena, error);
}

static int run(const lp_arguments *given, lineprof_error *error) {
  lp_arguments arguments = *given;
  const char *choice = take_choice(&arguments);
  lineprof_options *options = lp_read_options(&arguments, error);
  if (options != NULL) {
    start(&arguments, choice, options, error);
  }
  lineprof_options_free(options);
  return LP_EXIT_TROUBLE;
}

const lp_command lp_run_command = {
    .name = "run",
    .operands = "SCRIPT [ARGUMENTS...]",
    .summary = "Run a script and save its profile",
    .stops_at_operand = true,
    .operand_letters = "cm",
    .list_flags = list_flags,
    .write_details = write_details,
    .run = run,
};
