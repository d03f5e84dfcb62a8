/* `lineprof run`: checks all that it can, then becomes the profiled script. */
#include "cli/command.h"

#include "cli/launch.h"
#include "cli/prepare.h"
#include "options/options.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void write_details(FILE *out) {
  fputs("Options end at SCRIPT, which is a file, a name on PATH, or - for "
        "standard\ninput. The LINEPROF variable takes the same options, as in\n"
        "LINEPROF=clock=cpu,max_paths=500.\n\n",
        out);
  fputs(lp_launch_help, out);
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

static bool start(const lp_arguments *arguments, lineprof_options *options,
                  lineprof_error *error) {
  const char *script = arguments->operands[0];
  if (script == NULL) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "run needs a script, as in 'lineprof run SCRIPT'");
  }
  lp_arena *arena = &options->arena;
  return find_script(&script, arena, error) &&
         lp_check_outputs(options, script, error) &&
         lp_export_options(options, error) &&
         lp_launch(script, arguments->operands + 1,
                   arguments->operand_count - 1, arena, error);
}

static int run(const lp_arguments *arguments, lineprof_error *error) {
  lineprof_options *options = lp_read_options(arguments, error);
  if (options != NULL) {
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
    .list_flags = lp_list_recording_flags,
    .write_details = write_details,
    .run = run,
};
