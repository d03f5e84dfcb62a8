#include "remote.h"

#include "recording.h"
#include "system/access.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- Starting ---------------------------------------------------------- */

static bool start_recorder(lp_remote *remote, const lp_remote_plan *plan,
                           lineprof_error *error) {
  const lineprof_engine engine = {"Lua", "remote", LINEPROF_MEASURES_SAMPLES};
  remote_commons *commons = &remote->sampler.commons;
  commons->recorder = lineprof_recorder_new(&engine, plan->options, error);
  if (commons->recorder == NULL) {
    return false;
  }
  lineprof_set_language(commons->recorder, "lua");
  lp_map_start(&commons->survey, commons->recorder);
  remote_family_start(&remote->family, commons);
  return (commons->cache = remote_cache_new()) != NULL ||
         lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
}

static bool load_versions(lp_remote *remote, lineprof_error *error) {
  remote_sampler *sampler = &remote->sampler;
  return sampler->versions.count > 0 ||
         remote_load_versions(&sampler->versions, remote->folder,
                              sampler->commons.recorder, error);
}

/* `top -H` shows the ids of threads, and /proc answers to those too. */
static long process_of(long id) {
  remote_task task = {remote_open_process(id), id};
  if (task.folder < 0) {
    return id;
  }
  long process = remote_read_field(task, "status", "Tgid");
  close(task.folder);
  return process > 0 ? process : id;
}

static bool join(lp_remote *remote, lineprof_error *error) {
  if (remote_family_add(&remote->family, remote->process) != NULL) {
    return true;
  }
  return errno == ENOENT
             ? lineprof_fail(error, LINEPROF_ERROR_USAGE,
                             "there is no process %ld; 'pgrep NAME' finds an "
                             "id, and one from inside a container holds only "
                             "there",
                             remote->process)
             : lineprof_fail(
                   error, LINEPROF_ERROR_SYSTEM,
                   "cannot open /proc/%ld: %s; run lineprof with sudo",
                   remote->process, strerror(errno));
}

static bool check_target(lp_remote *remote, lineprof_error *error) {
  remote_family_update(&remote->family);
  const remote_member *root = remote->family.members;
  if (root == NULL || root->process.id != remote->process) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "process %ld has ended, or is the kernel's own; give "
                         "the id of a running program",
                         remote->process);
  }
  remote_task task = root->process.task;
  return remote_check_access(remote->process, task, error) &&
         (remote->sampler.never_stops ||
          remote_check_untraced(remote->process, task, error)) &&
         load_versions(remote, error) && remote_check_lua(remote, error);
}

bool lp_remote_check_processor(lineprof_error *error) {
  return remote_can_take() ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "the remote engine can stop a thread only on x86-64; "
                       "load the module in the program, or give attach or top "
                       "--no-stop for approximate lines");
}

lp_remote *lp_remote_open(const lp_remote_plan *plan, lineprof_error *error) {
  if (!plan->never_stops && !lp_remote_check_processor(error)) {
    return NULL;
  }
  lp_remote *remote = calloc(1, sizeof *remote);
  if (remote == NULL) {
    lineprof_fail(error, LINEPROF_ERROR_MEMORY, "out of memory");
    return NULL;
  }
  remote->process = process_of(plan->process);
  remote->folder = plan->folder;
  remote->spares_equipped = plan->spares_equipped;
  remote->sampler.never_stops = plan->never_stops;
  remote->sampler.counts_cpu =
      strcmp(lineprof_options_get(plan->options, "clock"), "cpu") == 0;
  bool started = start_recorder(remote, plan, error);
  remote->family.has_children = plan->has_children;
  remote->family.own_child = plan->is_own_child ? plan->process : 0;
  if (!started || !join(remote, error) ||
      (!plan->is_own_child && !check_target(remote, error))) {
    lp_remote_close(remote);
    return NULL;
  }
  return remote;
}

void lp_remote_close(lp_remote *remote) {
  remote_commons *commons = remote != NULL ? &remote->sampler.commons : NULL;
  if (commons != NULL && commons->recorder != NULL) {
    remote_family_free(&remote->family);
    remote_close_versions(&remote->sampler.versions);
    remote_free_texts(&commons->texts);
    lp_map_clear(&commons->survey);
    remote_cache_free(commons->cache);
    lineprof_recorder_free(commons->recorder);
  }
  free(remote);
}

lineprof_recorder *lp_remote_recorder(const lp_remote *remote) {
  return remote->sampler.commons.recorder;
}

/* ---- A round ----------------------------------------------------------- */

static void note_runtime(lp_remote *remote, remote_member *member) {
  const remote_version *version = remote->sampler.chain.links[0].version;
  const char *release = member->process.finding.release;
  const char *name =
      remote_is_release_of(version, release) ? release : version->name;
  size_t used = strlen(remote->runtime);
  if (strstr(remote->runtime, name) == NULL) {
    snprintf(remote->runtime + used, sizeof remote->runtime - used, "%s%s",
             used > 0 ? " + " : "", name);
  }
  if (!member->has_run_lua && remote->runners++ == 0) {
    remote->first_runner = member->process.id;
  }
  member->has_run_lua = true;
}

/* The sampler reads a process through the thread that it is looking at. */
static int64_t turn_to(lp_remote *remote, remote_member *member,
                       const remote_thread *thread) {
  remote->sampler.chain.count = 0;
  member->process.task.id = thread->id;
  return remote->sampler.tally.whole;
}

static void turn_from(lp_remote *remote, remote_member *member, int64_t whole) {
  if (remote->sampler.tally.whole > whole && remote->sampler.chain.count > 0) {
    note_runtime(remote, member);
  }
}

/* Of many threads, those that were never seen to run Lua take turns. */
static void sample_member(lp_remote *remote, remote_member *member) {
  enum { OTHERS_PER_ROUND = 32 };
  size_t turns = member->thread_count / OTHERS_PER_ROUND + 1;
  size_t turn = member->rounds++ % turns;
  for (size_t index = member->thread_count; index-- > 0;) {
    remote_thread *thread = &member->threads[index];
    if (thread->is_late || (!thread->runs_lua && index % turns != turn)) {
      continue;
    }
    int64_t whole = turn_to(remote, member, thread);
    if (!remote_sample(&remote->sampler, &member->process, thread)) {
      remote_family_drop(&remote->family, member, index);
    }
    turn_from(remote, member, whole);
  }
}

static void choose(lp_remote *remote, remote_member *member) {
  remote_kind kind = member->process.finding.kind;
  bool is_spared = kind == REMOTE_EQUIPPED_LUA && remote->spares_equipped;
  bool is_sampled =
      kind >= REMOTE_STOCK_LUA && !is_spared && member->process.id != getpid();
  remote->relieved += member->is_sampled && member->has_run_lua && is_spared;
  if (is_sampled && remote->finding.kind == REMOTE_NO_LUA) {
    remote->finding = member->process.finding;
  }
  member->is_sampled = is_sampled;
  member->is_spared = is_spared;
}

bool lp_remote_settle(lp_remote *remote, bool wants_samples) {
  bool is_any_late = false;
  for (remote_member *member = remote->family.members; member != NULL;
       member = member->next) {
    for (size_t index = 0; index < member->thread_count; index++) {
      remote_thread *thread = &member->threads[index];
      if (thread->is_late) {
        int64_t whole = turn_to(remote, member, thread);
        remote_settle(&remote->sampler, &member->process, thread,
                      wants_samples && member->is_sampled);
        turn_from(remote, member, whole);
        is_any_late |= thread->is_late;
      }
    }
  }
  return !is_any_late;
}

void lp_remote_follow(lp_remote *remote, lp_remote_round *round) {
  *round = (lp_remote_round){.is_idle = true};
  remote_family_update(&remote->family);
  round->is_over = remote->family.members == NULL;
  for (remote_member *member = remote->family.members; member != NULL;
       member = member->next) {
    choose(remote, member);
    round->is_idle &= !member->is_sampled;
  }
}

bool lp_remote_sample(lp_remote *remote, int64_t skipped_ns,
                      lp_remote_round *round, lineprof_error *error) {
  remote_sampler *sampler = &remote->sampler;
  remote_tally before = sampler->tally;
  lp_remote_follow(remote, round);
  if (!round->is_idle && !load_versions(remote, error)) {
    return false;
  }
  int64_t blind_ns = sampler->blind_ns += skipped_ns;
  for (remote_member *member = remote->family.members; member != NULL;
       member = member->next) {
    if (member->is_sampled) {
      sample_member(remote, member);
    }
  }
  remote->searching_ns += sampler->blind_ns - blind_ns;
  int64_t holds = sampler->tally.holds - before.holds;
  round->held_ns =
      holds > 0 ? (sampler->tally.held_ns - before.held_ns) / holds : 0;
  return remote_check_layout(remote, error);
}

long lp_remote_first_runner(const lp_remote *remote) {
  return remote->first_runner;
}

bool lp_remote_was_relieved(const lp_remote *remote) {
  return remote->runners > 0 && remote->relieved == remote->runners;
}
