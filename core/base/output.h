/* Writing a file so that a reader sees either the old one or the whole new one.
 */
#ifndef LINEPROF_BASE_OUTPUT_H
#define LINEPROF_BASE_OUTPUT_H

#include <lineprof/lineprof.h>

/* Writes the contents. Errors of the stream itself are noticed by the caller.
 */
typedef bool lp_writer(const void *subject, FILE *out, lineprof_error *error);

/*
 * Replaces `path` atomically. A device or a pipe, such as /dev/stdout, is
 * written in place, and a symbolic link is followed.
 */
bool lp_write_file(const char *path, lp_writer *write, const void *subject,
                   lineprof_error *error);

/* Checks that lp_write_file could replace `path`, and leaves nothing behind. */
bool lp_check_writable(const char *path, lineprof_error *error);

#endif
