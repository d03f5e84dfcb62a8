/* Merging: sources, functions, their lines and their instructions. */
#include "compare/merger.h"

#include "profile/totals.h"

#include <stdlib.h>
#include <string.h>

/* The part of a key that tells namesakes within one profile apart. */
enum { OCCURRENCE = 4 };

int lp_merger_string(lp_merger *merger, lp_catalog *list, const char *string) {
  int number = lp_catalog_add(list, lp_text_of(string));
  if (number == LP_NONE) {
    return LP_NONE;
  }
  const char **row = lp_catalog_row(list, number);
  if (*row == NULL) {
    *row = lp_arena_string(&merger->sum->arena, string);
  }
  return *row == NULL ? LP_NONE : number;
}

/*
 * Two rows of one profile must stay two. If one ran inside the other, a single
 * row would count that time twice.
 */
static int add_occurrence(lp_catalog *catalog, lp_catalog *seen, lp_key key) {
  int number = lp_catalog_add(seen, lp_key_bytes(&key));
  if (number == LP_NONE) {
    return LP_NONE;
  }
  int *occurrences = lp_catalog_row(seen, number);
  key.parts[OCCURRENCE] = (*occurrences)++;
  return lp_catalog_add(catalog, lp_key_bytes(&key));
}

/* ---- Sources ----------------------------------------------------------- */

static bool copy_source(lp_arena *arena, const lp_source *source,
                        lp_source *copy) {
  *copy = *source;
  return (copy->name = lp_arena_string(arena, source->name)) &&
         (source->text == NULL ||
          (copy->text = lp_arena_bytes(arena, source->text, source->size)));
}

/* Without a text, the identity of the top level is all that shows a version. */
static int add_source(lp_merger *merger, lp_catalog *seen,
                      const lp_source *source, uint64_t top_level) {
  bool known = source->text != NULL;
  int name = lp_catalog_add(&merger->strings, lp_text_of(source->name));
  int text = known ? lp_catalog_add(&merger->strings,
                                    (lp_text){source->text, source->size})
                   : 0;
  if (name == LP_NONE || text == LP_NONE) {
    return LP_NONE;
  }
  lp_key key = {
      {name, source->is_file, known, known ? text : (int64_t)top_level}};
  int number = add_occurrence(&merger->sources, seen, key);
  if (number == LP_NONE) {
    return LP_NONE;
  }
  lp_source *row = lp_catalog_row(&merger->sources, number);
  return row->name != NULL || copy_source(&merger->sum->arena, source, row)
             ? number
             : LP_NONE;
}

static bool add_sources(lp_merger *merger, lp_addend *addend) {
  const lineprof_profile *profile = addend->profile;
  size_t count = profile->source_count;
  uint64_t *top_levels =
      lp_arena_array(&addend->scratch, count, sizeof *top_levels);
  addend->sources = lp_arena_array(&addend->scratch, count, sizeof(int));
  bool added = top_levels != NULL && addend->sources != NULL;
  for (size_t index = 0; added && index < profile->function_count; index++) {
    const lp_function *function = &profile->functions[index];
    if (function->source != LP_NONE && function->first_line == 0) {
      top_levels[function->source] += function->identity;
    }
  }
  lp_catalog seen = {.row_size = sizeof(int)};
  for (size_t index = 0; added && index < count; index++) {
    addend->sources[index] =
        add_source(merger, &seen, &profile->sources[index], top_levels[index]);
    added = addend->sources[index] != LP_NONE;
  }
  lp_catalog_free(&seen);
  return added;
}

/* ---- Functions and their lines ----------------------------------------- */

static bool add_site(lp_merger *merger, int function, const lp_site *site) {
  lp_key key = {{function, site->line}};
  int number = lp_catalog_add(&merger->sites, lp_key_bytes(&key));
  if (number == LP_NONE) {
    return false;
  }
  lp_owned_site *row = lp_catalog_row(&merger->sites, number);
  row->function = function;
  row->site.line = site->line;
  lp_merger_sum(merger, &row->site.hits, site->hits);
  lp_merger_sum(merger, &row->site.self_ns, site->self_ns);
  lp_merger_sum(merger, &row->site.collector_ns, site->collector_ns);
  lp_merger_sum(merger, &row->site.compiled_ns, site->compiled_ns);
  lp_merger_sum(merger, &row->site.interpreted_ns, site->interpreted_ns);
  lp_merger_sum(merger, &row->site.bytes, site->bytes);
  lp_merger_sum(merger, &row->site.allocations, site->allocations);
  lp_merger_sum(merger, &row->site.live_bytes, site->live_bytes);
  lp_merger_sum(merger, &row->site.live_objects, site->live_objects);
  merger->overflowed |=
      row->site.live_bytes == INT64_MIN || row->site.live_objects == INT64_MIN;
  return true;
}

/*
 * Each runtime compiles a text in its own way. The functions that start on one
 * of its lines are then told apart by their order alone.
 */
static uint64_t identity_of(const lp_merger *merger,
                            const lp_function *function, int source) {
  const lp_source *row =
      source != LP_NONE ? lp_catalog_row(&merger->sources, source) : NULL;
  return merger->runtimes_differ && row != NULL && row->text != NULL
             ? 0
             : function->identity;
}

/* `source` is the function's, as the sum numbers it. */
static int add_function(lp_merger *merger, lp_catalog *seen,
                        const lp_function *function, int source) {
  uint64_t identity = identity_of(merger, function, source);
  lp_key key = {
      {function->kind, source, function->first_line, (int64_t)identity}};
  if (function->kind != LP_FUNCTION_SCRIPT) {
    int name = lp_catalog_add(&merger->strings, lp_text_of(function->name));
    key = (lp_key){{function->kind, name}};
  }
  int number = key.parts[1] == LP_NONE
                   ? LP_NONE
                   : add_occurrence(&merger->functions, seen, key);
  if (number == LP_NONE) {
    return LP_NONE;
  }
  lp_function *row = lp_catalog_row(&merger->functions, number);
  if (row->name == NULL) {
    *row = (lp_function){
        .name = lp_arena_string(&merger->sum->arena, function->name),
        .kind = function->kind,
        .source = source,
        .first_line = function->first_line,
        .identity = identity};
  }
  if (row->last_line < function->last_line) {
    row->last_line = function->last_line;
  }
  row->uncounted |= function->uncounted;
  bool added = row->name != NULL;
  for (size_t index = 0; added && index < function->site_count; index++) {
    added = add_site(merger, number, &function->sites[index]);
  }
  return added ? number : LP_NONE;
}

int lp_merger_pseudo_function(lp_merger *merger, const char *name) {
  lp_site only_site = {0};
  lp_function function = {.name = name,
                          .kind = LP_FUNCTION_PSEUDO,
                          .sites = &only_site,
                          .site_count = 1};
  lp_catalog seen = {.row_size = sizeof(int)};
  int number = add_function(merger, &seen, &function, LP_NONE);
  lp_catalog_free(&seen);
  return number;
}

static bool add_functions(lp_merger *merger, lp_addend *addend) {
  size_t count = addend->profile->function_count;
  addend->functions = lp_arena_array(&addend->scratch, count, sizeof(int));
  bool added = addend->functions != NULL;
  lp_catalog seen = {.row_size = sizeof(int)};
  for (size_t index = 0; added && index < count; index++) {
    const lp_function *function = &addend->profile->functions[index];
    int source = function->source == LP_NONE
                     ? LP_NONE
                     : addend->sources[function->source];
    addend->functions[index] = add_function(merger, &seen, function, source);
    added = addend->functions[index] != LP_NONE;
  }
  lp_catalog_free(&seen);
  return added;
}

static int compare_owned_sites(const void *left_site, const void *right_site) {
  const lp_owned_site *left = left_site;
  const lp_owned_site *right = right_site;
  int order = lp_compare(left->function, right->function);
  return order ? order : lp_compare(left->site.line, right->site.line);
}

bool lp_merger_place_sites(lp_merger *merger) {
  size_t count = merger->sites.count;
  lp_site *sites = lp_arena_array(&merger->sum->arena, count, sizeof *sites);
  if (sites == NULL || count == 0) {
    return sites != NULL;
  }
  lp_owned_site *rows = lp_catalog_row(&merger->sites, 0);
  qsort(rows, count, sizeof *rows, compare_owned_sites);
  for (size_t index = 0; index < count; index++) {
    lp_function *owner =
        lp_catalog_row(&merger->functions, rows[index].function);
    sites[index] = rows[index].site;
    if (owner->site_count++ == 0) {
      owner->sites = &sites[index];
    }
  }
  return true;
}

/* ---- Aborts ------------------------------------------------------------ */

static bool add_abort(lp_merger *merger, const lp_addend *addend,
                      lp_abort abort) {
  int reason = lp_catalog_add(&merger->strings, lp_text_of(abort.reason));
  abort.function = addend->functions[abort.function];
  abort.start = addend->functions[abort.start];
  lp_key key = {{abort.function, abort.line, reason, abort.start,
                 (int64_t)abort.first_line << 32 | abort.last_line}};
  int number = reason == LP_NONE
                   ? LP_NONE
                   : lp_catalog_add(&merger->aborts, lp_key_bytes(&key));
  if (number == LP_NONE) {
    return false;
  }
  lp_abort *row = lp_catalog_row(&merger->aborts, number);
  abort.reason = row->reason != NULL
                     ? row->reason
                     : lp_arena_string(&merger->sum->arena, abort.reason);
  lp_merger_sum(merger, &abort.count, row->count);
  *row = abort;
  return abort.reason != NULL;
}

static bool add_aborts(lp_merger *merger, const lp_addend *addend) {
  bool added = true;
  for (size_t index = 0; added && index < addend->profile->abort_count;
       index++) {
    added = add_abort(merger, addend, addend->profile->aborts[index]);
  }
  return added;
}

/* ---- Instructions ------------------------------------------------------ */

static bool add_opcodes(lp_merger *merger, lp_addend *addend) {
  size_t count = addend->profile->opcode_count;
  addend->opcodes = lp_arena_array(&addend->scratch, count, sizeof(int));
  bool added = addend->opcodes != NULL;
  for (size_t index = 0; added && index < count; index++) {
    addend->opcodes[index] = lp_merger_string(merger, &merger->opcodes,
                                              addend->profile->opcodes[index]);
    added = addend->opcodes[index] != LP_NONE;
  }
  return added;
}

/* Leaves the figures at zero. */
static bool copy_instructions(lp_arena *arena, const lp_addend *addend,
                              const lp_function *function, lp_function *sum) {
  sum->instruction_count = function->instruction_count;
  sum->instructions =
      lp_arena_array(arena, sum->instruction_count, sizeof(lp_instruction));
  bool copied = sum->instructions != NULL;
  for (size_t index = 0; copied && index < sum->instruction_count; index++) {
    const lp_instruction *from = &function->instructions[index];
    sum->instructions[index] =
        (lp_instruction){.line = from->line,
                         .opcode = addend->opcodes[from->opcode],
                         .operands = lp_arena_string(arena, from->operands)};
    copied = sum->instructions[index].operands != NULL;
  }
  return copied;
}

/* Returns false if the two do not have the same code. */
static bool sum_instructions(lp_merger *merger, const lp_addend *addend,
                             const lp_function *function, lp_function *sum) {
  bool same = sum->instruction_count == function->instruction_count;
  for (size_t index = 0; same && index < sum->instruction_count; index++) {
    const lp_instruction *from = &function->instructions[index];
    lp_instruction *to = &sum->instructions[index];
    same = to->line == from->line &&
           to->opcode == addend->opcodes[from->opcode] &&
           strcmp(to->operands, from->operands) == 0;
    lp_merger_sum(merger, &to->count, from->count);
    lp_merger_sum(merger, &to->self_ns, from->self_ns);
  }
  return same;
}

static bool add_instructions(lp_merger *merger, const lp_addend *addend,
                             size_t index, lineprof_error *error) {
  const lp_function *function = &addend->profile->functions[index];
  lp_function *sum =
      lp_catalog_row(&merger->functions, addend->functions[index]);
  if (function->instruction_count == 0) {
    return true;
  }
  if (sum->instruction_count == 0 &&
      !copy_instructions(&merger->sum->arena, addend, function, sum)) {
    return lp_out_of_memory(error);
  }
  return sum_instructions(merger, addend, function, sum) ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "cannot add '%.400s': its function '%.200s' has other "
                       "instructions than in the profiles before it; record "
                       "them all with one build of the interpreter",
                       addend->name, function->name);
}

bool lp_merge_code(lp_merger *merger, lp_addend *addend,
                   lineprof_error *error) {
  if (!add_sources(merger, addend) || !add_functions(merger, addend) ||
      !add_aborts(merger, addend)) {
    return lp_out_of_memory(error);
  }
  if (merger->runtimes_differ) {
    return true;
  }
  if (!add_opcodes(merger, addend)) {
    return lp_out_of_memory(error);
  }
  for (size_t index = 0; index < addend->profile->function_count; index++) {
    if (!add_instructions(merger, addend, index, error)) {
      return false;
    }
  }
  return true;
}
