#include "record/aborts.h"

static lp_abort_record *add_record(lineprof_recorder *recorder,
                                   const lp_abort_record *wanted,
                                   const char *reason) {
  lp_abort_record *record = lp_recorder_allocate(recorder, 1, sizeof *record);
  if (record == NULL ||
      !(record->reason = lp_recorder_copy(recorder, reason, strlen(reason)))) {
    return NULL;
  }
  record->key = wanted->key;
  record->key.site->has_code = true;
  HASH_ADD(hh, recorder->aborts, key, sizeof record->key, record);
  return record->hh.tbl != NULL ? record : NULL;
}

void lineprof_add_abort(lineprof_recorder *recorder,
                        const lineprof_abort *abort, int64_t count) {
  if (abort->function->kind != LP_FUNCTION_SCRIPT ||
      abort->start->kind != LP_FUNCTION_SCRIPT || abort->first_line < 0 ||
      abort->last_line < 0 || count < 0) {
    return;
  }
  lp_abort_record wanted = {
      .key = {lp_site_at(abort->function, abort->line), abort->start,
              abort->first_line, abort->last_line,
              lineprof_hash(0, abort->reason, strlen(abort->reason))}};
  lp_abort_record *record = NULL;
  HASH_FIND(hh, recorder->aborts, &wanted.key, sizeof wanted.key, record);
  if (record || (record = add_record(recorder, &wanted, abort->reason))) {
    record->count += count;
  }
}

/* The parent counted them, but the code stays uncompiled in a forked child. */
void lp_aborts_reset(lineprof_recorder *recorder) {
  for (lp_abort_record *record = recorder->aborts; record != NULL;
       record = record->hh.next) {
    record->count = 0;
  }
}

bool lp_aborts_copy(const lineprof_recorder *recorder,
                    lineprof_profile *profile) {
  profile->aborts = lp_arena_array(
      &profile->arena, HASH_COUNT(recorder->aborts), sizeof(lp_abort));
  bool copied = profile->aborts != NULL;
  for (const lp_abort_record *record = recorder->aborts;
       copied && record != NULL; record = record->hh.next) {
    const char *reason = lp_arena_string(&profile->arena, record->reason);
    profile->aborts[profile->abort_count++] =
        (lp_abort){.function = record->key.site->function->index,
                   .line = record->key.site->line,
                   .reason = reason,
                   .count = record->count,
                   .start = record->key.start->index,
                   .first_line = record->key.first_line,
                   .last_line = record->key.last_line};
    copied = reason != NULL;
  }
  return copied;
}

void lp_aborts_free(lineprof_recorder *recorder) {
  HASH_CLEAR(hh, recorder->aborts);
}
