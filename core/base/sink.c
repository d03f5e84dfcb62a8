#include "base/sink.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

enum { LONGEST_INTEGER = sizeof "-9223372036854775808" - 1 };

static const char *advice_for(int cause) {
  switch (cause) {
  case ENOENT:
    return "create the directory, or choose another path";
  case ENOSPC:
  case EDQUOT:
    return "free some space, or write somewhere else";
  case EFBIG:
    return "raise the limit on file size (ulimit -f)";
  case EPIPE:
    return "keep the reader open, or write to a file";
  case EBADF:
    return "open that descriptor for writing";
  case EISDIR:
    return "name a file inside it";
  default:
    return "write somewhere else";
  }
}

bool lp_fail_write(const char *path, int cause, lineprof_error *error) {
  const char *quote = path == NULL ? "" : "'";
  lineprof_fail(error, LINEPROF_ERROR_SYSTEM, "cannot write %s%.800s%s: %s; %s",
                quote, path == NULL ? "the output" : path, quote,
                strerror(cause), advice_for(cause));
  errno = cause;
  return false;
}

void lp_sink_open(lp_sink *sink, FILE *out) {
  sink->out = out;
  sink->failure = 0;
  sink->padding = 0;
  sink->used = 0;
}

static void note_failure(lp_sink *sink) {
  sink->failure = errno != 0 ? errno : EIO;
}

static void drain(lp_sink *sink) {
  if (sink->failure == 0 &&
      fwrite(sink->buffer, 1, sink->used, sink->out) != sink->used) {
    note_failure(sink);
  }
  sink->used = 0;
}

bool lp_sink_close(lp_sink *sink, lineprof_error *error) {
  drain(sink);
  if (sink->failure == 0 && fflush(sink->out) != 0) {
    note_failure(sink);
  }
  return sink->failure == 0 || lp_fail_write(NULL, sink->failure, error);
}

/* Pays the padding, and returns a place for `size` bytes, which must be few. */
static inline char *make_room(lp_sink *sink, size_t size) {
  for (;; sink->padding--) {
    if (sizeof sink->buffer - sink->used < size) {
      drain(sink);
    }
    if (sink->padding == 0) {
      return sink->buffer + sink->used;
    }
    sink->buffer[sink->used++] = ' ';
  }
}

void lp_put_char(lp_sink *sink, char byte) {
  *make_room(sink, 1) = byte;
  sink->used++;
}

void lp_put_bytes(lp_sink *sink, const char *bytes, size_t size) {
  while (size > 0) {
    char *place = make_room(sink, 1);
    size_t room = sizeof sink->buffer - sink->used;
    size_t part = size < room ? size : room;
    memcpy(place, bytes, part);
    sink->used += part;
    bytes += part;
    size -= part;
  }
}

void lp_put(lp_sink *sink, const char *text) {
  lp_put_bytes(sink, text, strlen(text));
}

/* Returns the end of the digits. Most of a profile's numbers have only one. */
static inline char *format_integer(char *start, int64_t value) {
  if (value >= 0 && value < 10) {
    *start = (char)('0' + value);
    return start + 1;
  }
  uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
  char *end = start + (value < 0 ? 2 : 1);
  for (uint64_t bound = 10; bound <= magnitude; bound *= 10) {
    end++;
  }
  *start = '-';
  for (char *digit = end; magnitude > 0; magnitude /= 10) {
    *--digit = (char)('0' + magnitude % 10);
  }
  return end;
}

void lp_put_integer(lp_sink *sink, int64_t value) {
  char *end = format_integer(make_room(sink, LONGEST_INTEGER), value);
  sink->used = (size_t)(end - sink->buffer);
}

void lp_put_next_integer(lp_sink *sink, int64_t value) {
  char *start = make_room(sink, 1 + LONGEST_INTEGER);
  *start = ',';
  sink->used = (size_t)(format_integer(start + 1, value) - sink->buffer);
}

void lp_put_utf8(lp_sink *sink, uint32_t code_point) {
  static const uint32_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
  int tail =
      (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
  lp_put_char(sink, (char)(leads[tail] | code_point >> (6 * tail)));
  while (tail-- > 0) {
    lp_put_char(sink, (char)(0x80 | (code_point >> (6 * tail) & 0x3F)));
  }
}

void lp_put_format(lp_sink *sink, const char *format, ...) {
  char text[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  lp_put(sink, text);
}

void lp_put_padding(lp_sink *sink, int count) {
  sink->padding += count > 0 ? (size_t)count : 0;
}

void lp_end_line(lp_sink *sink) {
  sink->padding = 0;
  lp_put_char(sink, '\n');
}
