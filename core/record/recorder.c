/* What every part of a recorder uses: its memory and its notes. */
#include "record/recorder.h"

#include "os/self.h"

void *lineprof_resize(lineprof_recorder *recorder, void *block, size_t size) {
  void *resized = lp_resize(&recorder->arena.allocator, block, size);
  if (resized == NULL && size > 0) {
    recorder->losses |= LP_LOSS_MEMORY;
  }
  return resized;
}

void *lp_recorder_allocate(lineprof_recorder *recorder, size_t count,
                           size_t size) {
  void *block = lp_arena_array(&recorder->arena, count, size);
  if (block == NULL) {
    recorder->losses |= LP_LOSS_MEMORY;
  }
  return block;
}

const char *lp_recorder_copy(lineprof_recorder *recorder, const char *bytes,
                             size_t size) {
  char *copy = lp_recorder_allocate(recorder, size + 1, 1);
  return copy == NULL ? NULL : memcpy(copy, bytes, size);
}

void lineprof_add_note(lineprof_recorder *recorder, const char *note) {
  lp_note **end = &recorder->notes;
  for (; *end != NULL; end = &(*end)->next) {
    if (strcmp((*end)->text, note) == 0) {
      return;
    }
  }
  lp_note *added = lp_recorder_allocate(recorder, 1, sizeof *added);
  if (added && (added->text = lp_recorder_copy(recorder, note, strlen(note)))) {
    *end = added;
  }
}

void lineprof_add_loss(lineprof_recorder *recorder, const char *note) {
  recorder->losses |= LP_LOSS_HOST;
  lineprof_add_note(recorder, note);
}

void lineprof_set_language(lineprof_recorder *recorder, const char *language) {
  recorder->language =
      language ? lp_recorder_copy(recorder, language, strlen(language)) : NULL;
}

void lineprof_offer_engine(lineprof_recorder *recorder, const char *name,
                           unsigned measures) {
  if (recorder->offer_count < LP_MAX_OFFERS &&
      (name = lp_recorder_copy(recorder, name, strlen(name))) != NULL) {
    recorder->offers[recorder->offer_count++] = (lp_offer){name, measures};
  }
}

void lineprof_set_figure(lineprof_recorder *recorder, lineprof_figure figure,
                         int64_t value) {
  if ((unsigned)figure <= LINEPROF_FIGURE_GENERATIONAL) {
    recorder->figures[figure] = value;
  }
}

void lp_recorder_usage(const lineprof_recorder *recorder, int64_t *user_ns,
                       int64_t *system_ns) {
  lp_usage usage = lp_process_usage();
  *user_ns = usage.user_ns - recorder->first_user_ns;
  *system_ns = usage.system_ns - recorder->first_system_ns;
}
