/* Copies of another process's memory. Nothing here can write to it. */
#ifndef LINEPROF_REMOTE_SYSTEM_MEMORY_H
#define LINEPROF_REMOTE_SYSTEM_MEMORY_H

#include <lineprof/lineprof.h>

enum { REMOTE_PAGE = 4096, REMOTE_MOST_GATHERED = 1024 };

/* `task` is any living thread of the process. It sets errno if it fails. */
bool remote_copy(long task, void *to, uintptr_t from, size_t size);

/*
 * Copies `size` bytes from each of at most REMOTE_MOST_GATHERED addresses, to
 * one piece after another. A piece that cannot be read is zeroed.
 */
void remote_gather(long task, void *to, const uintptr_t *from, size_t count,
                   size_t size);

/*
 * Keeps the blocks around small reads. That saves most system calls, and shows
 * a stack as it was even after its thread has been let go.
 */
typedef struct remote_cache remote_cache;

remote_cache *remote_cache_new(void);
void remote_cache_free(remote_cache *cache);

/* Forgets everything, and turns to the process of `task`. */
void remote_cache_begin(remote_cache *cache, long task);

/* Its thread has stood still for all that was copied so far, and may run now.
 */
void remote_cache_vouch(remote_cache *cache);

/* How many copies were, in any part, not vouched for. */
const uint64_t *remote_cache_doubts(const remote_cache *cache);

/* The second passes the blocks by, and gives the memory as it is now. */
bool remote_cache_copy(void *cache, void *to, const void *from, size_t size);
bool remote_cache_copy_anew(void *cache, void *to, const void *from,
                            size_t size);

#endif
