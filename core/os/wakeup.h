/* The timer thread's sleep, which any thread can cut short. */
#ifndef LINEPROF_OS_WAKEUP_H
#define LINEPROF_OS_WAKEUP_H

#include <stdint.h>

/* Returns by that wall time, and at once if a wake-up came since the last. */
void lp_timer_sleep_until(int64_t time_ns);

/* Takes no lock, and is safe in a signal handler. */
void lp_timer_wake(void);

#endif
