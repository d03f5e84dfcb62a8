/* Reading source files, each once for as long as it stays the same. */
#include "record/recorder.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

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
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_size > MAX_FILE_BYTES) {
    return NULL;
  }
  FILE *file = fopen(path, "rbe");
  if (file == NULL) {
    return NULL;
  }
  char *text = lineprof_resize(recorder, NULL, (size_t)status.st_size + 1);
  if (text != NULL) {
    *size = fread(text, 1, (size_t)status.st_size, file);
    text[*size] = '\0';
  }
  fclose(file);
  return text;
}

/* Changes whenever the path leads to other bytes. */
static uint64_t stamp_of(const char *path) {
  struct stat status = {0};
  stat(path, &status);
  const uint64_t parts[] = {
      status.st_dev, status.st_ino, (uint64_t)status.st_size,
      (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec};
  return lineprof_hash(0, parts, sizeof parts);
}

static lineprof_source *read_file(lineprof_recorder *recorder,
                                  const char *path) {
  char resolved[PATH_MAX];
  size_t size = 0;
  char *text = lineprof_read_source(recorder, path, &size);
  const char *name = realpath(path, resolved) ? resolved : path;
  lineprof_source *source =
      lineprof_add_source(recorder, name, *name == '/', text, size);
  lineprof_resize(recorder, text, 0);
  return source;
}

lineprof_source *lineprof_add_file(lineprof_recorder *recorder,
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

void lp_free_files(lineprof_recorder *recorder) {
  HASH_CLEAR(hh, recorder->files);
}
