/* The processes and threads that are being watched, as they come and go. */
#ifndef LINEPROF_REMOTE_FAMILY_H
#define LINEPROF_REMOTE_FAMILY_H

#include "sampler.h"

typedef struct remote_member {
  struct remote_member *next;
  remote_process process;
  remote_thread *threads;
  size_t thread_count;
  size_t thread_capacity;
  size_t rounds;
  int64_t joined;
  int64_t next_census;
  int64_t next_survey;
  remote_life first_life; /* when it joined */
  bool is_sampled;
  bool is_spared; /* it records itself */
  bool has_run_lua;
} remote_member;

typedef struct remote_family {
  remote_commons *commons;
  bool has_children; /* they join it too */

  /* If not 0, the caller has started this one, and its orphans join too. */
  long own_child;
  int64_t next_adoption;

  remote_member *members;
  lp_map known;  /* of processes and of threads, by id */
  bool has_lost; /* one that it had no memory or descriptor for */

  /* Of the members that have left, if they ran Lua. */
  int64_t user_ns;
  int64_t system_ns;
} remote_family;

void remote_family_start(remote_family *family, remote_commons *commons);
void remote_family_free(remote_family *family);

/* Returns NULL, with errno set, if it fails. */
remote_member *remote_family_add(remote_family *family, long process);

/* Looks for new threads, children and libraries, where that is due. */
void remote_family_update(remote_family *family);

/* The last thread takes its place. */
void remote_family_drop(remote_family *family, remote_member *member,
                        size_t index);

/* The CPU time that the processes which ran Lua have used since they joined. */
void remote_family_usage(const remote_family *family, int64_t *user_ns,
                         int64_t *system_ns);

#endif
