#include "os/memory.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* The thread's id, because a process's first thread may have ended. */
bool lineprof_copy_memory(void *to, const void *from, size_t size) {
  int saved_errno = errno;
  struct iovec local = {to, size};
  struct iovec remote = {(void *)from, size};
  ssize_t copied = process_vm_readv(gettid(), &local, 1, &remote, 1, 0);
  errno = saved_errno;
  return copied == (ssize_t)size;
}

static bool barrier(int command) {
  return syscall(SYS_membarrier, command, 0, 0) == 0;
}

/* A process must register first, and a forked child may have to again. */
void lp_fence_all_threads(void) {
  if (!barrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) &&
      barrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)) {
    barrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
  }
}
