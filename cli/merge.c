/* `lineprof merge`: adds saved profiles up into one. */
#include "cli/command.h"

#include "compare/since.h"
#include "os/output.h"
#include "profile/file.h"

#include <string.h>

static size_t list_flags(lp_flag *flags) {
  flags[0] = (lp_flag){"out", 'o', "OUT", NULL,
                       "save the sum as OUT, which may be one of the FILEs; - "
                       "is standard output"};
  flags[1] = (lp_flag){
      "since", 0, "EARLIER", NULL,
      "save only what came after this snapshot of the one FILE's recording"};
  return 2;
}

static void write_details(FILE *out) {
  fputs("The profiles need the same engine, clock, language and measures. A "
        "file that ran\nwith several texts is kept once for each. A sum of "
        "different runtimes has no\ninstructions.\n",
        out);
}

static const char *last_value(const lp_arguments *arguments, const char *name) {
  const char *value = NULL;
  for (size_t index = 0; index < arguments->choice_count; index++) {
    const lp_choice *choice = &arguments->choices[index];
    value = strcmp(choice->name, name) == 0 ? choice->value : value;
  }
  return value;
}

static bool merge(const lp_arguments *arguments, lineprof_error *error) {
  const char *out = last_value(arguments, "out");
  if (out == NULL || arguments->operand_count == 0) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "merge needs %s, as in 'lineprof merge -o "
                         "all.lineprof a.lineprof b.lineprof'",
                         out == NULL ? "a name for the sum"
                                     : "profiles to add");
  }
  bool to_file = strcmp(out, "-") != 0;
  if (to_file && !lp_check_writable(out, error)) {
    return false;
  }
  lineprof_profile *sum =
      lp_load_since(last_value(arguments, "since"), arguments->operands,
                    arguments->operand_count, error);
  bool saved = sum != NULL && (to_file ? lineprof_profile_save(sum, out, error)
                                       : lp_profile_write(sum, stdout, error));
  lineprof_profile_free(sum);
  return saved;
}

static int run(const lp_arguments *arguments, lineprof_error *error) {
  return merge(arguments, error) ? LP_EXIT_SUCCESS : LP_EXIT_TROUBLE;
}

const lp_command lp_merge_command = {
    .name = "merge",
    .operands = "-o OUT FILE...",
    .summary = "Add up the profiles of several runs or processes",
    .list_flags = list_flags,
    .write_details = write_details,
    .run = run,
};
