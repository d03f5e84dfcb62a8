#include "verdict.h"

#include "recording.h"

#include <stdarg.h>
#include <string.h>

enum { ENOUGH_FAILURES = 50, TORN_SHARE = 20 };

/* ---- No profile -------------------------------------------------------- */

static bool check_version(const lp_remote *remote, const char *release,
                          lineprof_error *error) {
  const remote_versions *versions = &remote->sampler.versions;
  bool is_known = *release == '\0';
  for (size_t index = 0; index < versions->count; index++) {
    is_known |= remote_is_release_of(versions->items[index].version, release);
  }
  return is_known ||
         lineprof_fail(error, LINEPROF_ERROR_USAGE,
                       "process %ld has %s, which this lineprof was not built "
                       "for; scripts/build builds it for Lua 5.1 to 5.5",
                       remote->process, release);
}

static void count_child(void *count, long id) {
  (void)id;
  ++*(int *)count;
}

static bool fail_no_lua(const lp_remote *remote, lineprof_error *error) {
  int children = 0;
  for (const remote_member *member = remote->family.members; member != NULL;
       member = member->next) {
    remote_list_children(member->process.task, count_child, &children);
  }
  bool has_looked = remote->family.has_children;
  return lineprof_fail(
      error, LINEPROF_ERROR_USAGE, "process %ld has no Lua in it%s",
      remote->process,
      has_looked     ? ", nor has any of its children; check the id"
      : children > 0 ? "; if a child of it has, add --children"
                     : "; check the id, or try again once it has loaded the "
                       "plug-in that brings Lua");
}

bool remote_check_lua(const lp_remote *remote, lineprof_error *error) {
  remote_finding best = {0};
  for (const remote_member *member = remote->family.members; member != NULL;
       member = member->next) {
    remote_finding found = member->process.finding;
    best = found.kind > best.kind ? found : best;
  }
  if (best.kind == REMOTE_LUAJIT) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "process %ld runs LuaJIT, which cannot be read from "
                         "outside; start it with 'lineprof exec' instead",
                         remote->process);
  }
  return best.kind == REMOTE_NO_LUA
             ? fail_no_lua(remote, error)
             : check_version(remote, best.release, error);
}

static const char *name_lua(const lp_remote *remote) {
  return *remote->finding.release != '\0' ? remote->finding.release : "Lua";
}

static bool fail_layout(const lp_remote *remote, lineprof_error *error) {
  return check_version(remote, remote->finding.release, error) &&
         lineprof_fail(
             error, LINEPROF_ERROR_FORMAT,
             "the %s in process %ld has a changed layout: its %s are not "
             "those of the releases that lineprof knows (5.1.5, 5.2.4, 5.3.6, "
             "5.4.4 to 5.4.9, 5.5); build the application with one of those, "
             "unchanged, or profile its scripts with 'lineprof run'",
             name_lua(remote), remote->process,
             remote->sampler.tally.torn > 0 ? "calls or functions" : "states");
}

/* A thread that is read as it runs can tear any number of samples. */
static bool has_changed_layout(const lp_remote *remote, int64_t enough) {
  const remote_tally *tally = &remote->sampler.tally;
  return tally->whole == 0
             ? tally->torn + tally->strangers >= enough
             : tally->unheld == 0 && tally->torn >= enough + tally->whole;
}

bool remote_check_layout(const lp_remote *remote, lineprof_error *error) {
  const remote_tally *tally = &remote->sampler.tally;
  /* An idle application may have something like a state on its stack. */
  bool is_sure = tally->torn > 0;
  return !is_sure || !has_changed_layout(remote, ENOUGH_FAILURES) ||
         fail_layout(remote, error);
}

bool lp_remote_has_seen_lua(const lp_remote *remote, lineprof_error *error) {
  const remote_tally *tally = &remote->sampler.tally;
  if (has_changed_layout(remote, tally->whole > 0 ? ENOUGH_FAILURES : 5)) {
    return fail_layout(remote, error);
  }
  if (tally->whole > 0) {
    return true;
  }
  if (tally->torn > 0) {
    return lineprof_fail(error, LINEPROF_ERROR_USAGE,
                         "process %ld runs %s, but its few samples were all "
                         "torn; record for longer",
                         remote->process, name_lua(remote));
  }
  if (tally->denied > 0) {
    return lineprof_fail(error, LINEPROF_ERROR_SYSTEM,
                         "no permission to read process %ld any more, as after "
                         "a change of user; run lineprof with sudo",
                         remote->process);
  }
  return lineprof_fail(
      error, LINEPROF_ERROR_USAGE,
      "process %ld has %s, but no script was seen to run; %s", remote->process,
      name_lua(remote),
      tally->unreached > 0
          ? "a thread that never sleeps is only found by stopping it"
      : remote->family.has_children
          ? "give it work that runs Lua, or record for longer"
          : "give it work that runs Lua, record for longer, or add --children "
            "if its workers run the scripts");
}

/* ---- Notes ------------------------------------------------------------- */

__attribute__((format(printf, 2, 3))) static void
note(lp_remote_facts *facts, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(facts->notes[facts->note_count++], sizeof *facts->notes, format,
            arguments);
  va_end(arguments);
}

static void note_unheld(const lp_remote *remote, lp_remote_facts *facts) {
  const remote_tally *tally = &remote->sampler.tally;
  note(facts,
       "%lld samples were taken without stopping the thread, %s. Their stacks "
       "can mix two moments, and their time goes to the last line that Lua "
       "had saved, often an earlier call.",
       (long long)tally->unheld,
       remote->sampler.never_stops ? "as was asked"
       : tally->refused > 0
           ? "since a debugger had it or the system refused"
           : "since a stop could have cut one of its large writes short");
}

static void note_losses(const lp_remote *remote, lp_remote_facts *facts) {
  const remote_tally *tally = &remote->sampler.tally;
  if (tally->torn > 0) {
    note(facts,
         "%lld of %lld samples of Lua were torn and dropped. Their time is in "
         "(torn samples).",
         (long long)tally->torn, (long long)tally->torn + tally->whole);
  }
  if (tally->unreached > 0) {
    note(facts, "A thread that could not be stopped was left out until it "
                "first slept.");
  }
  if (tally->denied > 0 || remote->family.has_lost) {
    note(facts, "A process was left out, for lack of %s.",
         tally->denied > 0 ? "permission" : "memory or descriptors");
  }
  facts->is_incomplete = tally->torn > tally->whole / TORN_SHARE + 1 ||
                         tally->unreached > 0 || tally->denied > 0 ||
                         remote->family.has_lost;
}

void lp_remote_describe(const lp_remote *remote, lp_remote_facts *facts) {
  const remote_sampler *sampler = &remote->sampler;
  *facts = (lp_remote_facts){
      .held_ns = sampler->counts_cpu ? 0 : sampler->tally.held_ns};
  snprintf(facts->runtime, sizeof facts->runtime, "%s",
           *remote->runtime != '\0' ? remote->runtime : name_lua(remote));
  remote_family_usage(&remote->family, &facts->user_ns, &facts->system_ns);
  note_losses(remote, facts);
  if (sampler->tally.unheld > 0) {
    note_unheld(remote, facts);
  }
  if (remote->runners > 1) {
    note(facts, "The times of %d processes are added up.", remote->runners);
  }
  if (remote->searching_ns > REMOTE_SECOND / 4) {
    note(facts, "%lld ms went to finding names and source, and are left out.",
         (long long)(remote->searching_ns / REMOTE_MILLISECOND));
  }
  if (sampler->commons.texts.gave_up) {
    note(facts, "The search of the process's memory for a chunk's text ran "
                "out of time, so some lines have no source.");
  }
}
