/* The `lineprof` command: picks a subcommand, and reports its failure. */
#include "cli/command.h"

#include "base/text.h"
#include "os/output.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const lp_command *const commands[] = {
    &lp_run_command,    &lp_exec_command,  &lp_attach_command, &lp_top_command,
    &lp_report_command, &lp_merge_command, &lp_diff_command,   NULL};

static void write_overview(FILE *out) {
  fputs("Usage: lineprof COMMAND [options] ...\n\n"
        "Shows which lines of a script take the time, and how often each ran."
        "\n\nCommands:\n",
        out);
  for (const lp_command *const *command = commands; *command; command++) {
    lp_write_help_entry((*command)->name, (*command)->summary, out);
  }
  fputs("\nOptions:\n", out);
  lp_write_help_entry("-h, --help", "show this help", out);
  lp_write_help_entry("    --version", "show the version", out);
  fputs("\n'lineprof COMMAND --help' lists a command's options.\n", out);
}

static const lp_command *find_command(const char *name, lineprof_error *error) {
  for (const lp_command *const *command = commands; *command; command++) {
    if (strcmp((*command)->name, name) == 0) {
      return *command;
    }
  }
  lineprof_fail(error, LINEPROF_ERROR_USAGE,
                "unknown %s '%.200s'; use 'lineprof run SCRIPT' to profile a "
                "script, or see 'lineprof --help'",
                *name == '-' ? "option" : "command", name);
  return NULL;
}

static int run_command(int count, char **values, lineprof_error *error) {
  const lp_command *command = find_command(values[0], error);
  lp_arguments arguments = {0};
  int status = LP_EXIT_TROUBLE;
  if (command != NULL &&
      lp_parse_arguments(command, count, values, &arguments, error)) {
    if (arguments.wants_help) {
      lp_write_help(command, stdout);
      status = LP_EXIT_SUCCESS;
    } else {
      status = command->run(&arguments, error);
    }
  }
  free(arguments.choices);
  return status;
}

static int show_help(const char *topic, lineprof_error *error) {
  if (topic == NULL) {
    write_overview(stdout);
    return LP_EXIT_SUCCESS;
  }
  const lp_command *command = find_command(topic, error);
  if (command == NULL) {
    return LP_EXIT_TROUBLE;
  }
  lp_write_help(command, stdout);
  return LP_EXIT_SUCCESS;
}

static int dispatch(int count, char **values, lineprof_error *error) {
  if (count < 2) {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "no command given; use 'lineprof run SCRIPT' to profile a "
                  "script, or see 'lineprof --help'");
    return LP_EXIT_TROUBLE;
  }
  const char *word = values[1];
  if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) {
    return show_help(values[2], error);
  }
  if (strcmp(word, "--version") == 0) {
    printf("lineprof %s\n", lineprof_version());
    return LP_EXIT_SUCCESS;
  }
  return run_command(count - 1, values + 1, error);
}

/* A message can quote a file's name or bytes, so it is shown like any text. */
static void write_error(const lineprof_error *error) {
  lp_sink sink;
  lp_sink_open(&sink, stderr);
  lp_put(&sink, "lineprof: ");
  lp_put_shown(&sink, lp_text_of(error->message), INT_MAX);
  lp_end_line(&sink);
  lp_sink_close(&sink, NULL);
}

int main(int count, char **values) {
  lineprof_error error = {0};
  int status = dispatch(count, values, &error);
  if (status != LP_EXIT_TROUBLE && (fflush(stdout) != 0 || ferror(stdout))) {
    lp_fail_write(NULL, errno, &error);
    status = LP_EXIT_TROUBLE;
  }
  if (status == LP_EXIT_TROUBLE) {
    write_error(&error);
  }
  return status;
}
