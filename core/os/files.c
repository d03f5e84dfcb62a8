#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(LP_PATH_SIZE >= PATH_MAX, "realpath fills PATH_MAX bytes");

static void close_keeping_errno(int file) {
  int cause = errno;
  close(file);
  errno = cause;
}

int lp_duplicate(int file) {
  return fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

int lp_open(const char *path, int flags, unsigned mode) {
  int file = open(path, flags | O_CLOEXEC | O_NOCTTY, mode);
  if (file < 0 || file > STDERR_FILENO) {
    return file;
  }
  int moved = lp_duplicate(file);
  close_keeping_errno(file);
  return moved;
}

FILE *lp_open_stream(const char *path) {
  int file = lp_open(path, O_RDONLY, 0);
  FILE *stream = file >= 0 ? fdopen(file, "r") : NULL;
  if (file >= 0 && stream == NULL) {
    close_keeping_errno(file);
  }
  return stream;
}

int64_t lp_read_file(const char *path, char *bytes, size_t capacity) {
  int file = lp_open(path, O_RDONLY, 0);
  if (file < 0) {
    return -1;
  }
  size_t size = 0;
  ssize_t part = 0;
  do {
    part = read(file, bytes + size, capacity - size);
    size += part > 0 ? (size_t)part : 0;
  } while (part > 0 ? size < capacity : part < 0 && errno == EINTR);
  close(file);
  return (int64_t)size;
}

int64_t lp_file_size(const char *path) {
  struct stat status;
  bool regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
  return regular ? status.st_size : -1;
}

int64_t lp_stream_size(FILE *stream) {
  struct stat status;
  bool regular = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode);
  return regular ? status.st_size : -1;
}

bool lp_file_exists(const char *path) { return access(path, F_OK) == 0; }

bool lp_is_terminal(FILE *stream) { return isatty(fileno(stream)); }

lp_file_stamp lp_stamp_file(const char *path) {
  struct stat status = {0};
  stat(path, &status);
  return (lp_file_stamp){status.st_dev, status.st_ino, (uint64_t)status.st_size,
                         (uint64_t)status.st_ctim.tv_sec,
                         (uint64_t)status.st_ctim.tv_nsec};
}

bool lp_real_path(const char *path, char resolved[LP_PATH_SIZE]) {
  return realpath(path, resolved) != NULL;
}

bool lp_current_directory(char directory[LP_PATH_SIZE]) {
  return getcwd(directory, LP_PATH_SIZE) != NULL;
}
