#include "system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct own_path {
  char text[40];
} own_path;

static own_path path_of(int file) {
  own_path path;
  snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", file);
  return path;
}

/* Closes the file. */
static bool name_file(int file, char name[static PATH_MAX]) {
  if (file < 0) {
    return false;
  }
  ssize_t size = readlink(path_of(file).text, name, PATH_MAX - 1);
  close(file);
  name[size > 0 ? size : 0] = '\0';
  return name[0] == '/';
}

/* The kernel names a file from the top, which after a chroot is not `/`. */
static bool name_inside(remote_task task, int file,
                        char name[static PATH_MAX]) {
  char root[PATH_MAX];
  if (!name_file(file, name) ||
      !name_file(remote_open_entry(task, "root", O_PATH), root)) {
    return false;
  }
  size_t length = strlen(root);
  if (length > 1 && strncmp(name, root, length) == 0 &&
      (name[length] == '/' || name[length] == '\0')) {
    size_t kept = strlen(name + length);
    memmove(name, name + length, kept);
    name[0] = '/';
    name[kept > 0 ? kept : 1] = '\0';
  }
  return true;
}

/*
 * O_PATH leaves a pipe or a device undisturbed. Before Linux 5.6, an absolute
 * link leads out of the process's root.
 */
static int open_inside(remote_task task, const char *path) {
  int root = remote_open_entry(task, "root", O_PATH);
  if (root < 0) {
    return -1;
  }
  struct open_how how = {.flags = O_PATH | O_CLOEXEC,
                         .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
  int file = (int)syscall(SYS_openat2, root, path, &how, sizeof how);
  if (file < 0 && errno == ENOSYS) {
    file = openat(root, path + strspn(path, "/"), O_PATH | O_CLOEXEC);
  }
  close(root);
  return file;
}

bool remote_resolve(remote_task task, const char *path,
                    char resolved[static PATH_MAX]) {
  char directory[PATH_MAX] = "";
  char whole[PATH_MAX];
  return path[0] != '\0' &&
         (path[0] == '/' ||
          name_inside(task, remote_open_entry(task, "cwd", O_PATH),
                      directory)) &&
         snprintf(whole, sizeof whole, "%s/%s", directory, path) < PATH_MAX &&
         name_inside(task, open_inside(task, whole), resolved);
}

char *remote_read_file(remote_task task, lineprof_recorder *recorder,
                       const char *path, size_t *size, int64_t *changed_ns) {
  int file = open_inside(task, path);
  if (file < 0) {
    return NULL;
  }
  char *bytes = lineprof_read_source(recorder, path_of(file).text, size);
  struct stat status;
  *changed_ns =
      fstat(file, &status) == 0
          ? status.st_ctim.tv_sec * REMOTE_SECOND + status.st_ctim.tv_nsec
          : INT64_MAX;
  close(file);
  return bytes;
}

void remote_first_directory(remote_task task, char directory[static PATH_MAX]) {
  FILE *variables = remote_open_stream(task, "environ");
  char *variable = NULL;
  size_t size = 0;
  directory[0] = '\0';
  while (variables != NULL && getdelim(&variable, &size, 0, variables) > 0) {
    if (strncmp(variable, "PWD=", strlen("PWD=")) == 0) {
      snprintf(directory, PATH_MAX, "%s", variable + strlen("PWD="));
    }
  }
  free(variable);
  if (variables != NULL) {
    fclose(variables);
  }
}
