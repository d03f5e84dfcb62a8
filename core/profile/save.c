/* Streams a profile out as JSON. docs/format.md describes the result. */
#include "profile/file.h"

#include "base/text.h"
#include "os/output.h"
#include "profile/layout.h"

#include <inttypes.h>

static void put_key(lp_sink *sink, const char *before, const char *key) {
  lp_put(sink, before);
  lp_put_char(sink, '"');
  lp_put(sink, key);
  lp_put(sink, "\":");
}

static void put_string(lp_sink *sink, const char *string) {
  lp_put_json_bytes(sink, lp_text_of(string));
}

static inline int64_t number_in(const void *record, const lp_field *field) {
  const void *member = (const char *)record + field->offset;
  if (field->type == LP_FIELD_INT64) {
    return *(const int64_t *)member;
  }
  return field->type == LP_FIELD_INT ? *(const int *)member
                                     : *(const bool *)member;
}

static void put_field(lp_sink *sink, const lp_field *field,
                      const void *record) {
  if (field->type == LP_FIELD_STRING) {
    const void *member = (const char *)record + field->offset;
    put_string(sink, *(const char *const *)member);
  } else {
    lp_put_integer(sink, number_in(record, field));
  }
}

static void put_members(lp_sink *sink, const lp_layout *layout,
                        const void *record) {
  for (size_t index = 0; index < layout->field_count; index++) {
    put_key(sink, index > 0 ? "," : "", layout->fields[index].name);
    put_field(sink, &layout->fields[index], record);
  }
}

static bool is_set(const void *record, const lp_field *field) {
  const void *member = (const char *)record + field->offset;
  return field->type == LP_FIELD_STRING ? *(const char *const *)member != NULL
                                        : number_in(record, field) != 0;
}

static void put_optional(lp_sink *sink, const lp_layout *layout,
                         const void *record) {
  for (size_t index = 0; index < layout->field_count; index++) {
    if (is_set(record, &layout->fields[index])) {
      put_key(sink, ",", layout->fields[index].name);
      put_field(sink, &layout->fields[index], record);
    }
  }
}

static void put_table(lp_sink *sink, const lp_layout *layout, const void *rows,
                      size_t count) {
  put_key(sink, ",\n", layout->name);
  lp_put_char(sink, '[');
  for (size_t row = 0; row < count; row++) {
    const char *record = (const char *)rows + row * layout->size;
    for (size_t column = 0; column < layout->field_count; column++) {
      int64_t number = number_in(record, &layout->fields[column]);
      if (row > 0 || column > 0) {
        lp_put_next_integer(sink, number);
      } else {
        lp_put_integer(sink, number);
      }
    }
  }
  lp_put_char(sink, ']');
}

static void put_strings(lp_sink *sink, const char *key,
                        const char *const *strings, size_t count) {
  put_key(sink, ",\n", key);
  lp_put_char(sink, '[');
  for (size_t index = 0; index < count; index++) {
    lp_put(sink, index > 0 ? "," : "");
    put_string(sink, strings[index]);
  }
  lp_put_char(sink, ']');
}

static void put_measures(lp_sink *sink, unsigned measures) {
  const char *names[LP_MEASURE_COUNT];
  size_t count = 0;
  for (int bit = 0; bit < LP_MEASURE_COUNT; bit++) {
    if (measures & 1U << bit) {
      names[count++] = lp_measure_names[bit];
    }
  }
  put_strings(sink, "measures", names, count);
}

static void put_offer(lp_sink *sink, const void *record) {
  put_measures(sink, ((const lp_offer *)record)->measures);
}

static void put_source(lp_sink *sink, const void *record) {
  const lp_source *source = record;
  if (source->text != NULL) {
    put_key(sink, ",", "text");
    lp_put_json_bytes(sink, (lp_text){source->text, source->size});
  }
}

static bool has_extra(const lp_function *function, const lp_layout *layout) {
  bool found = false;
  for (size_t site = 0; !found && site < function->site_count; site++) {
    for (size_t column = 0; column < layout->field_count; column++) {
      found |= is_set(&function->sites[site], &layout->fields[column]);
    }
  }
  return found;
}

static void put_function(lp_sink *sink, const void *record) {
  const lp_function *function = record;
  /* JSON readers do not agree on integers that need all 64 bits. */
  lp_put_format(sink, ",\"kind\":\"%s\",\"identity\":\"%" PRIx64 "\"",
                lp_kind_names[function->kind], function->identity);
  put_optional(sink, &lp_optional_function_layout, function);
  put_table(sink, &lp_site_layout, function->sites, function->site_count);
  for (size_t index = 0; index < LP_SITE_EXTRA_COUNT; index++) {
    if (has_extra(function, &lp_site_extras[index])) {
      put_table(sink, &lp_site_extras[index], function->sites,
                function->site_count);
    }
  }
  put_table(sink, &lp_instruction_layout, function->instructions,
            function->instruction_count);
  lp_put(sink, ",\n\"operands\":[");
  for (size_t index = 0; index < function->instruction_count; index++) {
    if (index > 0) {
      lp_put_char(sink, ',');
    }
    put_string(sink, function->instructions[index].operands);
  }
  lp_put_char(sink, ']');
}

static void put_objects(lp_sink *sink, const lp_layout *layout,
                        const void *records, size_t count,
                        void (*put_rest)(lp_sink *, const void *)) {
  put_key(sink, ",\n", layout->name);
  lp_put_char(sink, '[');
  for (size_t index = 0; index < count; index++) {
    const char *record = (const char *)records + index * layout->size;
    lp_put(sink, index > 0 ? ",\n{" : "\n{");
    put_members(sink, layout, record);
    if (put_rest != NULL) {
      put_rest(sink, record);
    }
    lp_put_char(sink, '}');
  }
  lp_put_char(sink, ']');
}

static void put_band(lp_sink *sink, const void *record) {
  const lp_band *band = record;
  put_table(sink, &lp_part_layout, band->parts, band->part_count);
}

static void put_span(lp_sink *sink, const void *record) {
  const lp_span *span = record;
  put_table(sink, &lp_part_layout, span->parts, span->part_count);
}

static void put_series(lp_sink *sink, const void *record) {
  const lp_series *series = record;
  put_table(sink, &lp_bucket_layout, series->buckets, series->bucket_count);
  put_table(sink, &lp_period_layout, series->periods, series->period_count);
  put_objects(sink, &lp_band_layout, series->bands, series->band_count,
              put_band);
  put_objects(sink, &lp_span_layout, series->slowest, series->slowest_count,
              put_span);
}

static void put_optional_members(lp_sink *sink,
                                 const lineprof_profile *profile) {
  put_optional(sink, &lp_optional_profile_layout, profile);
  if (profile->offer_count > 0) {
    put_objects(sink, &lp_offer_layout, profile->offers, profile->offer_count,
                put_offer);
  }
  if (profile->series_count > 0) {
    put_objects(sink, &lp_series_layout, profile->series, profile->series_count,
                put_series);
    put_table(sink, &lp_suspension_layout, profile->suspensions,
              profile->suspension_count);
  }
  if (profile->abort_count > 0) {
    put_objects(sink, &lp_abort_layout, profile->aborts, profile->abort_count,
                NULL);
  }
}

bool lp_profile_write(const lineprof_profile *profile, FILE *out,
                      lineprof_error *error) {
  lp_sink sink;
  lp_sink_open(&sink, out);
  lp_put_format(&sink, LP_FILE_SIGNATURE ",\"version\":%d,\n", LP_FILE_VERSION);
  put_members(&sink, &lp_profile_layout, profile);
  put_measures(&sink, profile->measures);
  put_optional_members(&sink, profile);
  put_strings(&sink, "notes", profile->notes, profile->note_count);
  put_strings(&sink, "opcodes", profile->opcodes, profile->opcode_count);
  put_objects(&sink, &lp_source_layout, profile->sources, profile->source_count,
              put_source);
  put_objects(&sink, &lp_function_layout, profile->functions,
              profile->function_count, put_function);
  put_table(&sink, &lp_edge_layout, profile->edges, profile->edge_count);
  put_table(&sink, &lp_node_layout, profile->nodes, profile->node_count);
  lp_put(&sink, "}\n");
  return lp_sink_close(&sink, error);
}

static bool write_profile(const void *profile, FILE *out,
                          lineprof_error *error) {
  return lp_profile_write(profile, out, error);
}

bool lineprof_profile_save(const lineprof_profile *profile, const char *path,
                           lineprof_error *error) {
  return lp_write_file(path, write_profile, profile, error);
}
