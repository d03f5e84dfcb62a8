/* Bytes of unknown encoding, as lines, as characters, and as safe output. */
#ifndef LINEPROF_BASE_TEXT_H
#define LINEPROF_BASE_TEXT_H

#include "base/sink.h"

typedef struct lp_text {
  const char *bytes;
  size_t size;
} lp_text;

lp_text lp_text_of(const char *string);

/* Drops a UTF-8 byte order mark. */
lp_text lp_skip_mark(lp_text text);

/* Drops leading spaces and tabs. */
lp_text lp_skip_blanks(lp_text text);

/* Takes the first line off `text`, and its end: LF, CR, CRLF or LFCR. */
lp_text lp_take_line(lp_text *text);

/*
 * Takes the first character off `text`, which must not be empty. A byte that
 * does not start valid UTF-8 is read as Latin-1.
 */
uint32_t lp_take_character(lp_text *text);

/*
 * Writes text for a terminal: valid UTF-8, tabs expanded, and characters that
 * a terminal would obey spelled out. Text wider than `limit` columns ends in
 * "...". Returns the columns used; with a NULL sink it only measures.
 */
int lp_put_shown(lp_sink *sink, lp_text text, int limit);

/* Writes a JSON string of the text's characters. */
void lp_put_json_text(lp_sink *sink, lp_text text);

/* Writes a JSON string with one code point for each byte, losing nothing. */
void lp_put_json_bytes(lp_sink *sink, lp_text text);

#endif
