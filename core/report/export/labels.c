#include "report/export/labels.h"

#include "profile/layout.h"

#include <stdlib.h>
#include <string.h>

/* In columns. Labels recur, so an endless one would multiply the output. */
enum { LONGEST_PART = 120, LONGEST_TEXT = 4000 };

typedef struct entry {
  int scope;
  int function;
  const char *label;
} entry;

/* A sink needs no stream while its buffer has room. */
_Static_assert(sizeof((lp_sink *)0)->buffer > (size_t)LONGEST_TEXT * 4 + 64,
               "a label must fit in a sink's buffer");

static char *keep(lp_report *report, lp_sink *draft) {
  lp_put_char(draft, '\0');
  char *copy = lp_arena_string(&report->arena, draft->buffer);
  report->out_of_memory |= copy == NULL;
  return copy;
}

const char *lp_label_text(lp_report *report, const char *text) {
  lp_sink draft;
  lp_sink_open(&draft, NULL);
  lp_put_shown(&draft, lp_text_of(text), LONGEST_TEXT);
  return keep(report, &draft);
}

bool lp_is_plain_path(const char *path) {
  for (; *path != '\0'; path++) {
    if ((unsigned char)*path < ' ' || *path == 0x7F) {
      return false;
    }
  }
  return true;
}

const char **lp_label_sources(lp_report *report) {
  size_t count = report->profile->source_count;
  const char **labels = lp_report_array(report, count, sizeof *labels);
  for (size_t index = 0; labels != NULL && index < count; index++) {
    const char *path = report->names[index].path;
    bool bare = report->profile->sources[index].is_file || *path == '[';
    lp_sink draft;
    lp_sink_open(&draft, NULL);
    lp_put(&draft, bare ? "" : "[");
    lp_put_shown(&draft, lp_text_of(path), LONGEST_TEXT);
    lp_put(&draft, bare ? "" : "]");
    labels[index] = keep(report, &draft);
  }
  return report->out_of_memory ? NULL : labels;
}

/* ---- Functions --------------------------------------------------------- */

static void put_part(lp_sink *draft, const char *text) {
  lp_put_shown(draft, (lp_text){text, strnlen(text, LONGEST_TEXT)},
               LONGEST_PART);
}

/* A function without a name goes by its place, which the label has anyway. */
static const char *name_of(const lp_function *function) {
  char ending[16];
  snprintf(ending, sizeof ending, ":%d", function->first_line);
  const char *colon = strrchr(function->name, ':');
  bool is_place =
      function->first_line > 0 && colon != NULL && strcmp(colon, ending) == 0;
  return is_place ? "anonymous" : function->name;
}

static void draft_label(const lp_report *report, const lp_function *function,
                        lp_label_style style, lp_sink *draft) {
  const char *file = function->source == LP_NONE
                         ? NULL
                         : report->names[function->source].brief;
  bool shows_file = file != NULL && style == LP_LABEL_FULL;
  if (style == LP_LABEL_PACKAGE) {
    put_part(draft, file != NULL ? file : lp_kind_names[function->kind]);
    lp_put(draft, "::");
  }
  put_part(draft, name_of(function));
  if (shows_file) {
    lp_put(draft, " (");
    put_part(draft, file);
  }
  if (file != NULL && function->first_line > 0) {
    lp_put_format(draft, ":%d", function->first_line);
  }
  lp_put(draft, shows_file ? ")" : "");
}

/* Readers trim the ends of a name, and that could make two names one. */
static void replace_reserved(char *label, const char *reserved) {
  for (char *next = label; *next != '\0'; next++) {
    bool outermost = next == label || next[1] == '\0';
    if (strchr(reserved, *next) != NULL || (*next == ' ' && outermost)) {
      *next = '_';
    }
  }
}

static int compare_labels(const entry *left, const entry *right) {
  int order = lp_compare(left->scope, right->scope);
  return order ? order : strcmp(left->label, right->label);
}

static int compare_entries(const void *left_entry, const void *right_entry) {
  const entry *left = left_entry;
  const entry *right = right_entry;
  int order = compare_labels(left, right);
  return order ? order : lp_compare(left->function, right->function);
}

/*
 * "f#2" could clash with the second "f", and a reader of folded stacks takes
 * the end of "line 12" for a weight. A number of their own cures both.
 */
static bool ends_in_number(const char *label) {
  const char *end = label + strlen(label);
  const char *start = end;
  while (start > label && strchr("0123456789.", start[-1]) != NULL) {
    start--;
  }
  return start > label && start < end && strchr("# ", start[-1]) != NULL;
}

static void number_namesakes(lp_report *report, const entry *entries,
                             const char **labels) {
  size_t count = report->profile->function_count;
  size_t number = 1;
  for (const entry *item = entries; item < entries + count; item++) {
    bool more = item + 1 < entries + count && !compare_labels(item, item + 1);
    const char *label = item->label;
    if (more || number > 1 || ends_in_number(label)) {
      label = lp_arena_format(&report->arena, "%s#%zu", label, number);
      report->out_of_memory |= label == NULL;
    }
    labels[item->function] = label;
    number = more ? number + 1 : 1;
  }
}

const char **lp_label_functions(lp_report *report, lp_label_style style,
                                const char *reserved) {
  size_t count = report->profile->function_count;
  const char **labels = lp_report_array(report, count, sizeof *labels);
  entry *entries = lp_report_array(report, count, sizeof *entries);
  if (labels == NULL || entries == NULL) {
    return NULL;
  }
  for (size_t index = 0; index < count; index++) {
    const lp_function *function = &report->profile->functions[index];
    lp_sink draft;
    lp_sink_open(&draft, NULL);
    draft_label(report, function, style, &draft);
    char *label = keep(report, &draft);
    if (label == NULL) {
      return NULL;
    }
    replace_reserved(label, reserved);
    int scope = style == LP_LABEL_IN_FILE ? function->source : LP_NONE;
    entries[index] = (entry){scope, (int)index, label};
  }
  qsort(entries, count, sizeof *entries, compare_entries);
  number_namesakes(report, entries, labels);
  return report->out_of_memory ? NULL : labels;
}
