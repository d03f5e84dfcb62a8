#include "profile/layout.h"

/* The type comes from the member itself, so the two cannot drift apart. */
/* clang-format off */
#define FIELD_FROM(record, member, minimum)                                    \
  {#member,                                                                    \
   _Generic(((record *)0)->member,                                             \
            int: LP_FIELD_INT, int64_t: LP_FIELD_INT64,                        \
            bool: LP_FIELD_BOOL, const char *: LP_FIELD_STRING),               \
   offsetof(record, member), minimum}
#define FIELD(record, member) FIELD_FROM(record, member, 0)
#define LAYOUT(name, record, fields)                                           \
  {name, sizeof(record), fields, sizeof(fields) / sizeof *(fields)}
/* clang-format on */

static const lp_field profile_fields[] = {
    FIELD(lineprof_profile, command),
    FIELD(lineprof_profile, runtime),
    FIELD(lineprof_profile, engine),
    FIELD(lineprof_profile, clock),
    FIELD(lineprof_profile, runs),
    FIELD(lineprof_profile, incomplete),
    FIELD(lineprof_profile, elapsed_ns),
    FIELD(lineprof_profile, overhead_ns),
    FIELD(lineprof_profile, user_ns),
    FIELD(lineprof_profile, system_ns),
    FIELD(lineprof_profile, samples),
    FIELD(lineprof_profile, sample_ns),
    FIELD(lineprof_profile, collections),
    FIELD(lineprof_profile, peak_bytes),
    FIELD_FROM(lineprof_profile, growth_bytes, -INT64_MAX),
};

static const lp_field optional_profile_fields[] = {
    FIELD(lineprof_profile, language),
    FIELD(lineprof_profile, recording),
    FIELD(lineprof_profile, snapshot),
    FIELD(lineprof_profile, is_interval),
    FIELD(lineprof_profile, young_bytes),
    FIELD(lineprof_profile, live_collections),
    FIELD(lineprof_profile, live_sample_bytes),
    FIELD(lineprof_profile, generational),
};

static const lp_field offer_fields[] = {FIELD(lp_offer, name)};

static const lp_field source_fields[] = {
    FIELD(lp_source, name),
    FIELD(lp_source, is_file),
};

static const lp_field function_fields[] = {
    FIELD(lp_function, name),
    FIELD_FROM(lp_function, source, LP_NONE),
    FIELD(lp_function, first_line),
    FIELD(lp_function, last_line),
};

static const lp_field optional_function_fields[] = {
    FIELD(lp_function, uncounted),
    FIELD(lp_function, serial),
};

static const lp_field site_fields[] = {
    FIELD(lp_site, line),    FIELD(lp_site, hits),
    FIELD(lp_site, self_ns), FIELD(lp_site, collector_ns),
    FIELD(lp_site, bytes),   FIELD(lp_site, allocations),
};

static const lp_field mode_fields[] = {
    FIELD(lp_site, compiled_ns),
    FIELD(lp_site, interpreted_ns),
};

static const lp_field live_fields[] = {
    FIELD_FROM(lp_site, live_bytes, -INT64_MAX),
    FIELD_FROM(lp_site, live_objects, -INT64_MAX),
};

static const lp_field abort_fields[] = {
    FIELD(lp_abort, function),  FIELD(lp_abort, line),
    FIELD(lp_abort, reason),    FIELD(lp_abort, count),
    FIELD(lp_abort, start),     FIELD(lp_abort, first_line),
    FIELD(lp_abort, last_line),
};

static const lp_field instruction_fields[] = {
    FIELD(lp_instruction, line),
    FIELD(lp_instruction, opcode),
    FIELD(lp_instruction, count),
    FIELD(lp_instruction, self_ns),
};

static const lp_field edge_fields[] = {
    FIELD_FROM(lp_edge, caller, LP_NONE),
    FIELD(lp_edge, line),
    FIELD(lp_edge, callee),
    FIELD(lp_edge, calls),
    FIELD(lp_edge, tail_calls),
    FIELD(lp_edge, recursive_calls),
    FIELD(lp_edge, line_ns),
    FIELD(lp_edge, entry_ns),
    FIELD(lp_edge, native_ns),
};

static const lp_field node_fields[] = {
    FIELD_FROM(lp_node, parent, LP_NONE),
    FIELD(lp_node, function),
    FIELD(lp_node, line),
    FIELD(lp_node, repeat),
    FIELD(lp_node, self_ns),
};

static const lp_field series_fields[] = {
    FIELD(lp_series, name),
    FIELD_FROM(lp_series, origin, LP_NONE),
    FIELD(lp_series, unfinished),
    FIELD(lp_series, period_bits),
};

static const lp_field bucket_fields[] = {
    FIELD(lp_bucket, bucket),
    FIELD(lp_bucket, count),
};

static const lp_field period_fields[] = {
    FIELD(lp_period, period),
    FIELD(lp_period, count),
    FIELD(lp_period, total_ns),
    FIELD(lp_period, max_ns),
};

static const lp_field band_fields[] = {
    FIELD(lp_band, band),
    FIELD(lp_band, duration_ns),
};

static const lp_field span_fields[] = {
    FIELD(lp_span, start_ns),
    FIELD(lp_span, duration_ns),
    FIELD(lp_span, overhead_ns),
    FIELD(lp_span, suspended_ns),
};

static const lp_field part_fields[] = {
    FIELD_FROM(lp_span_part, node, LP_NONE),
    FIELD(lp_span_part, suspended),
    FIELD(lp_span_part, time_ns),
};

const lp_layout lp_profile_layout =
    LAYOUT("profile", lineprof_profile, profile_fields);
const lp_layout lp_optional_profile_layout =
    LAYOUT("profile", lineprof_profile, optional_profile_fields);
const lp_layout lp_optional_function_layout =
    LAYOUT("functions", lp_function, optional_function_fields);
const lp_layout lp_offer_layout = LAYOUT("engines", lp_offer, offer_fields);
const lp_layout lp_source_layout = LAYOUT("sources", lp_source, source_fields);
const lp_layout lp_function_layout =
    LAYOUT("functions", lp_function, function_fields);
const lp_layout lp_site_layout = LAYOUT("sites", lp_site, site_fields);
const lp_layout lp_site_extras[LP_SITE_EXTRA_COUNT] = {
    LAYOUT("modes", lp_site, mode_fields),
    LAYOUT("live", lp_site, live_fields)};
const lp_layout lp_abort_layout = LAYOUT("aborts", lp_abort, abort_fields);
const lp_layout lp_instruction_layout =
    LAYOUT("instructions", lp_instruction, instruction_fields);
const lp_layout lp_edge_layout = LAYOUT("edges", lp_edge, edge_fields);
const lp_layout lp_node_layout = LAYOUT("nodes", lp_node, node_fields);
const lp_layout lp_series_layout = LAYOUT("spans", lp_series, series_fields);
const lp_layout lp_bucket_layout = LAYOUT("buckets", lp_bucket, bucket_fields);
const lp_layout lp_period_layout = LAYOUT("periods", lp_period, period_fields);
const lp_layout lp_band_layout = LAYOUT("bands", lp_band, band_fields);
const lp_layout lp_span_layout = LAYOUT("slowest", lp_span, span_fields);
const lp_layout lp_part_layout = LAYOUT("parts", lp_span_part, part_fields);
const lp_layout lp_suspension_layout =
    LAYOUT("suspensions", lp_span_part, part_fields);

const char *const lp_kind_names[LP_KIND_COUNT] = {
    [LP_FUNCTION_SCRIPT] = "script",
    [LP_FUNCTION_NATIVE] = "native",
    [LP_FUNCTION_COLLECTOR] = "collector",
    [LP_FUNCTION_PSEUDO] = "pseudo",
};

const char *const lp_measure_names[LP_MEASURE_COUNT] = {
    "counts",      "recursion", "samples",  "instructions", "collector",
    "allocations", "heap",      "compiler", "no_cycles",    "live"};
