/*
 * What /proc says of a process and its threads. A process is known by its open
 * folder there, which never comes to mean a later process with the same id.
 */
#ifndef LINEPROF_REMOTE_SYSTEM_PROCFS_H
#define LINEPROF_REMOTE_SYSTEM_PROCFS_H

#include <lineprof/lineprof.h>

#define REMOTE_MICROSECOND INT64_C(1000)
#define REMOTE_MILLISECOND INT64_C(1000000)
#define REMOTE_SECOND INT64_C(1000000000)

int64_t remote_now(void);
void remote_sleep(int64_t time_ns);

/* An OS thread. */
typedef struct remote_task {
  int folder; /* its process's */
  long id;
} remote_task;

/* These set errno if they fail. */
int remote_open_process(long id);
int remote_open_entry(remote_task task, const char *name, int flags);
FILE *remote_open_stream(remote_task task, const char *name);

/* Reads the start of an entry, and ends it with a NUL. */
bool remote_read_entry(remote_task task, const char *name, char *text,
                       size_t room);

/* The first number after `field` in an entry such as `status`, or -1. */
long remote_read_field(remote_task task, const char *entry, const char *field);

typedef struct remote_life {
  int64_t user_ns;
  int64_t system_ns;
  int64_t started_ns;    /* on the calendar's clock */
  uintptr_t first_stack; /* where the first thread's stack starts */
} remote_life;

/* For the whole process. */
bool remote_read_life(int folder, remote_life *life);

/* A thread that has not run between two readings has the same of both. */
typedef struct remote_schedule {
  int64_t cpu_ns;
  int64_t queued_ns; /* spent waiting for a processor */
  int64_t turns;
} remote_schedule;

bool remote_read_schedule(remote_task task, remote_schedule *schedule);

typedef struct remote_system_call {
  long number; /* negative outside any */
  uintptr_t arguments[4];
} remote_system_call;

typedef struct remote_pose {
  enum { REMOTE_GONE, REMOTE_DENIED, REMOTE_RUNNING, REMOTE_ASLEEP } state;
  remote_system_call call; /* only when asleep, like the next */
  uintptr_t stack;
} remote_pose;

remote_pose remote_read_pose(remote_task task);

typedef void remote_visitor(void *context, long id);

void remote_list_tasks(int folder, remote_visitor *visit, void *context);

/* The processes that one thread has started or adopted. */
void remote_list_children(remote_task task, remote_visitor *visit,
                          void *context);

#endif
