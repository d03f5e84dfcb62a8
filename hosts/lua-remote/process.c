#include "process.h"

#include <string.h>
#include <unistd.h>

/* For one function with all those inside it. */
#define MOST_COPIED_BYTES ((size_t)256 << 20)

static bool resolve(void *process, const char *path, char *resolved) {
  return remote_resolve(((remote_process *)process)->task, path, resolved);
}

static char *read_source(void *context, const char *path, size_t *size,
                         bool *is_old) {
  const remote_process *process = context;
  int64_t changed_ns = INT64_MAX;
  char *bytes = remote_read_file(process->task, process->commons->recorder,
                                 path, size, &changed_ns);
  *is_old = changed_ns < process->life.started_ns;
  return bytes;
}

static bool search(void *context, const char *const *words, size_t count,
                   lp_text_test *accepts, void *test_context) {
  remote_process *process = context;
  remote_query query = {words, count, accepts, test_context};
  /* The text may be newer than the list. */
  remote_read_maps(&process->maps, process->task);
  return remote_search_texts(&process->commons->texts, &process->maps,
                             process->task, &query);
}

static remote_place place_of(const remote_maps *maps,
                             const remote_mapping *mapping) {
  return (remote_place){
      mapping->name, remote_first_of_file(maps, mapping)->start, mapping->end};
}

static remote_place locate(void *context, uintptr_t address) {
  remote_process *process = context;
  const remote_mapping *mapping = remote_find_mapping(&process->maps, address);
  /* The library may be newer than the list. */
  if (mapping == NULL && remote_read_maps(&process->maps, process->task)) {
    mapping = remote_find_mapping(&process->maps, address);
  }
  return mapping != NULL && mapping->file != 0
             ? place_of(&process->maps, mapping)
             : (remote_place){.name = "?"};
}

remote_place remote_lua_at(const remote_process *process, uintptr_t address) {
  const remote_mapping *mapping = remote_find_mapping(&process->maps, address);
  remote_finding found = remote_finding_of(&process->commons->survey, mapping);
  return mapping != NULL && found.kind != REMOTE_NO_LUA
             ? place_of(&process->maps, mapping)
             : (remote_place){0};
}

bool remote_process_open(remote_process *process, long id,
                         remote_commons *commons) {
  *process = (remote_process){
      .id = id, .task = {remote_open_process(id), id}, .commons = commons};
  lp_map_start(&process->natives, commons->recorder);
  process->target = (remote_target){
      .memory = {remote_cache_copy, commons->cache, MOST_COPIED_BYTES},
      .live = {remote_cache_copy_anew, commons->cache, MOST_COPIED_BYTES},
      .doubts = remote_cache_doubts(commons->cache),
      .elsewhere = {process, process->finding.release, resolve, read_source,
                    search},
      .first_directory = process->first_directory,
      .natives = &process->natives,
      .locate = locate};
  return process->task.folder >= 0;
}

void remote_process_close(remote_process *process) {
  lp_map_clear(&process->natives);
  remote_free_maps(&process->maps);
  if (process->task.folder >= 0) {
    close(process->task.folder);
  }
}

static uint64_t stamp_code(const remote_maps *maps) {
  uint64_t stamp = 0;
  for (size_t index = 0; index < maps->count; index++) {
    const remote_mapping *mapping = &maps->items[index];
    if (mapping->is_code && mapping->file != 0) {
      stamp = lineprof_hash(stamp + mapping->start, &mapping->file,
                            sizeof mapping->file);
    }
  }
  return stamp;
}

/* After an execve or a dlclose, an address may be another function's. */
void remote_process_survey(remote_process *process) {
  if (!remote_read_maps(&process->maps, process->task)) {
    return;
  }
  process->finding = remote_survey_process(&process->commons->survey,
                                           &process->maps, process->task.id);
  uint64_t stamp = stamp_code(&process->maps);
  if (stamp != process->code_stamp) {
    process->code_stamp = stamp;
    lp_map_clear(&process->natives);
    remote_first_directory(process->task, process->first_directory);
  }
}
