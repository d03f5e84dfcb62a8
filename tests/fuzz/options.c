/* Any text is refused with a message, or survives the trip to a child. */
#include "target.h"

#include "options/options.h"

#include <stdlib.h>
#include <string.h>

static void check_value(const lineprof_options *options,
                        const lineprof_options *copy, lp_option option) {
  const lp_option_info *info = &lp_option_table[option];
  const char *value = lineprof_options_get(options, info->name);
  const char *copied = lineprof_options_get(copy, info->name);
  assert(value && copied ? strcmp(value, copied) == 0 : value == copied);
  if (value != NULL && info->type == LP_TYPE_INTEGER) {
    int64_t number = lp_options_number(options, option);
    assert(number >= 1 && number <= info->maximum);
  } else if (info->type == LP_TYPE_SECONDS) {
    assert(lp_options_number(options, option) >= 0);
  }
}

static void write_and_read_again(const lineprof_options *options) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  lineprof_options *copy = lineprof_options_new(NULL);
  assert(out != NULL && copy != NULL);
  lp_options_write(options, out);
  fclose(out);
  bool parsed = lineprof_options_parse(copy, text, NULL);
  assert(parsed);
  for (int option = 0; option < LP_OPTION_COUNT; option++) {
    check_value(options, copy, (lp_option)option);
  }
  assert(!lp_options_signal(copy) == !lineprof_options_get(copy, "signal"));
  lineprof_options_free(copy);
  free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = strndup((const char *)data, size);
  lineprof_options *options = lineprof_options_new(NULL);
  assert(text != NULL && options != NULL);
  lineprof_error error = {0};
  if (!lineprof_options_parse(options, text, &error)) {
    assert(error.status == LINEPROF_ERROR_USAGE && error.message[0] != '\0');
  }
  write_and_read_again(options);
  lineprof_options_free(options);
  free(text);
  return 0;
}
