#include "os/wakeup.h"

#include "os/clock.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Unlike a semaphore's, a futex's time limit is out of faketime's reach. */
static atomic_int is_woken;

void lp_timer_sleep_until(int64_t time_ns) {
  int64_t left = time_ns - lp_wall_time();
  if (left > 0) {
    struct timespec limit = lp_timespec(left);
    syscall(SYS_futex, &is_woken, FUTEX_WAIT_PRIVATE, 0, &limit, NULL, 0);
  }
  is_woken = 0;
}

void lp_timer_wake(void) {
  is_woken = 1;
  syscall(SYS_futex, &is_woken, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}
