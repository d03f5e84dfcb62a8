/*
 * Stops one running thread for a moment, without its program noticing.
 *
 * The thread is traced only for that moment. A tracer that stayed would have to
 * pass on every signal, and would make the ignored ones interrupt waits.
 */
#ifndef LINEPROF_REMOTE_SYSTEM_HOLD_H
#define LINEPROF_REMOTE_SYSTEM_HOLD_H

#include "system/procfs.h"

#include <signal.h>

typedef enum remote_grip {
  REMOTE_HELD,    /* remote_release must follow */
  REMOTE_LATE,    /* it has yet to stop: remote_retake must follow */
  REMOTE_REFUSED, /* as when something else traces it */
  REMOTE_FREE     /* it has ended, or was let go */
} remote_grip;

typedef struct remote_hold {
  long process;
  long task;
  bool is_our_child; /* so its exit status is not to be taken here */

  /* What it was doing when it was held. */
  lineprof_registers registers;
  uintptr_t stack;
  remote_system_call call;
  bool was_waiting; /* it had just gone to sleep in that call */

  int signal; /* one that it was about to receive */
  sigset_t own_mask;
} remote_hold;

/* Whether this processor's threads can be held at all. */
bool remote_can_take(void);

/* The first three fields are the caller's to set. */
remote_grip remote_take(remote_hold *hold);
void remote_release(remote_hold *hold);

/* Like remote_take for a thread that was late, but it does not wait. */
remote_grip remote_retake(remote_hold *hold);

/* Such a call is where the scheduler notices that a thread's turn is over. */
bool remote_reads_cpu_time(const remote_system_call *call);

/* Whether a stop could make that call transfer only a part of its bytes. */
bool remote_is_delicate(remote_task task, const remote_system_call *call);

/* Whether the thread's writes so far were that large, on average. */
bool remote_writes_much(remote_task task);

#endif
