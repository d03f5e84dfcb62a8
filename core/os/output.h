/* Writing a file so that a reader sees the old one or the whole new one. */
#ifndef LINEPROF_OS_OUTPUT_H
#define LINEPROF_OS_OUTPUT_H

#include <lineprof/lineprof.h>

/* Writes the contents. The caller notices errors of the stream itself. */
typedef bool lp_writer(const void *subject, FILE *out, lineprof_error *error);

/*
 * Replaces `path` atomically, with the same owner and mode, and follows a
 * symbolic link. It writes in place to a device, a pipe, a descriptor such as
 * /dev/fd/3, and a file that it may write but cannot replace with its like.
 */
bool lp_write_file(const char *path, lp_writer *write, const void *subject,
                   lineprof_error *error);

/*
 * Writes to an open stream and flushes it. Here, as in lp_write_file, a closed
 * pipe or the limit on file size is an error, and never a signal that would
 * end the profiled program.
 */
bool lp_write_stream(FILE *out, lp_writer *write, const void *subject,
                     lineprof_error *error);

/* Writes nothing once the program has closed or redirected standard error. */
void lp_write_standard_error(lp_writer *write, const void *subject);

/* Checks that lp_write_file could replace `path`, and leaves nothing behind. */
bool lp_check_writable(const char *path, lineprof_error *error);

/* Refuses a `path` that is the file `input` itself. */
bool lp_check_distinct(const char *path, const char *input,
                       lineprof_error *error);

/* Checks both. */
bool lp_check_output(const char *path, const char *input,
                     lineprof_error *error);

#endif
