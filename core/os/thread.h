/* The timer thread, as the system sees it, and what it shares with others. */
#ifndef LINEPROF_OS_THREAD_H
#define LINEPROF_OS_THREAD_H

#include <pthread.h>
#include <stdbool.h>

typedef pthread_t lp_thread;

/* Returns 0 or an errno. The thread takes none of the program's signals. */
int lp_thread_start(lp_thread *thread, void *(*run)(void *));
void lp_thread_join(lp_thread thread);
bool lp_thread_is_current(lp_thread thread);

/* Names the calling thread, and has it woken on time. */
void lp_thread_become_timer(void);

/* Whether every thread but the calling one has ended. */
bool lp_thread_is_last(void);

/* Makes the timer thread one of the program's, with its signals. */
void lp_thread_become_ordinary(void);

/* A lock that needs no call to set it up, and does not nest. */
typedef pthread_mutex_t lp_lock;
#define LP_UNLOCKED PTHREAD_MUTEX_INITIALIZER

void lp_lock_take(lp_lock *lock);
void lp_lock_release(lp_lock *lock);

/* Has these called around every fork. It fails if out of memory. */
bool lp_on_fork(void (*before)(void), void (*in_parent)(void),
                void (*in_child)(void));

#endif
