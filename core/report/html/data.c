#include "report/html/data.h"

#include <stdlib.h>

/* With "<" escaped, no text can end the element that holds the data. */
void lp_html_characters(lp_sink *sink, lp_text text) {
  while (text.size > 0) {
    uint32_t character = lp_take_character(&text);
    if (character < ' ' || character == '<' || character == '"' ||
        character == '\\' || (character >= 0x7F && character <= 0x9F)) {
      lp_put_format(sink, "\\u%04x", character);
    } else {
      lp_put_utf8(sink, character);
    }
  }
}

void lp_html_text(lp_sink *sink, const char *before, const char *text) {
  lp_put(sink, before);
  lp_put_char(sink, '"');
  lp_html_characters(sink, lp_text_of(text));
  lp_put_char(sink, '"');
}

void lp_html_integer(lp_sink *sink, const char *before, int64_t value) {
  lp_put(sink, before);
  lp_put_integer(sink, value);
}

void lp_html_boolean(lp_sink *sink, const char *before, bool value) {
  lp_put(sink, before);
  lp_put(sink, value ? "true" : "false");
}

void lp_html_rendered(lp_report *report, const char *before,
                      lp_report_body *body, const void *context) {
  char *text = NULL;
  size_t size = 0;
  FILE *memory = open_memstream(&text, &size);
  if (memory == NULL) {
    report->out_of_memory = true;
    return;
  }
  lp_sink page = report->sink;
  lineprof_error error;
  report->color = false;
  lp_sink_open(&report->sink, memory);
  body(report, context);
  bool whole = lp_sink_close(&report->sink, &error);
  report->sink = page;
  if (fclose(memory) == 0 && whole && text != NULL) {
    lp_html_text(&report->sink, before, text);
  } else {
    report->out_of_memory = true;
  }
  free(text);
}
