/* pprof's profile.proto, with a location for each line of each function. */
#include "report/export/export.h"
#include "report/export/labels.h"
#include "report/export/protobuf.h"

#include <string.h>

/* The numbers of the fields, message by message. */
enum {
  PROFILE_SAMPLE_TYPE = 1,
  PROFILE_SAMPLE = 2,
  PROFILE_MAPPING = 3,
  PROFILE_LOCATION = 4,
  PROFILE_FUNCTION = 5,
  PROFILE_STRING = 6,
  PROFILE_DURATION = 10,
  PROFILE_COMMENT = 13
};
enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2 };
enum {
  MAPPING_ID = 1,
  MAPPING_FILE = 5,
  MAPPING_HAS_FUNCTIONS = 7,
  MAPPING_HAS_FILES = 8,
  MAPPING_HAS_LINES = 9
};
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_LINE };

/* Time is last, because the last is what pprof shows by default. */
enum {
  HITS,
  CALLS,
  ALLOCATIONS,
  BYTES,
  LIVE_OBJECTS,
  LIVE_BYTES,
  TIME,
  VALUE_COUNT
};

static const struct value_type {
  unsigned measure;
  const char *name;
  const char *unit;
} counted_types[TIME] = {
    [HITS] = {LINEPROF_MEASURES_COUNTS, "hits", "count"},
    [CALLS] = {LINEPROF_MEASURES_COUNTS, "calls", "count"},
    [ALLOCATIONS] = {LINEPROF_MEASURES_ALLOCATIONS, "alloc_objects", "count"},
    [BYTES] = {LINEPROF_MEASURES_ALLOCATIONS, "alloc_space", "bytes"},
    [LIVE_OBJECTS] = {LINEPROF_MEASURES_LIVE, "inuse_objects", "count"},
    [LIVE_BYTES] = {LINEPROF_MEASURES_LIVE, "inuse_space", "bytes"}};

enum { THE_MAPPING = 1, SMALL_SIZE = 128 };

#define SMALL_MESSAGE ((lp_message){(unsigned char[SMALL_SIZE]){0}, 0})

typedef struct writer {
  lp_report *report;
  lp_protobuf file;
  int64_t string_count;
  int64_t *first_location; /* by function; its sites are numbered from there */
  int64_t *node_location;
  int64_t *file_string; /* by source */
  lp_message stack;
  lp_message sample;
} writer;

static void put_message(writer *out, int field, lp_message message) {
  lp_protobuf_bytes(&out->file, field, message.bytes, message.size);
}

/* Adds to the table of strings, and returns the index. */
static int64_t put_string(writer *out, const char *text) {
  lp_protobuf_bytes(&out->file, PROFILE_STRING, text, strlen(text));
  return out->string_count++;
}

static int64_t put_label(writer *out, const char *text) {
  const char *label = lp_label_text(out->report, text);
  return label != NULL ? put_string(out, label) : 0;
}

static bool has_type(const writer *out, size_t index) {
  unsigned measure = counted_types[index].measure;
  return measure == LINEPROF_MEASURES_LIVE ? lp_knows_live(out->report->profile)
                                           : lp_measured(out->report, measure);
}

static void put_type(writer *out, const char *name, const char *unit) {
  lp_message type = SMALL_MESSAGE;
  lp_add_number(&type, TYPE_NAME, put_string(out, name));
  lp_add_number(&type, TYPE_UNIT, put_string(out, unit));
  put_message(out, PROFILE_SAMPLE_TYPE, type);
}

/* Its flags tell pprof that there is no binary to look for. */
static void put_mapping(writer *out) {
  lp_message mapping = SMALL_MESSAGE;
  lp_add_number(&mapping, MAPPING_ID, THE_MAPPING);
  lp_add_number(&mapping, MAPPING_FILE, put_string(out, "lineprof"));
  lp_add_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
  lp_add_number(&mapping, MAPPING_HAS_FILES, true);
  lp_add_number(&mapping, MAPPING_HAS_LINES, true);
  put_message(out, PROFILE_MAPPING, mapping);
}

static void put_header(writer *out) {
  const lineprof_profile *profile = out->report->profile;
  put_string(out, "");
  for (size_t index = 0; index < TIME; index++) {
    if (has_type(out, index)) {
      put_type(out, counted_types[index].name, counted_types[index].unit);
    }
  }
  put_type(out, profile->clock, "nanoseconds");
  put_mapping(out);
  lp_protobuf_number(&out->file, PROFILE_DURATION, profile->elapsed_ns);
  lp_protobuf_number(&out->file, PROFILE_COMMENT,
                     put_label(out, profile->command));
  for (size_t index = 0; index < profile->note_count; index++) {
    lp_protobuf_number(&out->file, PROFILE_COMMENT,
                       put_label(out, profile->notes[index]));
  }
}

/* Takes the locations from `stack`, and empties it. */
static void put_sample(writer *out, const int64_t values[VALUE_COUNT]) {
  lp_message list = SMALL_MESSAGE;
  for (size_t index = 0; index < VALUE_COUNT; index++) {
    if (index == TIME || has_type(out, index)) {
      lp_add_varint(&list, values[index]);
    }
  }
  lp_add_message(&out->sample, SAMPLE_LOCATIONS, out->stack);
  lp_add_message(&out->sample, SAMPLE_VALUES, list);
  put_message(out, PROFILE_SAMPLE, out->sample);
  out->stack.size = out->sample.size = 0;
}

static void put_location(writer *out, int64_t id, int function, int line) {
  lp_message place = SMALL_MESSAGE;
  lp_add_number(&place, LINE_FUNCTION, function + 1);
  lp_add_number(&place, LINE_NUMBER, line);
  lp_message location = SMALL_MESSAGE;
  lp_add_number(&location, LOCATION_ID, id);
  lp_add_number(&location, LOCATION_MAPPING, THE_MAPPING);
  lp_add_message(&location, LOCATION_LINE, place);
  put_message(out, PROFILE_LOCATION, location);
}

/* Only time is known by call path, so a count's stack is just its line. */
static void put_sites(writer *out, int index) {
  const lp_function *function = &out->report->profile->functions[index];
  int64_t calls = out->report->totals.functions[index].calls.all;
  for (size_t place = 0; place < function->site_count; place++) {
    const lp_site *site = &function->sites[place];
    int64_t id = out->first_location[index] + (int64_t)place;
    int64_t values[VALUE_COUNT] = {[HITS] = site->hits,
                                   [CALLS] = place == 0 ? calls : 0,
                                   [ALLOCATIONS] = site->allocations,
                                   [BYTES] = site->bytes,
                                   [LIVE_OBJECTS] = site->live_objects,
                                   [LIVE_BYTES] = site->live_bytes};
    put_location(out, id, index, site->line);
    if (values[HITS] || values[CALLS] || values[ALLOCATIONS] || values[BYTES] ||
        values[LIVE_BYTES]) {
      lp_add_varint(&out->stack, id);
      put_sample(out, values);
    }
  }
}

/* With a system name, pprof would demangle the label and cut its brackets. */
static void put_function(writer *out, int index, const char *label) {
  const lp_function *function = &out->report->profile->functions[index];
  lp_message message = SMALL_MESSAGE;
  lp_add_number(&message, FUNCTION_ID, index + 1);
  lp_add_number(&message, FUNCTION_NAME, put_string(out, label));
  if (function->source != LP_NONE) {
    lp_add_number(&message, FUNCTION_FILE, out->file_string[function->source]);
    lp_add_number(&message, FUNCTION_LINE,
                  function->first_line > 0 ? function->first_line : 1);
  }
  put_message(out, PROFILE_FUNCTION, message);
}

static void put_code(writer *out, const char *const *labels,
                     const char *const *files) {
  const lineprof_profile *profile = out->report->profile;
  for (size_t index = 0; index < profile->source_count; index++) {
    out->file_string[index] = put_string(out, files[index]);
  }
  int64_t location = 1;
  for (int index = 0; (size_t)index < profile->function_count; index++) {
    out->first_location[index] = location;
    location += (int64_t)profile->functions[index].site_count;
    put_function(out, index, labels[index]);
    put_sites(out, index);
  }
}

static void put_stacks(writer *out) {
  const lineprof_profile *profile = out->report->profile;
  for (int index = 0; (size_t)index < profile->node_count; index++) {
    const lp_node *node = &profile->nodes[index];
    const lp_function *function = &profile->functions[node->function];
    out->node_location[index] =
        out->first_location[node->function] +
        (lp_find_site(function, node->line) - function->sites);
    if (node->self_ns == 0) {
      continue;
    }
    for (int up = index; up != LP_NONE; up = profile->nodes[up].parent) {
      lp_add_varint(&out->stack, out->node_location[up]);
    }
    put_sample(out, (int64_t[VALUE_COUNT]){[TIME] = node->self_ns});
  }
}

void lp_put_pprof(lp_report *report, const void *context) {
  (void)context;
  const lineprof_profile *profile = report->profile;
  const char **labels = lp_label_functions(report, LP_LABEL_FULL, "");
  const char **files = lp_label_sources(report);
  size_t room = profile->node_count * LP_LONGEST_VARINT + SMALL_SIZE;
  writer out = {
      .report = report,
      .first_location =
          lp_report_array(report, profile->function_count, sizeof(int64_t)),
      .node_location =
          lp_report_array(report, profile->node_count, sizeof(int64_t)),
      .file_string =
          lp_report_array(report, profile->source_count, sizeof(int64_t)),
      .stack = {lp_report_array(report, room, 1), 0},
      .sample = {lp_report_array(report, room, 1), 0}};
  if (report->out_of_memory || !lp_protobuf_open(&out.file, &report->sink)) {
    report->out_of_memory = true;
    return;
  }
  put_header(&out);
  put_code(&out, labels, files);
  put_stacks(&out);
  lp_protobuf_close(&out.file);
}
