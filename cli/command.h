/* What a subcommand of `lineprof` is. Each has a file, and a row in main.c. */
#ifndef LINEPROF_CLI_COMMAND_H
#define LINEPROF_CLI_COMMAND_H

#include <lineprof/lineprof.h>

enum { LP_EXIT_SUCCESS = 0, LP_EXIT_TROUBLE = 2 };

enum { LP_MAX_FLAGS = 32 };

typedef lineprof_option_info lp_flag;

typedef struct lp_choice {
  const char *name;  /* the flag's */
  const char *value; /* NULL if it takes none */
} lp_choice;

typedef struct lp_arguments {
  lp_choice *choices; /* in the order given */
  size_t choice_count;
  char **operands; /* followed by NULL */
  size_t operand_count;
  bool wants_help;
} lp_arguments;

typedef struct lp_command {
  const char *name;
  const char *operands; /* as help shows them */
  const char *summary;
  bool stops_at_operand;       /* what follows the first operand is not ours */
  const char *operand_letters; /* of others' flags that count as operands */

  /* Fills in at most LP_MAX_FLAGS flags, and returns how many. */
  size_t (*list_flags)(lp_flag *flags);

  /* Writes what help says after the options. */
  void (*write_details)(FILE *out);

  /* Returns the exit status. With LP_EXIT_TROUBLE, it has filled `error`. */
  int (*run)(const lp_arguments *arguments, lineprof_error *error);
} lp_command;

extern const lp_command lp_run_command;
extern const lp_command lp_exec_command;
extern const lp_command lp_attach_command;
extern const lp_command lp_top_command;
extern const lp_command lp_report_command;
extern const lp_command lp_merge_command;
extern const lp_command lp_diff_command;

/*
 * Sorts `values`, which start with the command's name, into flags and
 * operands. The caller frees `arguments->choices`, even after a failure.
 */
bool lp_parse_arguments(const lp_command *command, int count, char **values,
                        lp_arguments *arguments, lineprof_error *error);

void lp_write_help(const lp_command *command, FILE *out);

/* Writes a term and its description, wrapped, as help's lists have them. */
void lp_write_help_entry(const char *term, const char *description, FILE *out);

#endif
