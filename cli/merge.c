/* `lineprof merge`: adds saved profiles up into one. */
#include "cli/command.h"

#include "compare/merge.h"
#include "os/output.h"
#include "profile/file.h"

#include <string.h>

static size_t list_flags(lp_flag *flags) {
  flags[0] = (lp_flag){"out", 'o', "OUT", NULL,
                       "save the sum as OUT, which may be one of the FILEs; - "
                       "is standard output"};
  return 1;
}

static void write_details(FILE *out) {
  fputs("The profiles need the same engine, clock, language and measures. A "
        "file that ran\nwith several texts is kept once for each. A sum of "
        "different runtimes has no\ninstructions.\n",
        out);
}

static bool merge(const lp_arguments *arguments, lineprof_error *error) {
  if (arguments->choice_count == 0 || arguments->operand_count == 0) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "merge needs %s, as in 'lineprof merge -o "
                         "all.lineprof a.lineprof b.lineprof'",
                         arguments->choice_count == 0 ? "a name for the sum"
                                                      : "profiles to add");
  }
  const char *out = arguments->choices[arguments->choice_count - 1].value;
  bool to_file = strcmp(out, "-") != 0;
  if (to_file && !lp_check_writable(out, error)) {
    return false;
  }
  lineprof_profile *sum =
      lp_load_sum(arguments->operands, arguments->operand_count, error);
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
