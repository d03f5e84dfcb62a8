/* Reading source files, each once for as long as it stays the same. */
#include "record/recorder.h"

#include "os/files.h"

#define MAX_FILE_BYTES (INT64_C(64) << 20)

typedef struct lp_file {
  const char *path; /* as the host spells it */
  uint64_t stamp;
  lineprof_source *source;
  UT_hash_handle hh;
} lp_file;

char *lineprof_read_source(lineprof_recorder *recorder, const char *path,
                           size_t *size) {
  /* Even opening a pipe would disturb the program at its other end. */
  int64_t expected = lp_file_size(path);
  if (expected < 0 || expected > MAX_FILE_BYTES) {
    return NULL;
  }
  char *text = lineprof_resize(recorder, NULL, (size_t)expected + 1);
  int64_t count = text ? lp_read_file(path, text, (size_t)expected) : -1;
  if (count < 0) {
    lineprof_resize(recorder, text, 0);
    return NULL;
  }
  *size = (size_t)count;
  text[count] = '\0';
  return text;
}

static uint64_t stamp_of(const char *path) {
  lp_file_stamp stamp = lp_stamp_file(path);
  return lineprof_hash(0, &stamp, sizeof stamp);
}

static lineprof_source *read_file(lineprof_recorder *recorder,
                                  const char *path) {
  char resolved[LP_PATH_SIZE];
  size_t size = 0;
  char *text = lineprof_read_source(recorder, path, &size);
  const char *name = lp_real_path(path, resolved) ? resolved : path;
  lineprof_source *source =
      lineprof_add_source(recorder, name, *name == '/', text, size);
  lineprof_resize(recorder, text, 0);
  return source;
}

static lineprof_source *add_file(lineprof_recorder *recorder,
                                 const char *path) {
  unsigned length = (unsigned)strlen(path);
  uint64_t stamp = stamp_of(path);
  lp_file *file = NULL;
  HASH_FIND(hh, recorder->files, path, length, file);
  if (file != NULL && file->stamp == stamp) {
    return file->source;
  }
  lineprof_source *source = read_file(recorder, path);
  if (file == NULL && source != NULL &&
      (file = lp_recorder_allocate(recorder, 1, sizeof *file)) &&
      (file->path = lp_recorder_copy(recorder, path, length))) {
    HASH_ADD_KEYPTR(hh, recorder->files, file->path, length, file);
  }
  if (file != NULL) {
    file->stamp = stamp;
    file->source = source;
  }
  return source;
}

lineprof_source *lineprof_add_file(lineprof_recorder *recorder,
                                   const char *path) {
  lp_lock_owner(recorder);
  lineprof_source *source = add_file(recorder, path);
  lp_unlock_owner(recorder);
  return source;
}

void lp_free_files(lineprof_recorder *recorder) {
  HASH_CLEAR(hh, recorder->files);
}
