/*
 * Whatever a process's memory holds, a sample of it is dropped or is fit for a
 * profile. The input is a list of injuries to a real image.
 */
#include "target.h"

#include "image.h"
#include "profile/decode.h"
#include "trace.h"

#include <stdlib.h>
#include <string.h>

typedef struct injury {
  uint16_t place;
  uint8_t kind;
  uint8_t part;
  uint32_t value;
} injury;

static image memory;
static uint64_t copies;

static void injure(injury wound) {
  uintptr_t *word = &memory.words[wound.place % memory.count];
  size_t other = wound.value % memory.count;
  uint32_t small = wound.value % 64;
  switch (wound.kind % 7) {
  case 0:
    ((uint8_t *)word)[wound.part % sizeof *word] = (uint8_t)wound.value;
    break;
  case 1:
  case 2:
    memcpy((char *)word + wound.part % 2 * (sizeof *word - 4),
           wound.kind % 7 == 1 ? &wound.value : &small, 4);
    break;
  case 3:
    *word = memory.address + other * sizeof *word;
    break;
  case 4:
    *word = memory.words[other];
    break;
  case 5:
    *word += (uintptr_t)(int8_t)wound.value;
    break;
  default:
    *word = wound.part % 2 ? 0 : UINTPTR_MAX << small;
  }
}

static bool copy(void *context, void *to, const void *from, size_t size) {
  size_t offset = (uintptr_t)from - memory.address;
  size_t all = memory.count * sizeof *memory.words;
  (void)context;
  copies++;
  if (offset > all || size > all - offset) {
    return false;
  }
  memcpy(to, (const char *)memory.words + offset, size);
  return true;
}

static bool resolve(void *context, const char *path, char *resolved) {
  (void)context;
  (void)resolved;
  assert(strlen(path) < sizeof memory.words);
  return false;
}

static char *read_file(void *context, const char *path, size_t *size,
                       bool *is_old) {
  (void)context;
  (void)path;
  *size = 0;
  *is_old = false;
  return NULL;
}

static bool search(void *context, const char *const *words, size_t count,
                   lp_text_test *accepts, void *test_context) {
  (void)context;
  assert(count > 0 && strlen(words[count - 1]) > 0);
  return accepts(test_context, image_script, strlen(image_script));
}

static remote_place locate(void *context, uintptr_t address) {
  (void)context;
  (void)address;
  return (remote_place){.name = "application"};
}

static void find_chain(const remote_versions *versions,
                       const remote_target *target, remote_chain *chain) {
  static remote_window window;
  static remote_suspects suspects;
  window.start = memory.stack;
  window.count = 2048;
  memcpy(window.words, memory.threads, sizeof memory.threads);
  remote_list_suspects(&window, &(remote_maps){0}, &suspects);
  for (size_t index = 0; index < suspects.count; index++) {
    copy(NULL, suspects.heads[index], (const void *)suspects.addresses[index],
         REMOTE_HEAD_BYTES);
  }
  remote_find_chain(&window, &suspects, versions, target, chain);
}

/* Returns the depth of the stack that it has booked. */
static size_t sample(lineprof_recorder *recorder,
                     const remote_versions *versions,
                     const remote_target *target, const injury *hint) {
  static remote_chain chain;
  static remote_trace trace;
  lineprof_registers registers = {
      {memory.address + hint->value % sizeof memory.words, hint->value}, 16};
  remote_position position = {&registers, {.end = hint->part}};
  find_chain(versions, target, &chain);
  if (!remote_copy_calls(&trace, &chain, versions, target) ||
      !remote_describe_calls(&trace, versions, target, &position, recorder)) {
    return 0;
  }
  lineprof_add_stack(recorder, trace.frames, trace.depth, 1000000, 1);
  return trace.depth;
}

/* The listing must hold nothing that a terminal would obey. */
static void check_profile(lineprof_recorder *recorder) {
  lineprof_profile *profile = lineprof_recorder_snapshot(recorder, NULL);
  assert(profile != NULL && lp_profile_validate(profile, NULL));
  lineprof_view *view = lineprof_view_new();
  lineprof_view_set(view, "all", NULL, NULL);
  char *text = lineprof_render(lineprof_write_listing, profile, view, NULL);
  assert(text != NULL && strstr(text, "-> tools.freeze") != NULL &&
         strstr(text, "self:descend(depth - 1, index)") != NULL);
  for (const char *at = text; *at != '\0'; at++) {
    assert((unsigned char)*at >= ' ' || *at == '\n');
  }
  free(text);
  lineprof_view_free(view);
  lineprof_profile_free(profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const lineprof_engine engine = {"Lua", "remote", LINEPROF_MEASURES_SAMPLES};
  const remote_version *version = &lineprof_remote_version;
  lineprof_recorder *recorder = lineprof_recorder_new(&engine, NULL, NULL);
  assert(recorder != NULL);
  remote_versions versions = {1, {{version, version->open(recorder)}}};
  lp_map natives;
  lp_map_start(&natives, recorder);
  remote_target target = {.memory = {copy, NULL, 16 << 20},
                          .live = {copy, NULL, 16 << 20},
                          .doubts = &copies,
                          .elsewhere = {NULL, "", resolve, read_file, search},
                          .first_directory = "/",
                          .natives = &natives,
                          .locate = locate};
  injury wound = {0};
  memory = *pristine_image();
  size_t depth = sample(recorder, &versions, &target, &wound);
  assert(depth == IMAGE_CALLS);

  /* What was learnt from the sound image is forgotten, but stays on record. */
  remote_close_versions(&versions);
  versions = (remote_versions){1, {{version, version->open(recorder)}}};
  lp_map_clear(&natives);
  for (size_t at = 0; at + sizeof wound <= size; at += sizeof wound) {
    memcpy(&wound, data + at, sizeof wound);
    injure(wound);
    if (at / sizeof wound % 4 == 3 || at + 2 * sizeof wound > size) {
      sample(recorder, &versions, &target, &wound);
    }
  }
  check_profile(recorder);
  lp_map_clear(&natives);
  remote_close_versions(&versions);
  lineprof_recorder_free(recorder);
  return 0;
}
