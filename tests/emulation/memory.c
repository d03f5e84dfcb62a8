/*
 * qemu-user has no process_vm_readv, so no engine could copy a stack there.
 * The emulated build links this one, which serves a thread that reads its own
 * process. A 64-bit program's addresses are the emulator's too.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* By number, because the C library's functions are cancellation points. */
static ssize_t copy(const struct iovec *to, const void *from) {
  long file = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/mem",
                      O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return -1;
  }
  ssize_t copied = syscall(SYS_pread64, file, to->iov_base, to->iov_len, from);
  syscall(SYS_close, file);
  return copied;
}

ssize_t process_vm_readv(pid_t task, const struct iovec *local,
                         unsigned long local_count, const struct iovec *remote,
                         unsigned long remote_count, unsigned long flags) {
  if (task != gettid() || local_count != 1 || remote_count != 1 || flags != 0) {
    errno = ENOSYS;
    return -1;
  }
  return copy(local, remote->iov_base);
}
