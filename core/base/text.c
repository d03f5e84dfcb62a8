#include "base/text.h"

#include <string.h>

enum { TAB_STOP = 4, ELLIPSIS_WIDTH = 3 };

typedef struct range {
  uint32_t first;
  uint32_t last;
} range;

/* Controls, and what reorders text, breaks lines or hides. */
static const range obeyed[] = {
    {0x00, 0x1F},     {0x7F, 0x9F},     {0x061C, 0x061C}, {0x200B, 0x200B},
    {0x200E, 0x200F}, {0x2028, 0x202E}, {0x2060, 0x206F}, {0xFEFF, 0xFEFF}};

/* The main blocks only: wcwidth would need the program's locale changed. */
static const range wide[] = {
    {0x1100, 0x115F},   {0x2E80, 0xA4CF},   {0xAC00, 0xD7A3},
    {0xF900, 0xFAFF},   {0xFE30, 0xFE6F},   {0xFF00, 0xFF60},
    {0x1F300, 0x1F64F}, {0x1F900, 0x1FAFF}, {0x20000, 0x3FFFD}};

static bool is_among(uint32_t character, const range *ranges, size_t count) {
  for (size_t index = 0; index < count && character >= ranges[index].first;
       index++) {
    if (character <= ranges[index].last) {
      return true;
    }
  }
  return false;
}

static bool is_obeyed(uint32_t character) {
  return is_among(character, obeyed, sizeof obeyed / sizeof *obeyed);
}

static lp_text skip(lp_text text, size_t count) {
  return (lp_text){text.bytes + count, text.size - count};
}

lp_text lp_text_of(const char *string) {
  return (lp_text){string, strlen(string)};
}

lp_text lp_skip_mark(lp_text text) {
  bool marked = text.size >= 3 && memcmp(text.bytes, "\xEF\xBB\xBF", 3) == 0;
  return marked ? skip(text, 3) : text;
}

lp_text lp_skip_blanks(lp_text text) {
  while (text.size > 0 && (*text.bytes == ' ' || *text.bytes == '\t')) {
    text = skip(text, 1);
  }
  return text;
}

static bool ends_line(char byte) { return byte == '\n' || byte == '\r'; }

lp_text lp_take_line(lp_text *text) {
  lp_text line = {text->bytes, 0};
  while (line.size < text->size && !ends_line(line.bytes[line.size])) {
    line.size++;
  }
  lp_text rest = skip(*text, line.size);
  bool pair = rest.size >= 2 && ends_line(rest.bytes[1]) &&
              rest.bytes[1] != rest.bytes[0];
  *text = skip(rest, pair ? 2 : rest.size > 0);
  return line;
}

/* Returns the length of the multi-byte sequence that starts `text`, or 0. */
static size_t decode_utf8(lp_text text, uint32_t *character) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)text.bytes;
  size_t length = *bytes >= 0xF0 ? 4 : *bytes >= 0xE0 ? 3 : 2;
  if (*bytes < 0xC0 || *bytes > 0xF4 || length > text.size) {
    return 0;
  }
  uint32_t value = *bytes & (0x7FU >> length);
  for (size_t index = 1; index < length; index++) {
    if ((bytes[index] & 0xC0) != 0x80) {
      return 0;
    }
    value = value << 6 | (bytes[index] & 0x3FU);
  }
  bool surrogate = value >= 0xD800 && value <= 0xDFFF;
  if (value < smallest[length] || value > 0x10FFFF || surrogate) {
    return 0;
  }
  *character = value;
  return length;
}

uint32_t lp_take_character(lp_text *text) {
  uint32_t character = (unsigned char)*text->bytes;
  size_t length = decode_utf8(*text, &character);
  *text = skip(*text, length > 0 ? length : 1);
  return character;
}

/* ---- For a terminal ---------------------------------------------------- */

static int show_escape(lp_sink *sink, uint32_t character) {
  char escape[16];
  int width = character == '\n' ? snprintf(escape, sizeof escape, "\\n")
              : character <= 0xFF
                  ? snprintf(escape, sizeof escape, "\\x%02x", character)
                  : snprintf(escape, sizeof escape, "\\u{%04x}", character);
  if (sink != NULL) {
    lp_put(sink, escape);
  }
  return width;
}

static int show_character(lp_sink *sink, uint32_t character, int column) {
  if (character == '\t' || character == ' ') {
    int width = character == ' ' ? 1 : TAB_STOP - column % TAB_STOP;
    if (sink != NULL) {
      lp_put_padding(sink, width);
    }
    return width;
  }
  if (is_obeyed(character)) {
    return show_escape(sink, character);
  }
  if (sink != NULL) {
    lp_put_utf8(sink, character);
  }
  return is_among(character, wide, sizeof wide / sizeof *wide) ? 2 : 1;
}

/* Shows as much as fits, takes it off `text`, and returns its width. */
static int show_part(lp_sink *sink, lp_text *text, int limit) {
  int column = 0;
  while (text->size > 0) {
    lp_text rest = *text;
    uint32_t character = lp_take_character(&rest);
    if (show_character(NULL, character, column) > limit - column) {
      break;
    }
    column += show_character(sink, character, column);
    *text = rest;
  }
  return column;
}

int lp_put_shown(lp_sink *sink, lp_text text, int limit) {
  lp_text rest = text;
  show_part(NULL, &rest, limit);
  if (rest.size == 0) {
    return show_part(sink, &text, limit);
  }
  int width = show_part(sink, &text, limit - ELLIPSIS_WIDTH);
  if (sink != NULL) {
    lp_put(sink, "...");
  }
  return width + ELLIPSIS_WIDTH;
}

/* ---- For JSON ---------------------------------------------------------- */

static bool is_plain_in_json(char byte) {
  return byte >= ' ' && byte < 0x7F && byte != '"' && byte != '\\';
}

/* JSON is often printed too, so it escapes all that a terminal would obey. */
static void put_json_character(lp_sink *sink, uint32_t character) {
  static const char *const short_escapes[] = {['\t'] = "\\t",
                                              ['\n'] = "\\n",
                                              ['\r'] = "\\r",
                                              ['"'] = "\\\"",
                                              ['\\'] = "\\\\"};
  if (character <= '\\' && short_escapes[character] != NULL) {
    lp_put(sink, short_escapes[character]);
  } else if (is_obeyed(character)) {
    lp_put(sink, "\\u");
    for (int shift = 12; shift >= 0; shift -= 4) {
      lp_put_char(sink, "0123456789abcdef"[character >> shift & 0xF]);
    }
  } else {
    lp_put_utf8(sink, character);
  }
}

static uint32_t take_byte(lp_text *text) {
  uint32_t byte = (unsigned char)*text->bytes;
  *text = skip(*text, 1);
  return byte;
}

static void put_json(lp_sink *sink, lp_text text, uint32_t (*take)(lp_text *)) {
  lp_put_char(sink, '"');
  while (text.size > 0) {
    size_t plain = 0;
    while (plain < text.size && is_plain_in_json(text.bytes[plain])) {
      plain++;
    }
    lp_put_bytes(sink, text.bytes, plain);
    text = skip(text, plain);
    if (text.size > 0) {
      put_json_character(sink, take(&text));
    }
  }
  lp_put_char(sink, '"');
}

void lp_put_json_text(lp_sink *sink, lp_text text) {
  put_json(sink, text, lp_take_character);
}

void lp_put_json_bytes(lp_sink *sink, lp_text text) {
  put_json(sink, text, take_byte);
}
