#include "report/header.h"

#include "profile/patterns.h"
#include "report/advice.h"
#include "report/memory.h"
#include "report/table.h"

#include <string.h>

enum { LABEL_WIDTH = 12, COMMAND_WIDTH = 200, NOTE_WIDTH = 1000 };

/* With this many, a tenth of the time is known to within a third. */
enum { ENOUGH_SAMPLES = 100 };

static lp_sink *put_label(lp_report *report, const char *label) {
  lp_style style = strcmp(label, "Warning") == 0 ? LP_STYLE_HOT : LP_STYLE_BOLD;
  lp_begin_style(report, style);
  lp_put_format(&report->sink, "%s:", label);
  lp_end_style(report, style);
  lp_put_padding(&report->sink, LABEL_WIDTH - (int)strlen(label) - 1);
  return &report->sink;
}

static void put_field(lp_report *report, const char *label, const char *value,
                      int limit) {
  put_label(report, label);
  lp_put_string(report, value, limit);
  lp_end_line(&report->sink);
}

static void put_engine(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  lp_sink *sink = put_label(report, "Engine");
  lp_put_string(report, profile->engine, LP_NAME_WIDTH);
  lp_put(sink, *profile->runtime != '\0' ? " on " : "");
  lp_put_string(report, profile->runtime, LP_NAME_WIDTH);
  lp_put_format(sink, ", %s clock", profile->clock);
  lp_put(sink, profile->is_interval ? ", an interval of the recording" : "");
  if (profile->runs > 1) {
    lp_put_format(sink, ", %s runs added up",
                  lp_format_count(profile->runs).text);
  }
  lp_end_line(sink);
}

static void put_times(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  lp_sink *sink = put_label(report, "Time");
  lp_put_format(sink, "%s elapsed = %s program + %s overhead",
                lp_format_duration(profile->elapsed_ns).text,
                lp_format_duration(report->totals.program_ns).text,
                lp_format_duration(profile->overhead_ns).text);
  lp_end_line(sink);
  lp_put_format(put_label(report, "CPU"), "%s user, %s system",
                lp_format_duration(profile->user_ns).text,
                lp_format_duration(profile->system_ns).text);
  lp_end_line(sink);
}

static void put_samples(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  lp_sink *sink = put_label(report, "Samples");
  lp_put(sink, lp_format_count(profile->samples).text);
  if (profile->samples > 0) {
    lp_put_format(sink, "; ~ marks a time below the noise floor of %s",
                  lp_format_duration(lp_noise_floor(report)).text);
  }
  lp_end_line(sink);
}

static void put_collection(lp_report *report) {
  const lp_totals *totals = &report->totals;
  lp_put_format(
      put_label(report, "Collection"), "%s (%s)%s",
      lp_format_duration(totals->collector_ns).text,
      lp_format_percent(totals->collector_ns, totals->program_ns).text,
      lp_measured(report, LINEPROF_MEASURES_NO_CYCLES)
          ? "; this runtime does not count its cycles"
          : lp_cycles_cell(report, ", ").text);
  lp_end_line(&report->sink);
}

static void put_compiler(lp_report *report) {
  const lp_totals *totals = &report->totals;
  lp_put_format(
      put_label(report, "Compiler"),
      "%s (%s) compiled, %s (%s) interpreted, %s abort%s",
      lp_format_duration(totals->compiled_ns).text,
      lp_format_percent(totals->compiled_ns, totals->program_ns).text,
      lp_format_duration(totals->interpreted_ns).text,
      lp_format_percent(totals->interpreted_ns, totals->program_ns).text,
      lp_format_count(totals->aborts).text, lp_plural(totals->aborts));
  lp_end_line(&report->sink);
}

static void put_memory(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  const lp_totals *totals = &report->totals;
  lp_sink *sink = put_label(report, "Memory");
  bool placed = lp_measured(report, LINEPROF_MEASURES_ALLOCATIONS);
  if (placed) {
    lp_put_format(sink, "%s in %s allocation%s",
                  lp_format_bytes(totals->bytes).text,
                  lp_format_count(totals->allocations).text,
                  lp_plural(totals->allocations));
  }
  if (lp_measured(report, LINEPROF_MEASURES_HEAP)) {
    lp_put_format(sink, "%speak heap %s%s, net growth %s", placed ? "; " : "",
                  lp_format_bytes(profile->peak_bytes).text,
                  profile->is_interval ? " since recording began" : "",
                  lp_format_bytes(profile->growth_bytes).text);
  }
  lp_end_line(sink);
  if (lp_measured(report, LINEPROF_MEASURES_LIVE)) {
    put_label(report, "Live");
    lp_put_live_totals(report);
    lp_end_line(sink);
  }
}

static void put_uncounted(lp_report *report) {
  int64_t count = lp_count_uncounted(report->profile);
  if (count > 0) {
    lp_put_format(
        put_label(report, "Uncounted"),
        "%s function%s can run unseen; ? marks a count that is not known",
        lp_format_count(count).text, lp_plural(count));
    lp_end_line(&report->sink);
  }
}

static bool matches_a_source(const lp_report *report,
                             const lp_pattern *pattern) {
  for (size_t index = 0; index < report->profile->source_count; index++) {
    if (lp_path_matches(&pattern->path, report->profile->sources[index].name)) {
      return true;
    }
  }
  return false;
}

static void put_idle_patterns(lp_report *report, const char *setting,
                              const lp_pattern *pattern) {
  for (; pattern != NULL; pattern = pattern->next) {
    if (!matches_a_source(report, pattern)) {
      lp_put_format(put_label(report, "Warning"), "%s '", setting);
      lp_put_string(report, pattern->path.glob, COMMAND_WIDTH);
      lp_put(&report->sink, "' matches no file in this profile");
      lp_end_line(&report->sink);
    }
  }
}

static void put_filters(lp_report *report) {
  int64_t count = (int64_t)report->profile->source_count;
  int64_t shown = 0;
  for (int source = 0; source < count; source++) {
    shown += lp_shows_source(report, source);
  }
  lp_put_format(put_label(report, "Filter"),
                "showing %s of %s file%s; percentages are of the whole run",
                lp_format_count(shown).text, lp_format_count(count).text,
                lp_plural(count));
  lp_end_line(&report->sink);
  put_idle_patterns(report, "include", report->view.includes);
  put_idle_patterns(report, "exclude", report->view.excludes);
}

static void put_short_run(lp_report *report) {
  int64_t samples = report->profile->samples;
  lp_sink *sink = put_label(report, "Warning");
  lp_put_format(sink, "too few samples (%s) to trust the times%s.",
                lp_format_count(samples).text,
                lp_measured(report, LINEPROF_MEASURES_COUNTS)
                    ? "; the counts are exact"
                    : "");
  lp_end_line(sink);
  lp_put_padding(sink, LABEL_WIDTH);
  const char *engine = lp_unsampled_engine(report->profile);
  if (engine != NULL) {
    lp_put_format(sink,
                  "Profile a longer run, raise the rate, or use the %s engine.",
                  engine);
  } else {
    lp_put(sink, "Profile a longer run, or raise the rate.");
  }
  lp_end_line(sink);
}

void lp_put_caveats(lp_report *report) {
  const lineprof_profile *profile = report->profile;
  if (lp_measured(report, LINEPROF_MEASURES_SAMPLES) &&
      profile->samples < ENOUGH_SAMPLES) {
    put_short_run(report);
  }
  if (profile->incomplete) {
    put_field(report, "Warning", "this profile is incomplete.", NOTE_WIDTH);
  }
  for (size_t index = 0; index < profile->note_count; index++) {
    put_field(report, "Note", profile->notes[index], NOTE_WIDTH);
  }
}

void lp_put_header(lp_report *report) {
  put_field(report, "Command", report->profile->command, COMMAND_WIDTH);
  put_engine(report);
  put_times(report);
  if (lp_measured(report, LINEPROF_MEASURES_SAMPLES)) {
    put_samples(report);
  }
  if (lp_measured(report, LINEPROF_MEASURES_COLLECTOR)) {
    put_collection(report);
  }
  if (lp_measured(report, LINEPROF_MEASURES_COMPILER)) {
    put_compiler(report);
  }
  if (lp_measured(report,
                  LINEPROF_MEASURES_ALLOCATIONS | LINEPROF_MEASURES_HEAP)) {
    put_memory(report);
  }
  if (lp_measured(report, LINEPROF_MEASURES_COUNTS)) {
    put_uncounted(report);
  }
  if (report->view.includes != NULL || report->view.excludes != NULL) {
    put_filters(report);
  }
  lp_put_caveats(report);
}
