/* `lineprof report`: writes the sum of saved profiles in one of the formats. */
#include "cli/command.h"

#include "cli/old_profiles.h"
#include "compare/since.h"
#include "os/output.h"
#include "report/format.h"
#include "report/view.h"

#include <string.h>
#include <unistd.h>

/* The first is the default. */
static const lp_format formats[] = {
    {"listing", "the hottest lines and functions, then the annotated source",
     lineprof_write_listing, false},
    {"json", "the figures per line and function, for programs",
     lineprof_write_json, false},
    {0},
};

/* Returns NULL past the last one. */
static const lp_format *format_at(size_t index) {
  static const lp_format *const tables[] = {
      formats, lp_terminal_formats, lp_html_formats, lp_export_formats, NULL};
  for (size_t table = 0; tables[table] != NULL; table++) {
    for (const lp_format *format = tables[table]; format->name; format++) {
      if (index-- == 0) {
        return format;
      }
    }
  }
  return NULL;
}

typedef struct request {
  const lp_format *format;
  const char *out; /* NULL for standard output */
  const char *since;
  lineprof_view *view;
  lineprof_profile *profile;
} request;

static size_t list_flags(lp_flag *flags) {
  _Static_assert(LP_SETTING_COUNT + 3 <= LP_MAX_FLAGS, "raise LP_MAX_FLAGS");
  size_t count = 0;
  flags[count++] = (lp_flag){"format", 'f', "FORMAT", formats[0].name,
                             "one of the formats below"};
  flags[count++] = (lp_flag){"out", 'o', "OUT", NULL,
                             "write to OUT instead of standard output"};
  flags[count++] = (lp_flag){
      "since", 0, "EARLIER", NULL,
      "show only what came after this snapshot of the same recording"};
  for (int index = 0; index < LP_SETTING_COUNT; index++) {
    const lp_setting_info *info = &lp_setting_table[index];
    flags[count++] =
        (lp_flag){info->name, 0, info->argument, info->fallback, info->help};
  }
  return count;
}

static void write_details(FILE *out) {
  fputs("Formats:\n", out);
  for (size_t index = 0; format_at(index) != NULL; index++) {
    lp_write_help_entry(format_at(index)->name, format_at(index)->help, out);
  }
}

static bool choose_format(request *wanted, const char *name,
                          lineprof_error *error) {
  char known[256];
  size_t used = 0;
  for (size_t index = 0; format_at(index) != NULL; index++) {
    if (strcmp(format_at(index)->name, name) == 0) {
      wanted->format = format_at(index);
      return true;
    }
    used += (size_t)snprintf(known + used, sizeof known - used, "%s%s",
                             index ? ", " : "", format_at(index)->name);
  }
  return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "unknown format '%.200s'; the formats are %s", name,
                       known);
}

static bool apply_choice(request *wanted, const lp_choice *choice,
                         lineprof_error *error) {
  if (strcmp(choice->name, "format") == 0) {
    return choose_format(wanted, choice->value, error);
  }
  if (strcmp(choice->name, "out") == 0) {
    wanted->out = strcmp(choice->value, "-") == 0 ? NULL : choice->value;
    return true;
  }
  if (strcmp(choice->name, "since") == 0) {
    wanted->since = choice->value;
    return true;
  }
  return lineprof_view_set(wanted->view, choice->name, choice->value, error);
}

/* The settings that only some formats follow. Lists end at a NULL. */
static const struct partial_setting {
  const char *name;
  const char *formats[8];
} partial_settings[] = {
    {"all",
     {"listing", "spans", "functions", "tree", "bytecode", "jit", "memory"}},
    {"top",
     {"listing", "spans", "functions", "tree", "bytecode", "jit", "memory"}},
    {"threshold", {"listing", "tree", "bytecode"}},
    {"sort", {"functions", "bytecode", "memory"}},
    {"function", {"functions", "tree", "bytecode"}},
    {0},
};

/* A report that ignored an option would pass for one that followed it. */
static bool check_followed(const lp_format *format, const char *option,
                           lineprof_error *error) {
  const struct partial_setting *setting = partial_settings;
  while (setting->name != NULL && strcmp(setting->name, option) != 0) {
    setting++;
  }
  char others[64];
  size_t used = 0;
  for (const char *const *name = setting->formats; *name != NULL; name++) {
    if (strcmp(*name, format->name) == 0) {
      return true;
    }
    used += (size_t)snprintf(others + used, sizeof others - used, "%s%s",
                             used ? "|" : "", *name);
  }
  return used == 0 ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "the %s format has no use for --%s; drop it, or use "
                       "--format %s",
                       format->name, option, others);
}

static bool write_report(const void *subject, FILE *out,
                         lineprof_error *error) {
  const request *wanted = subject;
  if (wanted->format->binary && isatty(fileno(out))) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "the %s format is binary, and not for a terminal; "
                         "name a file with -o, or redirect the output",
                         wanted->format->name);
  }
  return wanted->format->write(wanted->profile, wanted->view, out, error);
}

static bool check_operands(const request *wanted, const lp_arguments *arguments,
                           lineprof_error *error) {
  for (char **in = arguments->operands; wanted->out && *in != NULL; in++) {
    if (!lp_check_output(wanted->out, *in, error)) {
      return false;
    }
  }
  if (wanted->out && wanted->since &&
      !lp_check_distinct(wanted->out, wanted->since, error)) {
    return false;
  }
  return arguments->operand_count > 0 ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "report needs one profile or more; name the .lineprof "
                       "file that a run saved");
}

static bool fulfil(request *wanted, const lp_arguments *arguments,
                   lineprof_error *error) {
  for (size_t index = 0; index < arguments->choice_count; index++) {
    if (!apply_choice(wanted, &arguments->choices[index], error)) {
      return false;
    }
  }
  for (size_t index = 0; index < arguments->choice_count; index++) {
    if (!check_followed(wanted->format, arguments->choices[index].name,
                        error)) {
      return false;
    }
  }
  if (!check_operands(wanted, arguments, error) ||
      !(wanted->profile = lp_load_since(wanted->since, arguments->operands,
                                        arguments->operand_count, error))) {
    return false;
  }
  lp_complete_old_profile(wanted->profile);
  return wanted->out == NULL
             ? write_report(wanted, stdout, error)
             : lp_write_file(wanted->out, write_report, wanted, error);
}

static int run(const lp_arguments *arguments, lineprof_error *error) {
  request wanted = {.format = &formats[0], .view = lineprof_view_new()};
  bool done = wanted.view == NULL ? lp_out_of_memory(error)
                                  : fulfil(&wanted, arguments, error);
  lineprof_profile_free(wanted.profile);
  lineprof_view_free(wanted.view);
  return done ? LP_EXIT_SUCCESS : LP_EXIT_TROUBLE;
}

const lp_command lp_report_command = {
    .name = "report",
    .operands = "FILE...",
    .summary = "Show a saved profile, or the sum of several",
    .list_flags = list_flags,
    .write_details = write_details,
    .run = run,
};
