/*
 * Buffered output that remembers its first error, so that a writer checks
 * once, at the end. It never allocates, and does not depend on the locale.
 */
#ifndef LINEPROF_BASE_SINK_H
#define LINEPROF_BASE_SINK_H

#include <lineprof/lineprof.h>

typedef struct lp_sink {
  FILE *out;
  int failure;    /* the errno of the first failed write, or 0 */
  size_t padding; /* spaces that are owed, unless the line ends first */
  size_t used;
  char buffer[16384];
} lp_sink;

void lp_sink_open(lp_sink *sink, FILE *out);

/* Flushes the stream, and reports whether everything reached it. */
bool lp_sink_close(lp_sink *sink, lineprof_error *error);

void lp_put_bytes(lp_sink *sink, const char *bytes, size_t size);
void lp_put(lp_sink *sink, const char *text);
void lp_put_char(lp_sink *sink, char byte);
void lp_put_integer(lp_sink *sink, int64_t value);
void lp_put_utf8(lp_sink *sink, uint32_t code_point);

/* Writes a comma and an integer in one step, for long arrays. */
void lp_put_next_integer(lp_sink *sink, int64_t value);

/* For the project's own short phrases: the result is cut at 511 bytes. */
void lp_put_format(lp_sink *sink, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Padding is dropped at the end of a line. A negative count adds none. */
void lp_put_padding(lp_sink *sink, int count);
void lp_end_line(lp_sink *sink);

/* Reports a failed write from its errno, and returns false. */
bool lp_fail_write(const char *path, int cause, lineprof_error *error);

#endif
