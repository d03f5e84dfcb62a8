#include "os/descriptors.h"

#include "os/target.h"

#include <fcntl.h>
#include <unistd.h>

static lp_descriptor inherited[STDERR_FILENO + 1];

static lp_descriptor look_at(int number) {
  struct stat status = {0};
  bool is_open = fstat(number, &status) == 0;
  return (lp_descriptor){true, is_open, number, status.st_dev, status.st_ino};
}

/* One that closes on exec was not inherited, so the program has opened it. */
__attribute__((constructor)) static void remember_inherited(void) {
  for (int number = 0; number <= STDERR_FILENO; number++) {
    inherited[number] = look_at(number);
    inherited[number].was_open &= !(fcntl(number, F_GETFD) & FD_CLOEXEC);
  }
}

lp_descriptor lp_descriptor_in(const char *path) {
  int number = path != NULL ? lp_named_descriptor(path) : -1;
  if (number < 0) {
    return (lp_descriptor){.is_named = false};
  }
  return number <= STDERR_FILENO ? inherited[number] : look_at(number);
}

bool lp_descriptor_has_changed(const lp_descriptor *descriptor) {
  if (!descriptor->is_named) {
    return false;
  }
  lp_descriptor now = look_at(descriptor->number);
  return !descriptor->was_open || !now.was_open ||
         now.device != descriptor->device || now.inode != descriptor->inode;
}

bool lp_has_standard_error(void) {
  return fileno_unlocked(stderr) == STDERR_FILENO &&
         !lp_descriptor_has_changed(&inherited[STDERR_FILENO]);
}

bool lp_standard_error_is_pipe(void) {
  struct stat status;
  return fstat(STDERR_FILENO, &status) == 0 &&
         (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}
