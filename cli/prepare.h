/* What `run` and `exec` both do before they start a program. */
#ifndef LINEPROF_CLI_PREPARE_H
#define LINEPROF_CLI_PREPARE_H

#include "base/arena.h"
#include "cli/command.h"

size_t lp_list_recording_flags(lp_flag *flags);

/* Returns the options that the flags chose, or NULL. */
lineprof_options *lp_read_options(const lp_arguments *arguments,
                                  lineprof_error *error);

/* Returns 0 if `path` is a file that allows access() `mode`, or an errno. */
int lp_probe_file(const char *path, int mode);

/*
 * Leaves `*name` as it is if no directory on PATH has such a file. It fails
 * only when out of memory.
 */
bool lp_search_path(const char **name, int mode, lp_arena *arena);

/* Without its folder. */
const char *lp_name_of(const char *path);

/* The file that the profile of `program` goes to; NULL when out of memory. */
const char *lp_profile_name(lineprof_options *options, const char *program);

/* Fails now, rather than after a long run, if an output cannot be written. */
bool lp_check_outputs(lineprof_options *options, const char *program,
                      lineprof_error *error);

/* Puts the options in the LINEPROF variable. */
bool lp_export_options(const lineprof_options *options, lineprof_error *error);

#endif
