#include "profile/decode.h"

#include "base/text.h"
#include "profile/layout.h"

#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct decoder {
  lp_arena *arena;
  lineprof_error *error;
} decoder;

static bool fail(const decoder *from, const char *key) {
  return lineprof_fail(from->error, LINEPROF_ERROR_FORMAT,
                       "\"%s\" is missing or has a bad value", key);
}

static void *allocate(const decoder *from, size_t count, size_t size) {
  void *block = lp_arena_array(from->arena, count, size);
  if (block == NULL) {
    lp_out_of_memory(from->error);
  }
  return block;
}

/* Each code point of a stored string is one byte. */
static bool read_bytes(const decoder *from, const json_t *value,
                       const char *key, const char **result, size_t *size) {
  if (!json_is_string(value)) {
    return fail(from, key);
  }
  lp_text text = {json_string_value(value), json_string_length(value)};
  char *bytes = allocate(from, text.size + 1, 1);
  if (bytes == NULL) {
    return false;
  }
  *result = bytes;
  for (*size = 0; text.size > 0; ++*size) {
    uint32_t character = lp_take_character(&text);
    if (character > UCHAR_MAX) {
      return fail(from, key);
    }
    bytes[*size] = (char)character;
  }
  return true;
}

static bool read_string(const decoder *from, const json_t *value,
                        const char *key, const char **result) {
  size_t size = 0;
  return read_bytes(from, value, key, result, &size) &&
         (strlen(*result) == size || fail(from, key));
}

static bool read_field(const decoder *from, const json_t *value,
                       const lp_field *field, void *record) {
  static const int64_t maxima[] = {[LP_FIELD_INT] = INT_MAX,
                                   [LP_FIELD_INT64] = INT64_MAX,
                                   [LP_FIELD_BOOL] = 1};
  void *member = (char *)record + field->offset;
  if (field->type == LP_FIELD_STRING) {
    return read_string(from, value, field->name, member);
  }
  int64_t number = json_integer_value(value);
  if (!json_is_integer(value) || number < field->minimum ||
      number > maxima[field->type]) {
    return fail(from, field->name);
  }
  if (field->type == LP_FIELD_INT) {
    *(int *)member = (int)number;
  } else if (field->type == LP_FIELD_INT64) {
    *(int64_t *)member = number;
  } else {
    *(bool *)member = number != 0;
  }
  return true;
}

static bool read_members(const decoder *from, const json_t *object,
                         const lp_layout *layout, void *record) {
  for (size_t index = 0; index < layout->field_count; index++) {
    const lp_field *field = &layout->fields[index];
    if (!read_field(from, json_object_get(object, field->name), field,
                    record)) {
      return false;
    }
  }
  return true;
}

static bool read_optional(const decoder *from, const json_t *object,
                          const lp_layout *layout, void *record) {
  for (size_t index = 0; index < layout->field_count; index++) {
    const lp_field *field = &layout->fields[index];
    const json_t *value = json_object_get(object, field->name);
    if (value != NULL && !read_field(from, value, field, record)) {
      return false;
    }
  }
  return true;
}

/* Returns room for the records of an array that has `width` values for each. */
static void *allocate_for(const decoder *from, const json_t *array,
                          const char *key, size_t width, size_t size,
                          size_t *count) {
  if (!json_is_array(array) || json_array_size(array) % width != 0) {
    fail(from, key);
    return NULL;
  }
  *count = json_array_size(array) / width;
  return allocate(from, *count, size);
}

static bool read_rows(const decoder *from, const json_t *array,
                      const lp_layout *layout, void *rows) {
  size_t width = layout->field_count;
  size_t count = json_array_size(array) / width;
  for (size_t row = 0; row < count; row++) {
    for (size_t column = 0; column < width; column++) {
      if (!read_field(from, json_array_get(array, row * width + column),
                      &layout->fields[column],
                      (char *)rows + row * layout->size)) {
        return false;
      }
    }
  }
  return true;
}

static void *read_table(const decoder *from, const json_t *object,
                        const lp_layout *layout, size_t *count) {
  const json_t *array = json_object_get(object, layout->name);
  void *rows = allocate_for(from, array, layout->name, layout->field_count,
                            layout->size, count);
  return rows != NULL && read_rows(from, array, layout, rows) ? rows : NULL;
}

static const char **read_strings(const decoder *from, const json_t *object,
                                 const char *key, size_t *count) {
  const json_t *array = json_object_get(object, key);
  const char **strings =
      allocate_for(from, array, key, 1, sizeof *strings, count);
  for (size_t index = 0; strings != NULL && index < *count; index++) {
    if (!read_string(from, json_array_get(array, index), key,
                     &strings[index])) {
      return NULL;
    }
  }
  return strings;
}

typedef bool rest_reader(const decoder *from, const json_t *object,
                         void *record);

static void *read_objects(const decoder *from, const json_t *root,
                          const lp_layout *layout, rest_reader *read_rest,
                          size_t *count) {
  const json_t *array = json_object_get(root, layout->name);
  char *records =
      allocate_for(from, array, layout->name, 1, layout->size, count);
  for (size_t index = 0; records != NULL && index < *count; index++) {
    const json_t *object = json_array_get(array, index);
    void *record = records + index * layout->size;
    if (!read_members(from, object, layout, record) ||
        (read_rest != NULL && !read_rest(from, object, record))) {
      return NULL;
    }
  }
  return records;
}

/* Returns the position of a string among `names`, or LP_NONE. */
static int find_name(const json_t *value, const char *const *names, int count) {
  for (int index = 0; json_is_string(value) && index < count; index++) {
    if (strcmp(json_string_value(value), names[index]) == 0) {
      return index;
    }
  }
  return LP_NONE;
}

/* Unknown names are skipped, so that adding a measure needs no new version. */
static bool read_measures(const decoder *from, const json_t *object,
                          unsigned *measures) {
  const json_t *array = json_object_get(object, "measures");
  for (size_t index = 0; index < json_array_size(array); index++) {
    int bit = find_name(json_array_get(array, index), lp_measure_names,
                        LP_MEASURE_COUNT);
    *measures |= bit == LP_NONE ? 0 : 1U << bit;
  }
  return json_is_array(array) || fail(from, "measures");
}

static bool read_offer(const decoder *from, const json_t *object,
                       void *record) {
  return read_measures(from, object, &((lp_offer *)record)->measures);
}

static bool read_offers(const decoder *from, const json_t *root,
                        lineprof_profile *profile) {
  return json_object_get(root, lp_offer_layout.name) == NULL ||
         (profile->offers = read_objects(from, root, &lp_offer_layout,
                                         read_offer, &profile->offer_count));
}

static bool read_source(const decoder *from, const json_t *object,
                        void *record) {
  lp_source *source = record;
  const json_t *text = json_object_get(object, "text");
  return text == NULL ||
         read_bytes(from, text, "text", &source->text, &source->size);
}

static bool read_identity(const decoder *from, const json_t *object,
                          lp_function *function) {
  int kind =
      find_name(json_object_get(object, "kind"), lp_kind_names, LP_KIND_COUNT);
  if (kind == LP_NONE) {
    return fail(from, "kind");
  }
  const json_t *digits = json_object_get(object, "identity");
  size_t length = json_string_length(digits);
  if (length < 1 || length > 16 ||
      strspn(json_string_value(digits), "0123456789abcdef") != length) {
    return fail(from, "identity");
  }
  function->kind = (lp_function_kind)kind;
  function->identity = strtoull(json_string_value(digits), NULL, 16);
  return true;
}

static bool read_operands(const decoder *from, const json_t *object,
                          lp_function *function) {
  const json_t *array = json_object_get(object, "operands");
  if (json_array_size(array) != function->instruction_count) {
    return fail(from, "operands");
  }
  for (size_t index = 0; index < function->instruction_count; index++) {
    if (!read_string(from, json_array_get(array, index), "operands",
                     &function->instructions[index].operands)) {
      return false;
    }
  }
  return true;
}

static bool read_site_extras(const decoder *from, const json_t *object,
                             lp_function *function) {
  for (size_t index = 0; index < LP_SITE_EXTRA_COUNT; index++) {
    const lp_layout *layout = &lp_site_extras[index];
    const json_t *array = json_object_get(object, layout->name);
    if (array == NULL) {
      continue;
    }
    if (json_array_size(array) != function->site_count * layout->field_count) {
      return fail(from, layout->name);
    }
    if (!read_rows(from, array, layout, function->sites)) {
      return false;
    }
  }
  return true;
}

static bool read_aborts(const decoder *from, const json_t *root,
                        lineprof_profile *profile) {
  return json_object_get(root, lp_abort_layout.name) == NULL ||
         (profile->aborts = read_objects(from, root, &lp_abort_layout, NULL,
                                         &profile->abort_count));
}

static bool read_band(const decoder *from, const json_t *object, void *record) {
  lp_band *band = record;
  return (band->parts =
              read_table(from, object, &lp_part_layout, &band->part_count));
}

static bool read_span(const decoder *from, const json_t *object, void *record) {
  lp_span *span = record;
  return (span->parts =
              read_table(from, object, &lp_part_layout, &span->part_count));
}

static bool read_series(const decoder *from, const json_t *object,
                        void *record) {
  lp_series *series = record;
  return (series->buckets = read_table(from, object, &lp_bucket_layout,
                                       &series->bucket_count)) &&
         (series->periods = read_table(from, object, &lp_period_layout,
                                       &series->period_count)) &&
         (series->bands = read_objects(from, object, &lp_band_layout, read_band,
                                       &series->band_count)) &&
         (series->slowest = read_objects(from, object, &lp_span_layout,
                                         read_span, &series->slowest_count));
}

static bool read_spans(const decoder *from, const json_t *root,
                       lineprof_profile *profile) {
  return json_object_get(root, lp_series_layout.name) == NULL ||
         ((profile->series =
               read_objects(from, root, &lp_series_layout, read_series,
                            &profile->series_count)) &&
          (profile->suspensions = read_table(from, root, &lp_suspension_layout,
                                             &profile->suspension_count)));
}

static bool read_function(const decoder *from, const json_t *object,
                          void *record) {
  lp_function *function = record;
  return read_identity(from, object, function) &&
         read_optional(from, object, &lp_optional_function_layout, function) &&
         (function->sites = read_table(from, object, &lp_site_layout,
                                       &function->site_count)) &&
         read_site_extras(from, object, function) &&
         (function->instructions =
              read_table(from, object, &lp_instruction_layout,
                         &function->instruction_count)) &&
         read_operands(from, object, function);
}

bool lp_profile_decode(lineprof_profile *profile, const json_t *root,
                       lineprof_error *error) {
  const decoder *from = &(decoder){&profile->arena, error};
  return read_members(from, root, &lp_profile_layout, profile) &&
         read_measures(from, root, &profile->measures) &&
         read_optional(from, root, &lp_optional_profile_layout, profile) &&
         read_offers(from, root, profile) && read_aborts(from, root, profile) &&
         read_spans(from, root, profile) &&
         (profile->notes =
              read_strings(from, root, "notes", &profile->note_count)) &&
         (profile->opcodes =
              read_strings(from, root, "opcodes", &profile->opcode_count)) &&
         (profile->sources =
              read_objects(from, root, &lp_source_layout, read_source,
                           &profile->source_count)) &&
         (profile->functions =
              read_objects(from, root, &lp_function_layout, read_function,
                           &profile->function_count)) &&
         (profile->edges =
              read_table(from, root, &lp_edge_layout, &profile->edge_count)) &&
         (profile->nodes =
              read_table(from, root, &lp_node_layout, &profile->node_count));
}
