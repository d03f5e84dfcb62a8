/* What the start of a script's file says about how to run it. */
#ifndef LINEPROF_CLI_SCRIPT_HEAD_H
#define LINEPROF_CLI_SCRIPT_HEAD_H

#include <stdbool.h>

typedef struct lp_script_head {
  char command[256]; /* after the #!, or empty; Linux reads no more either */
  bool is_executable_format;
} lp_script_head;

/* Only a regular file is read, so that a pipe keeps its input. */
lp_script_head lp_read_script_head(const char *path);

#endif
