/* The program's sources, functions and instructions, each kept once. */
#include "record/marks.h"

#include <limits.h>

enum { NATIVE_KEY = -1, ROW_KEY = -2, MAX_LINE = 1 << 26 };

#define MAX_TEXT_BYTES (INT64_C(128) << 20)

static uint64_t hash_word(uint64_t hash, uint64_t word) {
  return (hash ^ hash >> 31 ^ word) * UINT64_C(0x9e3779b97f4a7c15) + 1;
}

/* Saved profiles hold its results, so it must never change. */
uint64_t lineprof_hash(uint64_t hash, const void *bytes, size_t size) {
  uint64_t word = 0;
  size_t offset = 0;
  for (; offset + sizeof word <= size; offset += sizeof word) {
    memcpy(&word, (const char *)bytes + offset, sizeof word);
    hash = hash_word(hash, word);
  }
  for (word = size; offset < size; offset++) {
    word = word << 8 | ((const unsigned char *)bytes)[offset];
  }
  return hash_word(hash, word);
}

static bool same_text(const lp_source *left, const lp_source *right) {
  if (left->text == NULL || right->text == NULL) {
    return left->text == right->text;
  }
  return left->size == right->size &&
         memcmp(left->text, right->text, left->size) == 0;
}

/* If the source is new, returns NULL and sets `key` to one that is unused. */
static lineprof_source *find_source(lineprof_recorder *recorder,
                                    const lp_source *wanted,
                                    lp_source_key *key) {
  key->name_hash = lineprof_hash(0, wanted->name, strlen(wanted->name));
  key->text_hash =
      wanted->text ? lineprof_hash(0, wanted->text, wanted->size) : 0;
  for (;; key->text_hash++) {
    lineprof_source *found = NULL;
    HASH_FIND(hh, recorder->sources, key, sizeof *key, found);
    if (found == NULL || (found->value.is_file == wanted->is_file &&
                          strcmp(found->value.name, wanted->name) == 0 &&
                          same_text(&found->value, wanted))) {
      return found;
    }
  }
}

static lineprof_source *add_source(lineprof_recorder *recorder,
                                   lp_source value) {
  const char *text = value.text;
  lp_source_key key;
  lineprof_source *source = find_source(recorder, &value, &key);
  if (source != NULL) {
    return source;
  }
  int count = (int)HASH_COUNT(recorder->sources);
  if (count >= recorder->max_sources ||
      recorder->text_bytes + (int64_t)value.size > MAX_TEXT_BYTES) {
    recorder->losses |= LP_LOSS_SOURCES;
    return NULL;
  }
  source = lp_recorder_allocate(recorder, 1, sizeof *source);
  value.name = lp_recorder_copy(recorder, value.name, strlen(value.name));
  value.text = text ? lp_recorder_copy(recorder, text, value.size) : NULL;
  if (source == NULL || value.name == NULL || (text && value.text == NULL)) {
    return NULL;
  }
  *source = (lineprof_source){.key = key, .value = value, .index = count};
  recorder->text_bytes += (int64_t)value.size;
  HASH_ADD(hh, recorder->sources, key, sizeof key, source);
  return source->hh.tbl != NULL ? source : NULL;
}

lineprof_source *lineprof_add_source(lineprof_recorder *recorder,
                                     const char *name, bool is_file,
                                     const char *text, size_t size) {
  lp_source value = {*name ? name : "?", is_file, text, text ? size : 0};
  lp_lock_owner(recorder);
  lineprof_source *source = add_source(recorder, value);
  lp_unlock_owner(recorder);
  return source;
}

static bool reach_line(lineprof_recorder *recorder, lineprof_source *source,
                       int line) {
  size_t old = source->line_capacity;
  if ((size_t)line < old) {
    return true;
  }
  size_t capacity = (size_t)line + 1 + old;
  lp_source_line **lines = lineprof_resize(recorder, source->lines,
                                           capacity * sizeof(lp_source_line *));
  if (lines == NULL) {
    return false;
  }
  memset(lines + old, 0, (capacity - old) * sizeof(lp_source_line *));
  source->lines = lines;
  source->line_capacity = capacity;
  return true;
}

static void start_site(lineprof_function *function, int line) {
  int index = (int)function->site_count++;
  lp_site_record *site = &function->sites[index];
  *site = (lp_site_record){.function = function, .index = index, .line = line};
  site->shared = &site->own;
  if (line > 0 && function->source != NULL) {
    lp_source_line **shared = &function->source->lines[line];
    site->shared = *shared = *shared != NULL ? *shared : &site->own;
    function->by_line[line - function->lowest_line] = site;
  }
}

static bool is_line(int line) { return line > 0 && line < MAX_LINE; }

static void find_span(lineprof_function *function,
                      const lineprof_function_info *info) {
  int lowest = INT_MAX;
  int highest = 0;
  if (info->lines == NULL && is_line(info->last_line)) {
    lowest = info->first_line > 1 ? info->first_line : 1;
    highest = info->last_line;
  }
  for (size_t index = 0; info->lines && index < info->line_count; index++) {
    int line = info->lines[index];
    lowest = is_line(line) && line < lowest ? line : lowest;
    highest = is_line(line) && line > highest ? line : highest;
  }
  function->lowest_line = highest < lowest ? 1 : lowest;
  function->line_span = highest < lowest ? 0 : (unsigned)(highest - lowest + 1);
  function->last_line = highest > info->last_line ? highest : info->last_line;
}

/* Marks the lines with code in by_line, and returns how many there are. */
static size_t mark_lines(lineprof_function *function,
                         const lineprof_function_info *info,
                         lp_site_record *mark) {
  size_t marked = 0;
  size_t count = info->lines ? info->line_count : function->line_span;
  for (size_t index = 0; index < count; index++) {
    int line =
        info->lines ? info->lines[index] : function->lowest_line + (int)index;
    if (is_line(line) && !function->by_line[line - function->lowest_line]) {
      function->by_line[line - function->lowest_line] = mark;
      marked++;
    }
  }
  return marked;
}

static bool add_sites(lineprof_recorder *recorder, lineprof_function *function,
                      const lineprof_function_info *info) {
  static lp_site_record mark;
  find_span(function, info);
  int end = function->lowest_line + (int)function->line_span;
  function->by_line = lp_recorder_allocate(recorder, function->line_span,
                                           sizeof(lp_site_record *));
  if (function->by_line == NULL ||
      (function->source && !reach_line(recorder, function->source, end))) {
    return false;
  }
  size_t count = mark_lines(function, info, &mark) + 1;
  function->sites =
      lp_recorder_allocate(recorder, count, sizeof(lp_site_record));
  if (function->sites == NULL) {
    return false;
  }
  start_site(function, 0);
  for (int line = function->lowest_line; line < end; line++) {
    lp_site_record **entry = &function->by_line[line - function->lowest_line];
    if (*entry != NULL) {
      start_site(function, line);
    } else {
      *entry = function->sites;
    }
  }
  function->first_site = function->sites;
  return true;
}

static const char *copy_name(lineprof_recorder *recorder,
                             const lineprof_function_info *info) {
  char made[320] = "?";
  const char *name = info->name != NULL && *info->name ? info->name : made;
  if (name == made && info->source != NULL) {
    const lp_source *source = &info->source->value;
    const char *slash = source->is_file ? strrchr(source->name, '/') : NULL;
    snprintf(made, sizeof made, "%.300s:%d", slash ? slash + 1 : source->name,
             info->first_line);
  }
  return lp_recorder_copy(recorder, name, strlen(name));
}

static lineprof_function *find_function(lineprof_recorder *recorder,
                                        const lp_function_key *key) {
  lineprof_function *found = NULL;
  HASH_FIND(hh, recorder->functions, key, sizeof *key, found);
  return found;
}

static lineprof_function *new_function(lineprof_recorder *recorder,
                                       const lp_function_key *key,
                                       lp_function_kind kind,
                                       const lineprof_function_info *info) {
  lineprof_function *function =
      lp_recorder_allocate(recorder, 1, sizeof *function);
  if (function == NULL) {
    return NULL;
  }
  *function = (lineprof_function){
      .key = *key,
      .kind = kind,
      .name = copy_name(recorder, info),
      .source = info->source,
      .first_line = is_line(info->first_line) ? info->first_line : 0,
      .knows_lines = info->lines != NULL};
  if (function->name == NULL) {
    return NULL;
  }
  HASH_ADD(hh, recorder->functions, key, sizeof *key, function);
  if (function->hh.tbl == NULL) {
    return NULL;
  }
  /* This comes last: once others can share its lines, it cannot be undone. */
  if (!add_sites(recorder, function, info)) {
    HASH_DEL(recorder->functions, function);
    return NULL;
  }
  lp_marks_apply(recorder, function);
  return function;
}

lineprof_function *lineprof_add_function(lineprof_recorder *recorder,
                                         const lineprof_function_info *info) {
  lp_function_key key = {(uintptr_t)info->source, info->identity,
                         info->first_line};
  lineprof_function *function = NULL;
  if (info->source != NULL && !(function = find_function(recorder, &key))) {
    lp_lock_owner(recorder);
    function = new_function(recorder, &key, LP_FUNCTION_SCRIPT, info);
    lp_unlock_owner(recorder);
  }
  return function ? function : recorder->rows[LINEPROF_ROW_OVERFLOW];
}

lineprof_function *lineprof_add_native(lineprof_recorder *recorder,
                                       uintptr_t identity, const char *name) {
  lp_function_key key = {0, identity, NATIVE_KEY};
  lineprof_function_info info = {.name = name};
  lineprof_function *function = find_function(recorder, &key);
  if (name == NULL || (function != NULL && strcmp(function->name, name) == 0)) {
    return function;
  }
  lp_lock_owner(recorder);
  if (function == NULL) {
    function = new_function(recorder, &key, LP_FUNCTION_NATIVE, &info);
  } else {
    const char *copy = copy_name(recorder, &info);
    function->name = copy != NULL ? copy : function->name;
    lp_marks_apply(recorder, function);
  }
  lp_unlock_owner(recorder);
  return function ? function : recorder->rows[LINEPROF_ROW_OVERFLOW];
}

void lineprof_set_uncounted(lineprof_function *function) {
  if (function->kind == LP_FUNCTION_SCRIPT ||
      function->kind == LP_FUNCTION_NATIVE) {
    function->uncounted = true;
  }
}

lineprof_function *lp_add_row(lineprof_recorder *recorder, int row) {
  static const char *const names[LP_ROW_COUNT] = {
      [LINEPROF_ROW_OUTSIDE] = "(outside scripts)",
      [LINEPROF_ROW_COLLECTOR] = "(garbage collection)",
      [LINEPROF_ROW_UNSEEN] = "(hidden by another hook)",
      [LINEPROF_ROW_OVERFLOW] = "(overflow: other code)",
      [LINEPROF_ROW_WAITING] = "(waiting)",
      [LINEPROF_ROW_TORN] = "(torn samples)",
      [LINEPROF_ROW_COMPILER] = "(compilation)",
      [LP_ROW_DEEP] = "(overflow: deeper frames)",
      [LP_ROW_PATHS] = "(overflow: other call paths)",
      [LP_ROW_UNSAMPLED] = "(after the last sample)"};
  lp_function_key key = {0, (uint64_t)row, ROW_KEY};
  lineprof_function_info info = {.name = names[row]};
  bool collector = row == LINEPROF_ROW_COLLECTOR;
  return new_function(recorder, &key,
                      collector ? LP_FUNCTION_COLLECTOR : LP_FUNCTION_PSEUDO,
                      &info);
}

lineprof_function *lineprof_row_function(lineprof_recorder *recorder,
                                         lineprof_row row) {
  bool known = (unsigned)row < LP_ROW_DEEP;
  return recorder->rows[known ? row : LINEPROF_ROW_OVERFLOW];
}

void lineprof_add_instruction(lineprof_recorder *recorder,
                              lineprof_function *function,
                              const lineprof_instruction *info) {
  /* After one failure, later instructions would get the wrong numbers. */
  if (function->kind != LP_FUNCTION_SCRIPT || function->lost_instructions) {
    return;
  }
  if (function->instruction_count == function->instruction_capacity) {
    size_t capacity = function->instruction_capacity * 2 + 8;
    lp_instruction_record *instructions = lineprof_resize(
        recorder, function->instructions, capacity * sizeof *instructions);
    if (instructions == NULL) {
      function->instructions =
          lineprof_resize(recorder, function->instructions, 0);
      function->instruction_count = 0;
      function->lost_instructions = true;
      return;
    }
    function->instructions = instructions;
    function->instruction_capacity = capacity;
  }
  const char *text = info->operands ? info->operands : "";
  const char *operands = lp_recorder_copy(recorder, text, strlen(text));
  lp_site_record *site = lp_site_at(function, info->line);
  site->has_code = true;
  function->instructions[function->instruction_count++] =
      (lp_instruction_record){
          .info = {info->opcode, operands ? operands : "", site->line}};
}

void lineprof_set_executions(lineprof_function *function, int instruction,
                             int64_t count) {
  if (instruction > 0 && (size_t)instruction <= function->instruction_count) {
    function->instructions[instruction - 1].count = count;
  }
}

void lp_free_code(lineprof_recorder *recorder) {
  for (lineprof_function *function = recorder->functions; function != NULL;
       function = function->hh.next) {
    lineprof_resize(recorder, function->instructions, 0);
  }
  for (lineprof_source *source = recorder->sources; source != NULL;
       source = source->hh.next) {
    lineprof_resize(recorder, source->lines, 0);
  }
  lp_free_files(recorder);
  HASH_CLEAR(hh, recorder->functions);
  HASH_CLEAR(hh, recorder->sources);
}
