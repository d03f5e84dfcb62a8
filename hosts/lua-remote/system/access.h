/* Whether a process may be read, and what to do if not. */
#ifndef LINEPROF_REMOTE_SYSTEM_ACCESS_H
#define LINEPROF_REMOTE_SYSTEM_ACCESS_H

#include "system/procfs.h"

/* What can stand between this process and another. */
typedef struct remote_standing {
  long process;
  long own_user;
  long user;
  bool is_guarded; /* it has changed user or asked not to be traced */
  int yama_scope;  /* 0 where there is no Yama */
} remote_standing;

/* Names the likeliest cause of a refusal, and returns false. */
bool remote_explain_refusal(const remote_standing *standing,
                            lineprof_error *error);

/* `task` is a living thread of the process. */
bool remote_check_access(long process, remote_task task, lineprof_error *error);

/* Fails if a debugger has the thread. */
bool remote_check_untraced(long process, remote_task task,
                           lineprof_error *error);

#endif
