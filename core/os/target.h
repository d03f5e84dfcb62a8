/* What an output's path leads to. Only os/ includes this. */
#ifndef LINEPROF_OS_TARGET_H
#define LINEPROF_OS_TARGET_H

#include "os/files.h"

#include <sys/stat.h>

typedef struct lp_target {
  bool exists;
  struct stat status;
  int descriptor; /* of this process, through which to write it, or -1 */
  bool is_stream; /* what is written follows what it holds */
  char path[LP_PATH_SIZE]; /* with its last symbolic links followed */
} lp_target;

/* Fails, with the cause in errno, if the path cannot be written. */
bool lp_find_target(const char *path, lp_target *target);

/* The descriptor that a path such as /dev/stdout or /dev/fd/3 names, or -1. */
int lp_named_descriptor(const char *path);

/* Replaces the last part of a path. It sets errno if that is too long. */
bool lp_rename_in_path(char path[LP_PATH_SIZE], const char *name);

bool lp_is_same_file(const struct stat *left, const struct stat *right);

#endif
