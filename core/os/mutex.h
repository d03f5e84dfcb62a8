/* A lock that the thread which holds it may take again. */
#ifndef LINEPROF_OS_MUTEX_H
#define LINEPROF_OS_MUTEX_H

#include <pthread.h>
#include <stdbool.h>

typedef pthread_mutex_t lp_mutex;

/* Also frees a mutex that a forked child inherited locked. */
void lp_mutex_init(lp_mutex *mutex);
void lp_mutex_destroy(lp_mutex *mutex);

bool lp_mutex_try(lp_mutex *mutex);
void lp_mutex_lock(lp_mutex *mutex);
void lp_mutex_unlock(lp_mutex *mutex);

#endif
