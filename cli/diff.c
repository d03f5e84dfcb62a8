/* `lineprof diff`: compares two saved profiles, and can gate a build on it. */
#include "cli/command.h"

#include "cli/old_profiles.h"
#include "compare/diff.h"
#include "compare/merge.h"
#include "report/view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_FLAGGED = 1, LARGEST_PERCENT = 1000000000 };

static size_t list_flags(lp_flag *flags) {
  size_t count = 0;
  flags[count++] = (lp_flag){"fail_above", 0, "PERCENT", NULL,
                             "fail only if the work grew by more than this: "
                             "instructions if both have them, else hits"};
  for (int index = 0; index < LP_SETTING_COUNT; index++) {
    const lp_setting_info *info = &lp_setting_table[index];
    lp_flag flag = {info->name, 0, info->argument, info->fallback, info->help};
    if (strcmp(flag.name, "top") == 0) {
      flag.help = "how many changed lines and functions to show";
    } else if (strcmp(flag.name, "color") == 0) {
      flag.help = "auto means on a terminal, unless NO_COLOR is set";
    } else if (strcmp(flag.name, "include") != 0 &&
               strcmp(flag.name, "exclude") != 0) {
      continue;
    }
    flags[count++] = flag;
  }
  return count;
}

static void write_details(FILE *out) {
  fputs("Exit status:\n", out);
  lp_write_help_entry("0", "no count differs, or the gate passed", out);
  lp_write_help_entry("1", "some count differs, or the gate failed", out);
  lp_write_help_entry("2", "trouble, such as a gate on profiles without counts",
                      out);
  fputs("Time never decides the status, and neither do the filters.\n", out);
}

static bool set_limit(lp_diff *diff, const char *value, lineprof_error *error) {
  char *end = NULL;
  double percent = strtod(value, &end);
  size_t length = (size_t)(end - value);
  if (length == 0 || length != strspn(value, "0123456789.") ||
      end[*end == '%'] != '\0' || percent > LARGEST_PERCENT) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "bad value '%.200s' for --fail-above; use a "
                         "percentage of 0 or more, such as 2 or 0.5",
                         value);
  }
  diff->gated = true;
  diff->limit = llround(percent * LP_STEPS_PER_PERCENT);
  return true;
}

static bool read_request(const lp_arguments *arguments, lp_diff *diff,
                         lineprof_view *view, lineprof_error *error) {
  for (size_t index = 0; index < arguments->choice_count; index++) {
    const lp_choice *choice = &arguments->choices[index];
    if (!(strcmp(choice->name, "fail_above") == 0
              ? set_limit(diff, choice->value, error)
              : lineprof_view_set(view, choice->name, choice->value, error))) {
      return false;
    }
  }
  return arguments->operand_count == LP_SIDES ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "diff needs two profiles and was given %zu; name the "
                       "old and then the new, and use 'lineprof merge' to add "
                       "up several",
                       arguments->operand_count);
}

static int run(const lp_arguments *arguments, lineprof_error *error) {
  lineprof_view *view = lineprof_view_new();
  lineprof_profile *profiles[LP_SIDES] = {NULL, NULL};
  lp_diff diff = {.view = view};
  bool done = view == NULL ? lp_out_of_memory(error)
                           : read_request(arguments, &diff, view, error);
  for (int side = 0; done && side < LP_SIDES; side++) {
    diff.names[side] = arguments->operands[side];
    profiles[side] = lp_load_operand(diff.names[side], error);
    diff.profiles[side] = profiles[side];
    done = profiles[side] != NULL;
    if (done) {
      lp_complete_old_profile(profiles[side]);
    }
  }
  bool flagged = false;
  done = done && lp_write_diff(&diff, stdout, &flagged, error);
  lineprof_profile_free(profiles[LP_OLD]);
  lineprof_profile_free(profiles[LP_NEW]);
  lineprof_view_free(view);
  if (!done) {
    return LP_EXIT_TROUBLE;
  }
  return flagged ? EXIT_FLAGGED : LP_EXIT_SUCCESS;
}

const lp_command lp_diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "Show what changed between two profiles",
    .list_flags = list_flags,
    .write_details = write_details,
    .run = run,
};
