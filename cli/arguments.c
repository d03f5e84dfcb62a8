/* A command's flags, parsed and explained from the same list. */
#include "cli/command.h"

#include "base/arena.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_INDENT = 26, HELP_WIDTH = 79, LONGEST_FLAG = 32 };

/* getopt_long returns this plus the index for a flag with no letter. */
enum { FIRST_LONG_CODE = 256 };

typedef struct flag_list {
  lp_flag flags[LP_MAX_FLAGS + 1]; /* the last is --help */
  char spellings[LP_MAX_FLAGS + 1][LONGEST_FLAG];
  size_t count;
} flag_list;

static void list_flags(const lp_command *command, flag_list *list) {
  list->count = command->list_flags(list->flags);
  list->flags[list->count++] =
      (lp_flag){"help", 'h', NULL, NULL, "show this help"};
  for (size_t index = 0; index < list->count; index++) {
    char *spelling = list->spellings[index];
    snprintf(spelling, LONGEST_FLAG, "%s", list->flags[index].name);
    while ((spelling = strchr(spelling, '_')) != NULL) {
      *spelling = '-';
    }
  }
}

/* ---- Parsing ----------------------------------------------------------- */

typedef struct getopt_tables {
  char letters[2 * (LP_MAX_FLAGS + 1) + 3];
  struct option options[LP_MAX_FLAGS + 2];
} getopt_tables;

static int code_of(const flag_list *list, size_t index) {
  char letter = list->flags[index].letter;
  return letter != 0 ? letter : FIRST_LONG_CODE + (int)index;
}

static void fill_tables(const lp_command *command, const flag_list *list,
                        getopt_tables *tables) {
  char *letter =
      stpcpy(tables->letters, command->stops_at_operand ? "+:" : ":");
  for (size_t index = 0; index < list->count; index++) {
    const lp_flag *flag = &list->flags[index];
    tables->options[index] =
        (struct option){list->spellings[index],
                        flag->argument ? required_argument : no_argument, NULL,
                        code_of(list, index)};
    if (flag->letter != 0) {
      *letter++ = flag->letter;
      letter = stpcpy(letter, flag->argument ? ":" : "");
    }
  }
}

/* Returns `list->count` if no flag has this code. */
static size_t find_flag(const flag_list *list, int code) {
  size_t index = 0;
  while (index < list->count && code_of(list, index) != code) {
    index++;
  }
  return index;
}

/* Explains the failure that getopt_long has just had with `word`. */
static bool fail_flag(const lp_command *command, const flag_list *list,
                      const char *word, lineprof_error *error) {
  size_t index = find_flag(list, optopt);
  if (index == list->count) {
    const char letter[] = {'-', (char)optopt, '\0'};
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "unknown option '%.200s'; 'lineprof %s --help' lists "
                         "the options",
                         optopt != 0 ? letter : word, command->name);
  }
  const char *name = list->spellings[index];
  const char *argument = list->flags[index].argument;
  return argument == NULL
             ? lineprof_fail(error, LINEPROF_ERROR_USAGE,
                             "option '--%s' takes no value; give it alone",
                             name)
             : lineprof_fail(error, LINEPROF_ERROR_USAGE,
                             "option '--%s' needs a value, as in --%s %s", name,
                             name, argument);
}

/*
 * getopt_long accepts any unique beginning of a name. A command line that used
 * one would break as soon as a later release added a similar flag.
 */
static bool check_spelling(const char *name, char **values,
                           lineprof_error *error) {
  const char *word = values[optind - (optarg == values[optind - 1] ? 2 : 1)];
  int length = (int)strcspn(word, "=");
  return (size_t)length == strlen("--") + strlen(name) ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "unknown option '%.*s'; write '--%s' in full", length,
                       word, name);
}

static bool add_choice(lp_arguments *arguments, size_t *capacity,
                       lp_choice choice) {
  if (arguments->choice_count == *capacity) {
    *capacity = 2 * *capacity + 8;
    lp_choice *grown = realloc(arguments->choices, *capacity * sizeof *grown);
    if (grown == NULL) {
      return false;
    }
    arguments->choices = grown;
  }
  arguments->choices[arguments->choice_count++] = choice;
  return true;
}

static bool is_operand(const lp_command *command, const char *word) {
  return command->operand_letters != NULL && word != NULL && word[0] == '-' &&
         word[1] != '\0' && strchr(command->operand_letters, word[1]) != NULL;
}

bool lp_parse_arguments(const lp_command *command, int count, char **values,
                        lp_arguments *arguments, lineprof_error *error) {
  flag_list list;
  getopt_tables tables = {0};
  list_flags(command, &list);
  fill_tables(command, &list, &tables);
  *arguments = (lp_arguments){0};
  size_t capacity = 0;
  for (int code = 0, named = -1;
       !is_operand(command, values[optind]) &&
       (code = getopt_long(count, values, tables.letters, tables.options,
                           &named)) != -1;
       named = -1) {
    size_t index = find_flag(&list, code);
    if (index == list.count) {
      return fail_flag(command, &list, values[optind - 1], error);
    }
    if (named >= 0 && !check_spelling(list.spellings[index], values, error)) {
      return false;
    }
    const lp_flag *flag = &list.flags[index];
    arguments->wants_help |= index == list.count - 1;
    if (!add_choice(arguments, &capacity,
                    (lp_choice){flag->name, flag->argument ? optarg : NULL})) {
      return lp_out_of_memory(error);
    }
  }
  arguments->operands = values + optind;
  arguments->operand_count = (size_t)(count - optind);
  return true;
}

/* ---- Help -------------------------------------------------------------- */

void lp_write_help_entry(const char *term, const char *description, FILE *out) {
  int column = fprintf(out, "  %s", term);
  bool fresh = true;
  while (*description != '\0') {
    int length = (int)strcspn(description, " ");
    if (fresh ? column >= HELP_INDENT - 1 : column + 1 + length > HELP_WIDTH) {
      fputc('\n', out);
      column = 0;
    }
    int padding = column < HELP_INDENT ? HELP_INDENT - column : 1;
    column += fprintf(out, "%*s%.*s", padding, "", length, description);
    description += length + (description[length] == ' ');
    fresh = false;
  }
  fputc('\n', out);
}

static void write_flag(const lp_flag *flag, const char *spelling, FILE *out) {
  const char letter[] = {'-', flag->letter, ',', '\0'};
  char term[128];
  char description[256];
  snprintf(term, sizeof term, "%3s --%.32s%s%s", flag->letter ? letter : "",
           spelling, flag->argument ? " " : "",
           flag->argument ? flag->argument : "");
  snprintf(description, sizeof description,
           flag->fallback ? "%s (default: %s)" : "%s", flag->help,
           flag->fallback);
  lp_write_help_entry(term, description, out);
}

void lp_write_help(const lp_command *command, FILE *out) {
  flag_list list;
  list_flags(command, &list);
  fprintf(out, "Usage: lineprof %s [options] %s\n\n%s.\n\nOptions:\n",
          command->name, command->operands, command->summary);
  for (size_t index = 0; index < list.count; index++) {
    write_flag(&list.flags[index], list.spellings[index], out);
  }
  fputc('\n', out);
  command->write_details(out);
}
