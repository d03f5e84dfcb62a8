/* What a signal found its thread doing. */
#ifndef LINEPROF_OS_INTERRUPTION_H
#define LINEPROF_OS_INTERRUPTION_H

#include <signal.h>
#include <stdbool.h>

/*
 * Whether the thread comes from a wait that the signal made fail, from the call
 * that sent it, or from a read that is about to restart. Such a thread is in
 * neither malloc nor the middle of an instruction of the VM's, so another can
 * save for it. Where that cannot be told, the answer is no.
 */
bool lp_interrupted_system_call(const siginfo_t *information,
                                const void *context);

/* Whether the signal came as a system call returned. */
bool lp_came_after_system_call(const void *context);

/* Whether the signal is this thread's own write to a pipe with no reader. */
bool lp_is_broken_pipe(const siginfo_t *information);

#endif
