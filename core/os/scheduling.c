#include "os/scheduling.h"

#include "os/clock.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SHORTEST_SLICE (100 * LP_MICROSECOND)

/* The kernel's sched_attr, whose header clashes with the C library's. */
typedef struct scheduling {
  uint32_t size;
  uint32_t policy;
  uint64_t flags;
  int32_t nice;
  uint32_t priority;
  uint64_t slice_ns;
  uint64_t deadline_ns;
  uint64_t period_ns;
} scheduling;

/*
 * On a shared processor, a thread that wakes has to wait until the running one
 * blocks or has used its slice. Samples would then miss short bursts of work,
 * and find the waits after them. From Linux 6.12, a shorter slice goes first.
 */
static void shorten_slice(void) {
  scheduling own = {.size = sizeof own};
  if (syscall(SYS_sched_getattr, 0, &own, sizeof own, 0) == 0) {
    own.slice_ns = SHORTEST_SLICE;
    syscall(SYS_sched_setattr, 0, &own, 0);
  }
}

void lp_make_punctual(void) {
  prctl(PR_SET_TIMERSLACK, 1000UL);
  /* A common filter for services kills a process that sets its scheduling. */
  if (prctl(PR_GET_SECCOMP) == 0) {
    shorten_slice();
  }
}
