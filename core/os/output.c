#include "os/output.h"

#include "base/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_NAME_ATTEMPTS = 100 };

typedef struct destination {
  bool exists;
  struct stat status;
  int standard_stream;      /* the descriptor that is this very file, or -1 */
  char path[PATH_MAX];      /* with its last symbolic links followed */
  char temporary[PATH_MAX]; /* empty when it is written in place */
} destination;

/* ---- Signals that a write can raise ------------------------------------ */

static const int write_signals[] = {SIGPIPE, SIGXFSZ};
enum { WRITE_SIGNAL_COUNT = sizeof write_signals / sizeof *write_signals };

typedef struct signal_guard {
  sigset_t mask;
  sigset_t ours; /* those that were not pending before */
} signal_guard;

static void hold_signals(signal_guard *guard) {
  sigemptyset(&guard->ours);
  for (int index = 0; index < WRITE_SIGNAL_COUNT; index++) {
    sigaddset(&guard->ours, write_signals[index]);
  }
  pthread_sigmask(SIG_BLOCK, &guard->ours, &guard->mask);
  sigset_t pending;
  sigpending(&pending);
  for (int index = 0; index < WRITE_SIGNAL_COUNT; index++) {
    if (sigismember(&pending, write_signals[index])) {
      sigdelset(&guard->ours, write_signals[index]);
    }
  }
}

static void release_signals(const signal_guard *guard) {
  const struct timespec no_wait = {0};
  int cause = errno;
  while (sigtimedwait(&guard->ours, NULL, &no_wait) > 0 || errno == EINTR) {
  }
  pthread_sigmask(SIG_SETMASK, &guard->mask, NULL);
  errno = cause;
}

/* ---- Finding the destination ------------------------------------------- */

static size_t directory_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash == NULL ? 0 : (size_t)(slash - path) + 1;
}

/* Puts `name` after the first `keep` bytes of a path. */
static bool set_tail(char path[PATH_MAX], size_t keep, const char *name) {
  size_t size = strlen(name) + 1;
  if (keep + size > PATH_MAX) {
    errno = ENAMETOOLONG;
    return false;
  }
  memcpy(path + keep, name, size);
  return true;
}

/* Unlike realpath, this follows a link to a file that does not exist yet. */
static bool follow_links(char path[PATH_MAX]) {
  for (int count = 0; count < MAX_LINKS; count++) {
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target - 1);
    if (length < 0) {
      return true;
    }
    target[length] = '\0';
    if (!set_tail(path, *target == '/' ? 0 : directory_length(path), target)) {
      return false;
    }
  }
  errno = ELOOP;
  return false;
}

static bool is_same_file(const struct stat *left, const struct stat *right) {
  return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

/* Renaming over a redirected /dev/stdout would lose the program's output. */
static int find_standard_stream(const struct stat *file) {
  for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
    struct stat status;
    if (fstat(stream, &status) == 0 && is_same_file(&status, file)) {
      return stream;
    }
  }
  return -1;
}

static bool is_in_place(const destination *to) {
  return to->exists &&
         (to->standard_stream >= 0 || !S_ISREG(to->status.st_mode));
}

/* Like the other steps below, it leaves the cause of a failure in errno. */
static bool find_destination(const char *path, destination *to) {
  to->temporary[0] = '\0';
  to->exists = stat(path, &to->status) == 0;
  if (!to->exists && (errno != ENOENT || *path == '\0')) {
    return false;
  }
  if (to->exists && S_ISDIR(to->status.st_mode)) {
    errno = EISDIR;
    return false;
  }
  to->standard_stream = to->exists ? find_standard_stream(&to->status) : -1;
  if (to->exists && to->standard_stream < 0 && access(path, W_OK) != 0) {
    return false;
  }
  return set_tail(to->path, 0, path) &&
         (is_in_place(to) || follow_links(to->path));
}

/* mkstemp would ignore the umask, which cannot be read safely with threads. */
static int open_temporary(destination *to) {
  static atomic_uint serial;
  size_t keep = directory_length(to->path);
  memcpy(to->temporary, to->path, keep);
  mode_t mode = to->exists ? to->status.st_mode & 0777 : 0666;
  for (int attempt = 0; attempt < MAX_NAME_ATTEMPTS; attempt++) {
    char name[64];
    snprintf(name, sizeof name, ".lineprof-%ld-%u.tmp", (long)getpid(),
             atomic_fetch_add(&serial, 1));
    if (!set_tail(to->temporary, keep, name)) {
      break;
    }
    int file =
        open(to->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file >= 0) {
      return file;
    }
    if (errno != EEXIST) {
      break;
    }
  }
  to->temporary[0] = '\0';
  return -1;
}

static int open_destination(destination *to) {
  if (!is_in_place(to)) {
    return open_temporary(to);
  }
  return to->standard_stream >= 0
             ? fcntl(to->standard_stream, F_DUPFD_CLOEXEC, 0)
             : open(to->path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
}

/* ---- Writing ----------------------------------------------------------- */

static bool write_and_flush(const char *path, FILE *out, lp_writer *write,
                            const void *subject, lineprof_error *error) {
  bool written = write(subject, out, error);
  if (ferror(out) || fflush(out) != 0) {
    return lp_fail_write(path, errno, error);
  }
  return written;
}

static bool write_and_close(const char *path, int file, lp_writer *write,
                            const void *subject, lineprof_error *error) {
  FILE *out = fdopen(file, "w");
  if (out == NULL) {
    lp_fail_write(path, errno, error);
    close(file);
    return false;
  }
  signal_guard guard;
  hold_signals(&guard);
  bool written = write_and_flush(path, out, write, subject, error);
  if (fclose(out) != 0 && written) {
    written = lp_fail_write(path, errno, error);
  }
  release_signals(&guard);
  return written;
}

bool lp_write_stream(FILE *out, lp_writer *write, const void *subject,
                     lineprof_error *error) {
  signal_guard guard;
  hold_signals(&guard);
  bool written = write_and_flush(NULL, out, write, subject, error);
  release_signals(&guard);
  return written;
}

/* There is no fsync: it would add milliseconds to every program's exit. */
bool lp_write_file(const char *path, lp_writer *write, const void *subject,
                   lineprof_error *error) {
  destination to;
  int file = find_destination(path, &to) ? open_destination(&to) : -1;
  if (file < 0) {
    return lp_fail_write(path, errno, error);
  }
  bool written = write_and_close(path, file, write, subject, error);
  if (to.temporary[0] == '\0') {
    return written;
  }
  if (written && rename(to.temporary, to.path) != 0) {
    written = lp_fail_write(path, errno, error);
  }
  if (!written) {
    unlink(to.temporary);
  }
  return written;
}

bool lp_check_writable(const char *path, lineprof_error *error) {
  destination to;
  if (!find_destination(path, &to)) {
    return lp_fail_write(path, errno, error);
  }
  /* Opening and closing a pipe would tell its reader that all has been sent. */
  if (is_in_place(&to)) {
    return true;
  }
  int file = open_temporary(&to);
  if (file < 0) {
    return lp_fail_write(path, errno, error);
  }
  close(file);
  unlink(to.temporary);
  return true;
}

bool lp_check_distinct(const char *path, const char *input,
                       lineprof_error *error) {
  struct stat written;
  struct stat read;
  if (stat(path, &written) == 0 && stat(input, &read) == 0 &&
      S_ISREG(read.st_mode) && is_same_file(&written, &read)) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "the output would replace the input '%.700s'; choose "
                         "another name for it",
                         input);
  }
  return true;
}

bool lp_check_output(const char *path, const char *input,
                     lineprof_error *error) {
  return lp_check_distinct(path, input, error) &&
         lp_check_writable(path, error);
}
