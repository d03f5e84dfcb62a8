#include "options/options.h"

#include "os/signals.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const lp_option_info lp_option_table[LP_OPTION_COUNT] = {
    [LP_OPTION_OUT] = {"out", 'o', LP_TYPE_TEXT, "FILE", NULL, 0,
                       "save the profile as FILE instead of SCRIPT.lineprof"},
    [LP_OPTION_LISTING] = {"listing", 0, LP_TYPE_TEXT, "FILE|-", NULL, 0,
                           "also write the whole annotated source; - is "
                           "standard error"},
    [LP_OPTION_QUIET] = {"quiet", 'q', LP_TYPE_FLAG, NULL, NULL, 0,
                         "print no summary, and nothing at a signal"},
    [LP_OPTION_ENGINE] = {"engine", 0, LP_TYPE_CHOICE,
                          "auto|dispatch|hook|sample|remote", "auto", 0,
                          "how to measure"},
    [LP_OPTION_CLOCK] = {"clock", 0, LP_TYPE_CHOICE, "wall|cpu", "wall", 0,
                         "wall time includes waiting; CPU time does not"},
    [LP_OPTION_MEMORY] = {"memory", 0, LP_TYPE_FLAG, NULL, NULL, 0,
                          "also record allocations and the size of the heap"},
    [LP_OPTION_LIVE] = {"live", 0, LP_TYPE_FLAG, NULL, NULL, 0,
                        "also record what each line keeps alive, to find "
                        "leaks; implies memory"},
    [LP_OPTION_RATE] = {"rate", 0, LP_TYPE_INTEGER, "HERTZ", NULL, 20000,
                        "sample at a fixed rate instead of backing off"},
    [LP_OPTION_WRAPPED] = {"wrapped", 0, LP_TYPE_FLAG, NULL, NULL, 0,
                           "record only inside functions given to "
                           "lineprof.wrap"},
    [LP_OPTION_SPAN] = {"span", 0, LP_TYPE_LIST, "FUNCTION", NULL, 0,
                        "make each call of this function a span: a name, a "
                        "glob or FILE:LINE; repeatable"},
    [LP_OPTION_DELAY] = {"delay", 0, LP_TYPE_SECONDS, "SECONDS", NULL, 0,
                         "wait this long before recording"},
    [LP_OPTION_EVERY] = {"every", 0, LP_TYPE_SECONDS, "SECONDS", NULL, 0,
                         "save a snapshot this often"},
    [LP_OPTION_SIGNAL] = {"signal", 0, LP_TYPE_CHOICE,
                          "USR1|USR2|HUP|QUIT|WINCH|PROF", NULL, 0,
                          "start paused; this signal switches recording on, "
                          "or off with a save"},
    [LP_OPTION_WINDOWS] = {"windows", 0, LP_TYPE_FLAG, NULL, NULL, 0,
                           "with signal, also save each stretch by itself, as "
                           "window-N.FILE"},
    [LP_OPTION_MAX_SOURCES] = {"max_sources", 0, LP_TYPE_INTEGER, "COUNT",
                               "20000", 1000000,
                               "the most distinct files and chunks to keep"},
    [LP_OPTION_MAX_DEPTH] = {"max_depth", 0, LP_TYPE_INTEGER, "COUNT",
                             "1000000", 100000000,
                             "the most frames of one stack to follow"},
    [LP_OPTION_MAX_PATHS] = {"max_paths", 0, LP_TYPE_INTEGER, "COUNT", "400000",
                             1000000, "the most distinct call paths to keep"},
};

static const char on_words[] = "1|on|true|yes";
static const char off_words[] = "0|off|false|no";

/* Returns the position of `word` among words separated by bars, or -1. */
static int find_word(const char *words, const char *word) {
  size_t length = strlen(word);
  for (int index = 0; *words != '\0'; index++) {
    size_t span = strcspn(words, "|");
    if (span == length && strncasecmp(words, word, span) == 0) {
      return index;
    }
    words += span + (words[span] == '|');
  }
  return -1;
}

/*
 * Reads a plain decimal as a count of 1/scale, and returns -1 for anything
 * else. strtod would follow the profiled program's locale.
 */
static int64_t read_decimal(const char *text, int64_t scale) {
  static const char digits[] = "0123456789";
  size_t whole = strspn(text, digits);
  size_t point = scale > 1 && text[whole] == '.';
  size_t fraction = strspn(text + whole + point, digits);
  if (whole > 9 || whole + fraction == 0 ||
      text[whole + point + fraction] != '\0') {
    return -1;
  }
  int64_t value = strtoll(text, NULL, 10) * scale;
  for (size_t index = 0; index < fraction; index++) {
    scale /= 10;
    value += (text[whole + 1 + index] - '0') * scale;
  }
  return value;
}

static int64_t read_number(const lp_option_info *info, const char *text) {
  return read_decimal(text, info->type == LP_TYPE_SECONDS ? 1000000000 : 1);
}

static int find_option(const char *name) {
  for (int option = 0; option < LP_OPTION_COUNT; option++) {
    if (strcmp(lp_option_table[option].name, name) == 0) {
      return option;
    }
  }
  return -1;
}

static bool fail_unknown(const char *name, lineprof_error *error) {
  char known[256];
  size_t used = 0;
  for (int option = 0; option < LP_OPTION_COUNT; option++) {
    used += (size_t)snprintf(known + used, sizeof known - used, "%s%s",
                             option ? ", " : "", lp_option_table[option].name);
  }
  return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "unknown option '%.200s'; the options are %s", name,
                       known);
}

static bool fail_value(const lp_option_info *info, const char *value,
                       const char *advice, lineprof_error *error) {
  return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "bad value '%.200s' for option '%s'; use %s", value,
                       info->name, advice);
}

static bool set_flag(lineprof_options *options, int option, const char *value,
                     lineprof_error *error) {
  bool on = value == NULL || find_word(on_words, value) >= 0;
  if (!on && find_word(off_words, value) < 0) {
    return fail_value(&lp_option_table[option], value, "true or false", error);
  }
  options->values[option] = on ? "true" : NULL;
  return true;
}

static bool check_number(const lp_option_info *info, const char *value,
                         lineprof_error *error) {
  int64_t number = read_number(info, value);
  if (info->type == LP_TYPE_INTEGER) {
    char advice[64];
    snprintf(advice, sizeof advice, "a whole number from 1 to %lld",
             (long long)info->maximum);
    return (number >= 1 && number <= info->maximum) ||
           fail_value(info, value, advice, error);
  }
  if (info == &lp_option_table[LP_OPTION_EVERY]) {
    return number >= 10000000 ||
           fail_value(info, value, "a number of seconds from 0.01 up", error);
  }
  return number >= 0 ||
         fail_value(info, value, "a number of seconds, such as 2.5", error);
}

/* Stores the table's own spelling, so that readers can compare exactly. */
static bool set_choice(lineprof_options *options, int option, const char *value,
                       lineprof_error *error) {
  const lp_option_info *info = &lp_option_table[option];
  bool prefixed = option == LP_OPTION_SIGNAL && !strncasecmp(value, "SIG", 3);
  int index = find_word(info->argument, prefixed ? value + 3 : value);
  if (index < 0) {
    return fail_value(info, value, info->argument, error);
  }
  const char *word = info->argument;
  for (; index > 0; index--) {
    word += strcspn(word, "|") + 1;
  }
  word = lp_arena_bytes(&options->arena, word, strcspn(word, "|"));
  if (word == NULL) {
    return lp_out_of_memory(error);
  }
  options->values[option] = word;
  return true;
}

bool lineprof_options_set(lineprof_options *options, const char *name,
                          const char *value, lineprof_error *error) {
  int option = find_option(name);
  if (option < 0) {
    return fail_unknown(name, error);
  }
  const lp_option_info *info = &lp_option_table[option];
  if (info->type == LP_TYPE_FLAG) {
    return set_flag(options, option, value, error);
  }
  if (value == NULL || *value == '\0') {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "option '%s' needs a value, as in %s=%s", name, name,
                         info->argument);
  }
  if (info->type == LP_TYPE_CHOICE) {
    return set_choice(options, option, value, error);
  }
  if (info->type != LP_TYPE_TEXT && info->type != LP_TYPE_LIST &&
      !check_number(info, value, error)) {
    return false;
  }
  const char *copy =
      info->type == LP_TYPE_LIST && options->values[option] != NULL
          ? lp_arena_format(&options->arena, "%s" LP_LIST_SEPARATOR "%s",
                            options->values[option], value)
          : lp_arena_string(&options->arena, value);
  if (copy == NULL) {
    return lp_out_of_memory(error);
  }
  options->values[option] = copy;
  return true;
}

/* Copies one item into `item`, unescaped, and returns the text after it. */
static const char *read_item(const char *text, char *item) {
  for (; *text != '\0' && *text != ','; text++) {
    if (text[0] == '\\' && (text[1] == ',' || text[1] == '\\')) {
      text++;
    }
    *item++ = *text;
  }
  *item = '\0';
  return text + (*text == ',');
}

static bool set_item(lineprof_options *options, char *item,
                     lineprof_error *error) {
  item += strspn(item, " ");
  if (*item == '\0' || find_word(on_words, item) >= 0) {
    return true;
  }
  char *value = strchr(item, '=');
  if (value != NULL) {
    *value++ = '\0';
  }
  return lineprof_options_set(options, item, value, error);
}

bool lineprof_options_parse(lineprof_options *options, const char *text,
                            lineprof_error *error) {
  char *item = lp_arena_string(&options->arena, text);
  if (item == NULL) {
    return lp_out_of_memory(error);
  }
  while (*text != '\0') {
    text = read_item(text, item);
    if (!set_item(options, item, error)) {
      return false;
    }
  }
  return true;
}

void lp_options_write(const lineprof_options *options, FILE *out) {
  fputc('1', out);
  for (int option = 0; option < LP_OPTION_COUNT; option++) {
    const char *value = options->values[option];
    if (value == lp_option_table[option].fallback) {
      continue;
    }
    fprintf(out, ",%s=", lp_option_table[option].name);
    for (; *value != '\0'; value++) {
      if (*value == ',' || *value == '\\') {
        fputc('\\', out);
      }
      fputc(*value, out);
    }
  }
}

lineprof_options *lineprof_options_new(const lineprof_allocator *allocator) {
  lp_arena arena = lp_arena_make(allocator);
  lineprof_options *options = lp_arena_array(&arena, 1, sizeof *options);
  if (options == NULL) {
    return NULL;
  }
  options->arena = arena;
  for (int option = 0; option < LP_OPTION_COUNT; option++) {
    options->values[option] = lp_option_table[option].fallback;
  }
  return options;
}

lineprof_options *lp_options_copy(const lineprof_options *options) {
  lineprof_options *copy =
      lineprof_options_new(options ? &options->arena.allocator : NULL);
  if (copy == NULL || options == NULL) {
    return copy;
  }
  copy->clock = options->clock;
  copy->from_environment = options->from_environment;
  for (int option = 0; option < LP_OPTION_COUNT; option++) {
    const char *value = options->values[option];
    if (value != copy->values[option] &&
        !(copy->values[option] = lp_arena_string(&copy->arena, value))) {
      lineprof_options_free(copy);
      return NULL;
    }
  }
  return copy;
}

void lineprof_options_free(lineprof_options *options) {
  if (options != NULL) {
    lp_arena_free(&options->arena);
  }
}

const char *lineprof_options_get(const lineprof_options *options,
                                 const char *name) {
  int option = find_option(name);
  return option < 0 ? NULL : options->values[option];
}

bool lineprof_describe_option(size_t index, lineprof_option_info *info) {
  if (index >= LP_OPTION_COUNT) {
    return false;
  }
  const lp_option_info *row = &lp_option_table[index];
  *info = (lineprof_option_info){row->name, row->letter, row->argument,
                                 row->fallback, row->help};
  return true;
}

void lineprof_options_set_clock(lineprof_options *options,
                                lineprof_clock clock) {
  options->clock = clock;
}

int64_t lp_options_number(const lineprof_options *options, lp_option option) {
  const char *value = options->values[option];
  return value == NULL ? 0 : read_number(&lp_option_table[option], value);
}

int lp_options_signal(const lineprof_options *options) {
  const char *name = options->values[LP_OPTION_SIGNAL];
  return name != NULL ? lp_signal_number(name) : 0;
}

bool lp_options_memory(const lineprof_options *options) {
  return options->values[LP_OPTION_MEMORY] || options->values[LP_OPTION_LIVE];
}

bool lp_options_cpu_clock(const lineprof_options *options) {
  return strcmp(options->values[LP_OPTION_CLOCK], "cpu") == 0;
}

const char *lineprof_environment(void) {
  const char *value = getenv("LINEPROF");
  bool off = !value || *value == '\0' || find_word(off_words, value) >= 0;
  return off ? NULL : value;
}

bool lineprof_options_from_environment(lineprof_options *options,
                                       lineprof_error *error) {
  const char *text = lineprof_environment();
  lineprof_error cause;
  options->from_environment = true;
  return text == NULL || lineprof_options_parse(options, text, &cause) ||
         lineprof_fail(error, cause.status, "LINEPROF: %s", cause.message);
}
