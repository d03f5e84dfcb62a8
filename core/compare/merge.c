/* Merging: which profiles can be added, and their figures for the whole run. */
#include "compare/merge.h"

#include "compare/merger.h"
#include "compare/runtimes.h"
#include "profile/decode.h"
#include "profile/file.h"
#include "profile/layout.h"

#include <stdlib.h>
#include <string.h>

/* A tree of this size takes a sixth of the memory that the reader allows. */
enum { MAX_NODES = 500000 };

lp_merger *lp_merger_new(size_t max_nodes) {
  lp_merger *merger = malloc(sizeof *merger);
  if (merger == NULL) {
    return NULL;
  }
  *merger = (lp_merger){.sum = lp_profile_new(NULL),
                        .max_nodes = max_nodes,
                        .notes.row_size = sizeof(char *),
                        .opcodes.row_size = sizeof(char *),
                        .sources.row_size = sizeof(lp_source),
                        .functions.row_size = sizeof(lp_function),
                        .sites.row_size = sizeof(lp_owned_site),
                        .edges.row_size = sizeof(lp_edge),
                        .nodes.row_size = sizeof(lp_node),
                        .aborts.row_size = sizeof(lp_abort)};
  if (merger->sum == NULL) {
    free(merger);
    return NULL;
  }
  lp_merger_start_spans(merger);
  return merger;
}

void lp_merger_free(lp_merger *merger) {
  if (merger == NULL) {
    return;
  }
  lp_catalog_free(&merger->strings);
  lp_catalog_free(&merger->notes);
  lp_catalog_free(&merger->opcodes);
  lp_catalog_free(&merger->sources);
  lp_catalog_free(&merger->functions);
  lp_catalog_free(&merger->sites);
  lp_catalog_free(&merger->edges);
  lp_catalog_free(&merger->nodes);
  lp_catalog_free(&merger->aborts);
  lp_catalog_free(&merger->series);
  lp_catalog_free(&merger->parts);
  lineprof_profile_free(merger->sum);
  free(merger);
}

/* ---- What can be added ------------------------------------------------- */

static unsigned kept_measures(const lp_merger *merger,
                              const lineprof_profile *profile) {
  unsigned lost = merger->runtimes_differ ? LINEPROF_MEASURES_INSTRUCTIONS : 0;
  return profile->measures & ~lost;
}

static bool adopt_settings(lp_merger *merger, const lp_addend *first) {
  lineprof_profile *sum = merger->sum;
  lp_arena *arena = &sum->arena;
  sum->measures = kept_measures(merger, first->profile);
  return (merger->first_name = lp_arena_string(arena, first->name)) &&
         (sum->command = lp_arena_string(arena, first->profile->command)) &&
         (sum->runtime = lp_arena_string(arena, first->profile->runtime)) &&
         (sum->engine = lp_arena_string(arena, first->profile->engine)) &&
         (sum->clock = lp_arena_string(arena, first->profile->clock));
}

static bool check_setting(const lp_merger *merger, const lp_addend *addend,
                          const char *setting, const char *first,
                          const char *given, lineprof_error *error) {
  return strcmp(first, given) == 0 ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "cannot add '%.300s', whose %s is %.60s, to '%.300s', "
                       "whose %s is %.60s; record them with the same %s, or "
                       "report each by itself",
                       addend->name, setting, given, merger->first_name,
                       setting, first, setting);
}

/* A figure that only some runs measured would pass for that of them all. */
static bool check_measures(const lp_merger *merger, const lp_addend *addend,
                           lineprof_error *error) {
  unsigned differing =
      merger->sum->measures ^ kept_measures(merger, addend->profile);
  if (differing == 0) {
    return true;
  }
  int bit = __builtin_ctz(differing);
  bool first_has_it = merger->sum->measures >> bit & 1;
  return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "cannot add '%.300s', which measured %s, and '%.300s', "
                       "which did not; record them with the same options, or "
                       "report each by itself",
                       first_has_it ? merger->first_name : addend->name,
                       lp_measure_names[bit],
                       first_has_it ? addend->name : merger->first_name);
}

static bool check_settings(const lp_merger *merger, const lp_addend *addend,
                           lineprof_error *error) {
  const lineprof_profile *sum = merger->sum;
  const lineprof_profile *given = addend->profile;
  return check_setting(merger, addend, "clock", sum->clock, given->clock,
                       error) &&
         check_setting(merger, addend, "engine", sum->engine, given->engine,
                       error) &&
         ((merger->runtimes_differ && lp_share_language(sum, given)) ||
          check_setting(merger, addend, "runtime", sum->runtime, given->runtime,
                        error)) &&
         check_measures(merger, addend, error);
}

/* ---- Adding ------------------------------------------------------------ */

/* An older release's profiles say less about their runtime. */
static bool adopt_runtime(lineprof_profile *sum,
                          const lineprof_profile *profile) {
  sum->runtime = lp_join_runtimes(sum->runtime, profile->runtime, &sum->arena);
  if (sum->runtime == NULL) {
    return false;
  }
  if (sum->language == NULL && profile->language != NULL &&
      !(sum->language = lp_arena_string(&sum->arena, profile->language))) {
    return false;
  }
  return sum->offer_count > 0 || profile->offer_count == 0 ||
         lp_profile_set_offers(sum, profile->offers, profile->offer_count);
}

static void add_live(lp_merger *merger, const lineprof_profile *profile) {
  lineprof_profile *sum = merger->sum;
  sum->is_interval |= profile->is_interval;
  sum->generational |= profile->generational;
  lp_merger_sum(merger, &sum->young_bytes, profile->young_bytes);
  lp_merger_sum(merger, &sum->live_collections, profile->live_collections);
  if (sum->live_sample_bytes < profile->live_sample_bytes) {
    sum->live_sample_bytes = profile->live_sample_bytes;
  }
}

static bool add_header(lp_merger *merger, const lineprof_profile *profile) {
  lineprof_profile *sum = merger->sum;
  merger->commands_differ |= strcmp(sum->command, profile->command) != 0;
  sum->incomplete |= profile->incomplete;
  lp_merger_sum(merger, &sum->runs, profile->runs);
  lp_merger_sum(merger, &sum->elapsed_ns, profile->elapsed_ns);
  lp_merger_sum(merger, &sum->overhead_ns, profile->overhead_ns);
  lp_merger_sum(merger, &sum->user_ns, profile->user_ns);
  lp_merger_sum(merger, &sum->system_ns, profile->system_ns);
  lp_merger_sum(merger, &sum->samples, profile->samples);
  lp_merger_sum(merger, &sum->collections, profile->collections);
  lp_merger_sum(merger, &sum->growth_bytes, profile->growth_bytes);
  merger->overflowed |= sum->growth_bytes == INT64_MIN; /* no file holds it */
  if (sum->peak_bytes < profile->peak_bytes) {
    sum->peak_bytes = profile->peak_bytes;
  }
  add_live(merger, profile);
  /* Variances add, and a run's is its time multiplied by its sample_ns. */
  merger->weighted_sample_ns +=
      (long double)profile->sample_ns *
      (long double)(profile->elapsed_ns - profile->overhead_ns);
  for (size_t index = 0; index < profile->note_count; index++) {
    if (lp_merger_string(merger, &merger->notes, profile->notes[index]) ==
        LP_NONE) {
      return false;
    }
  }
  return adopt_runtime(sum, profile);
}

static bool fail_overflow(lineprof_error *error) {
  return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "the sum of these profiles is too large for 64 bits; "
                       "add fewer of them");
}

static bool add(lp_merger *merger, const lineprof_profile *profile,
                const char *name, lineprof_error *error) {
  lp_addend addend = {.profile = profile, .name = name};
  if (merger->first_name == NULL && !adopt_settings(merger, &addend)) {
    return lp_out_of_memory(error);
  }
  bool added =
      check_settings(merger, &addend, error) &&
      (add_header(merger, profile) || lp_out_of_memory(error)) &&
      lp_merge_code(merger, &addend, error) &&
      ((lp_merge_calls(merger, &addend) && lp_merge_spans(merger, &addend)) ||
       lp_out_of_memory(error));
  lp_arena_free(&addend.scratch);
  return added && (!merger->overflowed || fail_overflow(error));
}

/* The sum so far knows code by its bytes, so it is added to a fresh one. */
static bool allow_other_runtimes(lp_merger *merger, lineprof_error *error) {
  static const char note[] =
      "These runs had different runtimes. Lines and functions are added by "
      "their place in the source, and instructions are left out. Each runtime "
      "defines a hit, so the same work can count differently.";
  lp_merger *other = lp_merger_new(merger->max_nodes);
  if (other == NULL) {
    return lp_out_of_memory(error);
  }
  other->runtimes_differ = true;
  lineprof_profile *sum = lp_merger_finish(merger, error);
  bool added = sum != NULL && add(other, sum, merger->first_name, error) &&
               (lp_merger_string(other, &other->notes, note) != LP_NONE ||
                lp_out_of_memory(error));
  lp_merger old = *merger;
  *merger = *other;
  *other = old;
  lp_merger_free(other);
  lineprof_profile_free(sum);
  return added;
}

bool lp_merger_add(lp_merger *merger, const lineprof_profile *profile,
                   const char *name, lineprof_error *error) {
  bool is_first_other = !merger->runtimes_differ &&
                        lp_share_language(merger->sum, profile) &&
                        strcmp(merger->sum->runtime, profile->runtime) != 0;
  return (!is_first_other || allow_other_runtimes(merger, error)) &&
         add(merger, profile, name, error);
}

/* ---- Finishing --------------------------------------------------------- */

/* Reports show the versions as "name#1" and "name#2"; this says why. */
static bool note_versions(lp_merger *merger) {
  lp_catalog paths = {0};
  size_t file_count = 0;
  bool noted = true;
  for (int index = 0; noted && index < (int)merger->sources.count; index++) {
    const lp_source *source = lp_catalog_row(&merger->sources, index);
    if (source->is_file) {
      file_count++;
      noted = lp_catalog_add(&paths, lp_text_of(source->name)) != LP_NONE;
    }
  }
  if (noted && paths.count < file_count) {
    noted = lp_merger_string(merger, &merger->notes,
                             "Some files ran with more than one text. Each "
                             "version is kept apart, as FILE#1, FILE#2 and so "
                             "on.") != LP_NONE;
  }
  lp_catalog_free(&paths);
  return noted;
}

static bool finish_header(lp_merger *merger) {
  static const char others[] = " # and other commands";
  lineprof_profile *sum = merger->sum;
  int64_t program_ns = sum->elapsed_ns - sum->overhead_ns;
  if (program_ns > 0) {
    long double mean = merger->weighted_sample_ns / (long double)program_ns;
    sum->sample_ns = mean < (long double)INT64_MAX ? (int64_t)mean : INT64_MAX;
  }
  if (merger->commands_differ && strstr(sum->command, others) == NULL) {
    sum->command = lp_arena_format(&sum->arena, "%s%s", sum->command, others);
  }
  return sum->command != NULL && note_versions(merger);
}

static bool copy_arrays(lp_merger *merger) {
  lineprof_profile *sum = merger->sum;
  lp_arena *arena = &sum->arena;
  sum->note_count = merger->notes.count;
  sum->opcode_count = merger->opcodes.count;
  sum->source_count = merger->sources.count;
  sum->function_count = merger->functions.count;
  sum->edge_count = merger->edges.count;
  sum->node_count = merger->nodes.count;
  sum->abort_count = merger->aborts.count;
  return lp_merger_place_sites(merger) && lp_merger_finish_spans(merger) &&
         (sum->notes = lp_catalog_copy(&merger->notes, arena)) &&
         (sum->opcodes = lp_catalog_copy(&merger->opcodes, arena)) &&
         (sum->sources = lp_catalog_copy(&merger->sources, arena)) &&
         (sum->functions = lp_catalog_copy(&merger->functions, arena)) &&
         (sum->edges = lp_catalog_copy(&merger->edges, arena)) &&
         (sum->aborts = lp_catalog_copy(&merger->aborts, arena)) &&
         (sum->nodes = lp_catalog_copy(&merger->nodes, arena));
}

lineprof_profile *lp_merger_finish(lp_merger *merger, lineprof_error *error) {
  lineprof_error cause = {LINEPROF_ERROR_MEMORY, ""};
  lineprof_profile *sum = merger->sum;
  if (finish_header(merger) && copy_arrays(merger) &&
      lp_profile_validate(sum, &cause)) {
    merger->sum = NULL;
    return sum;
  }
  /* Each figure fitted, but the views also need the sum of each column to. */
  if (cause.status == LINEPROF_ERROR_MEMORY) {
    lp_out_of_memory(error);
  } else {
    lineprof_fail(error, LINEPROF_ERROR_USAGE,
                  "the sum of these profiles cannot be used (%.200s); add "
                  "fewer of them",
                  cause.message);
  }
  return NULL;
}

lineprof_profile *lp_load_operand(const char *path, lineprof_error *error) {
  return strcmp(path, "-") == 0
             ? lp_profile_read(stdin, "standard input", error)
             : lineprof_profile_load(path, error);
}

lineprof_profile *lp_load_sum(char *const *paths, size_t count,
                              lineprof_error *error) {
  if (count == 1) {
    return lp_load_operand(paths[0], error);
  }
  lp_merger *merger = lp_merger_new(MAX_NODES);
  bool added = merger != NULL || lp_out_of_memory(error);
  for (size_t index = 0; added && index < count; index++) {
    lineprof_profile *profile = lp_load_operand(paths[index], error);
    added = profile && lp_merger_add(merger, profile, paths[index], error);
    lineprof_profile_free(profile);
  }
  lineprof_profile *sum = added ? lp_merger_finish(merger, error) : NULL;
  lp_merger_free(merger);
  return sum;
}
