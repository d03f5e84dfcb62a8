/*
 * Takes the place of an arm64 program, and runs it under qemu-user. So any
 * process can start that program, though the kernel knows no such format. A
 * shell script would not do: a shell changes the environment and the signals.
 *
 * scripts/support/arm64.sh defines SYSROOT, and appends the program to this
 * file. The emulator gives a program the name of the file that it was read
 * from, so that is written out beside this one, wherever a test has copied it.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define EMULATOR SYSROOT "/qemu-aarch64"
#define SUFFIX ".arm64"

enum { CANNOT_RUN = 126, PROGRAM_OFFSET = 1 << 20 };

static bool write_program(const char *path) {
  int own = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0755);
  off_t offset = PROGRAM_OFFSET;
  return own >= 0 && file >= 0 && sendfile(file, own, &offset, INT_MAX) > 0;
}

static bool find_program(char *path) {
  return realpath("/proc/self/exe", path) != NULL &&
         (access(strcat(path, SUFFIX), F_OK) == 0 || write_program(path));
}

int main(int count, char **arguments) {
  char program[PATH_MAX + sizeof SUFFIX];
  char *const first[] = {EMULATOR, "-L", SYSROOT, "-0", arguments[0], program};
  const size_t first_count = sizeof first / sizeof *first;
  char **words = calloc(first_count + (size_t)count, sizeof *words);
  if (words != NULL && find_program(program)) {
    memcpy(words, first, sizeof first);
    memcpy(words + first_count, arguments + 1, (size_t)count * sizeof *words);
    execv(EMULATOR, words);
  }
  perror("cannot start the emulator");
  free(words);
  return CANNOT_RUN;
}
