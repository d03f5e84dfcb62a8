/* The flags that `attach` and `top` share. */
#ifndef LINEPROF_CLI_ATTACHING_H
#define LINEPROF_CLI_ATTACHING_H

#include "cli/command.h"
#include "hosts/lua-remote/remote.h"

typedef struct lp_attaching {
  lp_remote_plan plan;
  int64_t duration_ns;       /* 0: no limit */
  lineprof_options *options; /* the caller's to free, even after a failure */
} lp_attaching;

/* Lists the shared flags, and the recording options with these names. */
size_t lp_list_attaching_flags(lp_flag *flags, const char *const *options);

/* Leaves out the flag called `own`, which may be NULL. */
bool lp_read_attaching(lp_attaching *attaching, const lp_arguments *arguments,
                       const char *own, lineprof_error *error);

bool lp_read_seconds(const lp_choice *choice, int64_t *time_ns,
                     lineprof_error *error);

/* Returns 0 unless the word is a plain number that could be a process's id. */
long lp_process_named(const char *word);

/* When the duration will have passed, if it starts now. */
int64_t lp_end_of(const lp_attaching *attaching);

#endif
