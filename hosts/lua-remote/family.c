#include "family.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* A young process changes fastest, and a large one is slow to look over. */
#define SHORTEST_WAIT REMOTE_MILLISECOND
#define LONGEST_CENSUS_WAIT (50 * REMOTE_MILLISECOND)
#define LONGEST_SURVEY_WAIT (500 * REMOTE_MILLISECOND)
enum { AGE_PER_WAIT = 4, WAIT_PER_COST = 20 };

/* One that records itself seldom starts another Lua, and may be a busy server.
 */
#define LONGEST_WAIT_IF_SPARED (2000 * REMOTE_MILLISECOND)

enum { AS_PROCESS, AS_THREAD };

typedef struct census {
  remote_family *family;
  remote_member *member;
} census;

static void forget(remote_family *family, long id, uintptr_t kind) {
  lp_entry *entry = lp_map_find(&family->known, (uintptr_t)id, kind);
  if (entry != NULL) {
    lp_map_remove(&family->known, entry);
  }
}

static bool is_known(const remote_family *family, long id, uintptr_t kind) {
  return id <= 0 || lp_map_find(&family->known, (uintptr_t)id, kind) != NULL;
}

static void add_thread(void *context, long id) {
  remote_family *family = ((census *)context)->family;
  remote_member *member = ((census *)context)->member;
  remote_task task = {member->process.task.folder, id};
  if (is_known(family, id, AS_THREAD) ||
      remote_read_pose(task).state == REMOTE_GONE) {
    return;
  }
  if (!lp_make_room(family->commons->recorder, &member->threads,
                    member->thread_count, &member->thread_capacity,
                    sizeof *member->threads) ||
      !lp_map_add(&family->known, (uintptr_t)id, AS_THREAD)) {
    family->has_lost = true;
    return;
  }
  long process = member->process.id;
  member->threads[member->thread_count++] = (remote_thread){
      .id = id,
      .hold = {process, id, .is_our_child = process == family->own_child}};
}

void remote_family_drop(remote_family *family, remote_member *member,
                        size_t index) {
  forget(family, member->threads[index].id, AS_THREAD);
  remote_thread_free(&member->threads[index]);
  member->threads[index] = member->threads[--member->thread_count];
  /* After an execve, another thread may have taken its place. */
  member->next_census = 0;
}

static void free_member(remote_family *family, remote_member *member) {
  while (member->thread_count > 0) {
    remote_family_drop(family, member, 0);
  }
  forget(family, member->process.id, AS_PROCESS);
  remote_process_close(&member->process);
  lineprof_resize(family->commons->recorder, member->threads, 0);
  free(member);
}

remote_member *remote_family_add(remote_family *family, long process) {
  remote_member *member = calloc(1, sizeof *member);
  if (member == NULL) {
    return NULL;
  }
  if (!remote_process_open(&member->process, process, family->commons) ||
      !lp_map_add(&family->known, (uintptr_t)process, AS_PROCESS)) {
    int cause = errno;
    free_member(family, member);
    errno = cause;
    return NULL;
  }
  member->joined = remote_now();
  remote_read_life(member->process.task.folder, &member->first_life);
  remote_member **end = &family->members;
  while (*end != NULL) {
    end = &(*end)->next;
  }
  return *end = member;
}

static void add_child(void *context, long id) {
  remote_family *family = context;
  if (!is_known(family, id, AS_PROCESS) && !remote_family_add(family, id)) {
    family->has_lost |= errno != ENOENT && errno != ESRCH;
  }
}

static int64_t next_time(const remote_member *member, int64_t started,
                         int64_t longest) {
  int64_t now = remote_now();
  int64_t wait = (now - member->joined) / AGE_PER_WAIT + SHORTEST_WAIT;
  int64_t rest = (now - started) * WAIT_PER_COST;
  longest = member->is_spared ? LONGEST_WAIT_IF_SPARED : longest;
  wait = wait < longest ? wait : longest;
  return now + (wait > rest ? wait : rest);
}

static void take_census(remote_family *family, remote_member *member) {
  remote_process *process = &member->process;
  int64_t started = remote_now();
  remote_read_life(process->task.folder, &process->life);
  remote_list_tasks(process->task.folder, add_thread,
                    &(census){family, member});
  for (size_t index = member->thread_count; index-- > 0;) {
    remote_task task = {process->task.folder, member->threads[index].id};
    if (family->has_children) {
      remote_list_children(task, add_child, family);
    }
    /* The sampler finds that out for the threads that it looks at. */
    if (!member->is_sampled && !member->threads[index].is_late &&
        remote_read_pose(task).state == REMOTE_GONE) {
      remote_family_drop(family, member, index);
    }
  }
  member->next_census = next_time(member, started, LONGEST_CENSUS_WAIT);
}

/* A file is searched only once, so that part of the cost will not recur. */
static void take_survey(remote_member *member) {
  size_t files = member->process.commons->survey.count;
  int64_t started = remote_now();
  member->process.task.id = member->threads[0].id;
  remote_process_survey(&member->process);
  bool was_new = member->process.commons->survey.count != files;
  member->next_survey =
      next_time(member, was_new ? remote_now() : started, LONGEST_SURVEY_WAIT);
}

static void add_usage(const remote_member *member, int64_t *user_ns,
                      int64_t *system_ns) {
  remote_life life = member->process.life;
  if (member->has_run_lua) {
    remote_read_life(member->process.task.folder, &life);
    *user_ns += life.user_ns - member->first_life.user_ns;
    *system_ns += life.system_ns - member->first_life.system_ns;
  }
}

void remote_family_update(remote_family *family) {
  int64_t now = remote_now();
  if (family->own_child != 0 && now >= family->next_adoption) {
    remote_task self = {remote_open_process(getpid()), getpid()};
    remote_list_children(self, add_child, family);
    close(self.folder);
    family->next_adoption = now + LONGEST_CENSUS_WAIT;
  }
  for (remote_member **link = &family->members; *link != NULL;) {
    remote_member *member = *link;
    if (now >= member->next_census) {
      take_census(family, member);
    }
    if (member->thread_count == 0) {
      add_usage(member, &family->user_ns, &family->system_ns);
      *link = member->next;
      free_member(family, member);
      continue;
    }
    if (now >= member->next_survey) {
      take_survey(member);
    }
    link = &member->next;
  }
}

void remote_family_usage(const remote_family *family, int64_t *user_ns,
                         int64_t *system_ns) {
  *user_ns = family->user_ns;
  *system_ns = family->system_ns;
  for (const remote_member *member = family->members; member != NULL;
       member = member->next) {
    add_usage(member, user_ns, system_ns);
  }
}

void remote_family_start(remote_family *family, remote_commons *commons) {
  *family = (remote_family){.commons = commons};
  lp_map_start(&family->known, commons->recorder);
}

void remote_family_free(remote_family *family) {
  while (family->members != NULL) {
    remote_member *member = family->members;
    family->members = member->next;
    free_member(family, member);
  }
  lp_map_clear(&family->known);
}
