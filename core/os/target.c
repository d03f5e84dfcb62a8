#include "os/target.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_DIGITS = 9 };

static bool fail(int cause) {
  errno = cause;
  return false;
}

bool lp_rename_in_path(char path[LP_PATH_SIZE], const char *name) {
  const char *slash = *name == '/' ? NULL : strrchr(path, '/');
  size_t kept = slash == NULL ? 0 : (size_t)(slash - path) + 1;
  size_t size = strlen(name) + 1;
  if (kept + size > LP_PATH_SIZE) {
    return fail(ENAMETOOLONG);
  }
  memcpy(path + kept, name, size);
  return true;
}

static int number_in(const char *folder, const char *path) {
  size_t length = strlen(folder);
  if (strncmp(path, folder, length) != 0) {
    return -1;
  }
  const char *name = path + length;
  size_t digits = strspn(name, "0123456789");
  bool is_number = digits > 0 && digits <= MAX_DIGITS && name[digits] == '\0';
  return is_number ? (int)strtol(name, NULL, 10) : -1;
}

static int spelled_descriptor(const char *path) {
  int number = number_in("/dev/fd/", path);
  return number >= 0 ? number : number_in("/proc/self/fd/", path);
}

/*
 * Unlike realpath, this follows a link to a file that does not exist yet. It
 * stops at a descriptor, whose file may have another name by now, or none.
 */
static bool follow_links(const char *start, char path[LP_PATH_SIZE]) {
  char link[LP_PATH_SIZE];
  *path = '\0';
  for (int count = 0; count < MAX_LINKS; count++) {
    if (!lp_rename_in_path(path, count == 0 ? start : link)) {
      return false;
    }
    ssize_t length = readlink(path, link, sizeof link - 1);
    if (length < 0 || spelled_descriptor(path) >= 0) {
      return true;
    }
    link[length] = '\0';
  }
  return fail(ELOOP);
}

int lp_named_descriptor(const char *path) {
  char followed[LP_PATH_SIZE];
  return follow_links(path, followed) ? spelled_descriptor(followed) : -1;
}

bool lp_is_same_file(const struct stat *left, const struct stat *right) {
  return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

/* Replacing a redirected standard output would lose what the program wrote. */
static bool find_standard_stream(lp_target *target) {
  for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
    struct stat status;
    if (fstat(stream, &status) == 0 &&
        lp_is_same_file(&status, &target->status) &&
        (fcntl(stream, F_GETFL) & O_ACCMODE) != O_RDONLY) {
      target->descriptor = stream;
      return target->is_stream = true;
    }
  }
  return false;
}

static bool examine_descriptor(lp_target *target) {
  int flags = fcntl(target->descriptor, F_GETFL);
  if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY ||
      fstat(target->descriptor, &target->status) != 0) {
    return fail(EBADF);
  }
  target->exists = true;
  target->is_stream = !S_ISREG(target->status.st_mode) || (flags & O_APPEND);
  find_standard_stream(target);
  return true;
}

static bool examine_path(const char *path, lp_target *target) {
  target->exists = stat(path, &target->status) == 0;
  if (!target->exists) {
    return errno == ENOENT && *path != '\0';
  }
  if (S_ISDIR(target->status.st_mode)) {
    return fail(EISDIR);
  }
  target->is_stream = !S_ISREG(target->status.st_mode);
  return find_standard_stream(target) || access(path, W_OK) == 0;
}

bool lp_find_target(const char *path, lp_target *target) {
  if (!follow_links(path, target->path)) {
    return false;
  }
  target->is_stream = false;
  target->descriptor = spelled_descriptor(target->path);
  return target->descriptor >= 0 ? examine_descriptor(target)
                                 : examine_path(path, target);
}
