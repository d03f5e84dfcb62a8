#include "os/output.h"

#include "base/arena.h"
#include "base/sink.h"
#include "os/clock.h"
#include "os/descriptors.h"
#include "os/signals.h"
#include "os/target.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MAX_NAME_ATTEMPTS = 100, MAX_LOCK_ATTEMPTS = 200 };

typedef struct job {
  const char *path; /* as the user gave it; NULL for an open stream */
  lp_writer *write;
  const void *subject;
  lineprof_error *error;
} job;

/* Takes the cause from errno. */
static bool fail(const job *self) {
  return lp_fail_write(self->path, errno, self->error);
}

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

/* ---- Filling an open file ---------------------------------------------- */

static bool fill_stream(const job *self, FILE *out) {
  bool written = self->write(self->subject, out, self->error);
  return ferror(out) || fflush(out) != 0 ? fail(self) : written;
}

/* The caller frees `*bytes` in any case. */
static bool fill_memory(const job *self, char **bytes, size_t *size) {
  FILE *out = open_memstream(bytes, size);
  if (out == NULL) {
    return lp_out_of_memory(self->error);
  }
  bool written = fill_stream(self, out);
  bool closed = fclose(out) == 0 && *bytes != NULL;
  return written && (closed || lp_out_of_memory(self->error));
}

static bool write_all(int file, const char *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t part = write(file, bytes + done, size - done);
    if (part < 0 && errno != EINTR) {
      return false;
    }
    done += part > 0 ? (size_t)part : 0;
  }
  return true;
}

/* Room is claimed first, so that a full disk leaves the old contents whole. */
static bool write_over(int file, const char *bytes, size_t size) {
  if (size > 0 && fallocate(file, FALLOC_FL_KEEP_SIZE, 0, (off_t)size) != 0 &&
      (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) {
    return false;
  }
  /* Whoever shares the descriptor may go on to read from where it stood. */
  off_t offset = lseek(file, 0, SEEK_CUR);
  return lseek(file, 0, SEEK_SET) == 0 && write_all(file, bytes, size) &&
         ftruncate(file, (off_t)size) == 0 &&
         lseek(file, offset, SEEK_SET) == offset;
}

/* Like the two functions after it, this closes the file. */
static bool fill_from_memory(const job *self, int file,
                             bool (*put)(int, const char *, size_t)) {
  char *bytes = NULL;
  size_t size = 0;
  bool written = fill_memory(self, &bytes, &size) &&
                 (put(file, bytes, size) || fail(self));
  free(bytes);
  return close(file) != 0 && written ? fail(self) : written;
}

static bool fill_through_stream(const job *self, int file) {
  FILE *out = fdopen(file, "w");
  if (out == NULL) {
    fail(self);
    close(file);
    return false;
  }
  bool written = fill_stream(self, out);
  return fclose(out) != 0 && written ? fail(self) : written;
}

/*
 * A signal may have stopped a thread in fflush(NULL), which holds the lock that
 * opening a stream on a file needs.
 */
static bool fill(const job *self, int file) {
  return lp_signals_ending() != 0 ? fill_from_memory(self, file, write_all)
                                  : fill_through_stream(self, file);
}

/* ---- Replacing a file, or writing into it ------------------------------ */

/* mkstemp would ignore the umask, which cannot be read safely with threads. */
static int open_temporary(const lp_target *target, char path[LP_PATH_SIZE]) {
  static atomic_uint serial;
  unsigned mode = target->exists ? 0600 : 0666;
  memcpy(path, target->path, strlen(target->path) + 1);
  for (int attempt = 0; attempt < MAX_NAME_ATTEMPTS; attempt++) {
    char name[64];
    snprintf(name, sizeof name, ".lineprof-%ld-%u.tmp", (long)getpid(),
             atomic_fetch_add(&serial, 1));
    int file = lp_rename_in_path(path, name)
                   ? lp_open(path, O_WRONLY | O_CREAT | O_EXCL, mode)
                   : -1;
    if (file >= 0 || errno != EEXIST) {
      return file;
    }
  }
  return -1;
}

/* Gives a new file the owner, group and mode of the one that it replaces. */
static bool take_after(int file, const lp_target *target) {
  const struct stat *old = &target->status;
  struct stat fresh;
  return fstat(file, &fresh) == 0 &&
         ((fresh.st_uid == old->st_uid && fresh.st_gid == old->st_gid) ||
          fchown(file, old->st_uid, old->st_gid) == 0) &&
         (fresh.st_mode == old->st_mode ||
          fchmod(file, old->st_mode & ~(mode_t)S_IFMT) == 0) &&
         getxattr(target->path, "system.posix_acl_access", NULL, 0) <= 0;
}

/* A closed or sticky folder, or a mount, leaves the file itself writable. */
static bool only_forbids_replacing(const lp_target *target, int cause) {
  return target->exists && (cause == EACCES || cause == EPERM ||
                            cause == EROFS || cause == EBUSY);
}

typedef enum outcome { FAILED, REPLACED, IRREPLACEABLE } outcome;

static outcome give_up(const job *self, const lp_target *target) {
  if (only_forbids_replacing(target, errno)) {
    return IRREPLACEABLE;
  }
  fail(self);
  return FAILED;
}

static outcome replace_with(const job *self, const lp_target *target,
                            const char *temporary, int file) {
  if (target->exists && !take_after(file, target)) {
    close(file);
    return IRREPLACEABLE;
  }
  if (!fill(self, file)) {
    return FAILED;
  }
  return rename(temporary, target->path) == 0 ? REPLACED
                                              : give_up(self, target);
}

/* There is no fsync: it would add milliseconds to every program's exit. */
static outcome replace(const job *self, const lp_target *target) {
  char temporary[LP_PATH_SIZE];
  int file = open_temporary(target, temporary);
  if (file < 0) {
    return give_up(self, target);
  }
  outcome result = replace_with(self, target, temporary, file);
  if (result != REPLACED) {
    unlink(temporary);
  }
  return result;
}

static bool write_in_place(const job *self, const lp_target *target) {
  int file = target->descriptor >= 0 ? lp_duplicate(target->descriptor)
                                     : lp_open(self->path, O_WRONLY, 0);
  if (file < 0) {
    return fail(self);
  }
  return target->is_stream ? fill(self, file)
                           : fill_from_memory(self, file, write_over);
}

static bool is_replaced(const lp_target *target) {
  return !target->is_stream && target->descriptor < 0;
}

static bool write_file(const job *self) {
  lp_target target;
  if (!lp_find_target(self->path, &target)) {
    return fail(self);
  }
  outcome result =
      is_replaced(&target) ? replace(self, &target) : IRREPLACEABLE;
  return result == IRREPLACEABLE ? write_in_place(self, &target)
                                 : result == REPLACED;
}

/* ---- The interface ----------------------------------------------------- */

bool lp_write_file(const char *path, lp_writer *write, const void *subject,
                   lineprof_error *error) {
  signal_guard guard;
  hold_signals(&guard);
  bool written = write_file(&(job){path, write, subject, error});
  release_signals(&guard);
  return written;
}

bool lp_write_stream(FILE *out, lp_writer *write, const void *subject,
                     lineprof_error *error) {
  signal_guard guard;
  hold_signals(&guard);
  bool written = fill_stream(&(job){NULL, write, subject, error}, out);
  release_signals(&guard);
  return written;
}

/* A thread that a signal has stopped in a write never lets go of the stream. */
static bool lock_standard_error(void) {
  if (lp_signals_ending() == 0) {
    flockfile(stderr);
    return true;
  }
  for (int attempt = 0; attempt < MAX_LOCK_ATTEMPTS; attempt++) {
    if (ftrylockfile(stderr) == 0) {
      return true;
    }
    lp_sleep(LP_MILLISECOND);
  }
  return false;
}

void lp_write_standard_error(lp_writer *write, const void *subject) {
  if (lock_standard_error()) {
    if (lp_has_standard_error()) {
      lp_write_stream(stderr, write, subject, NULL);
    }
    funlockfile(stderr);
  }
}

bool lp_check_writable(const char *path, lineprof_error *error) {
  const job self = {.path = path, .error = error};
  lp_target target;
  if (!lp_find_target(path, &target)) {
    return fail(&self);
  }
  /* Opening and closing a pipe would tell its reader that all has been sent. */
  if (!is_replaced(&target)) {
    return true;
  }
  char temporary[LP_PATH_SIZE];
  int file = open_temporary(&target, temporary);
  if (file < 0) {
    return give_up(&self, &target) == IRREPLACEABLE;
  }
  close(file);
  unlink(temporary);
  return true;
}

bool lp_check_distinct(const char *path, const char *input,
                       lineprof_error *error) {
  struct stat written;
  struct stat read;
  if (stat(path, &written) == 0 && stat(input, &read) == 0 &&
      S_ISREG(read.st_mode) && lp_is_same_file(&written, &read)) {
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
