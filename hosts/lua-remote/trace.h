/* From a chain of coroutines to the recorder's frames, in two steps. */
#ifndef LINEPROF_REMOTE_TRACE_H
#define LINEPROF_REMOTE_TRACE_H

#include "chain.h"

typedef struct remote_trace {
  remote_calls calls;
  size_t depth;

  /* The outermost first, with room for a row at each end. */
  lineprof_frame frames[REMOTE_DEEPEST + 2];
} remote_trace;

/* Both fail if the stack is torn. The first is for while the thread is held. */
bool remote_copy_calls(remote_trace *trace, const remote_chain *chain,
                       const remote_versions *versions,
                       const remote_target *target);

/* `position` is NULL unless the thread was held. */
bool remote_describe_calls(remote_trace *trace, const remote_versions *versions,
                           const remote_target *target,
                           const remote_position *position,
                           lineprof_recorder *recorder);

#endif
