/*
 * What one thread needs to look at another's memory. The checked copy,
 * lineprof_copy_memory, is public.
 */
#ifndef LINEPROF_OS_MEMORY_H
#define LINEPROF_OS_MEMORY_H

#include <lineprof/fast.h>

/*
 * Has every thread of the process pass a full memory barrier. So the busy side
 * of a handshake needs none of its own.
 */
void lp_fence_all_threads(void);

#endif
